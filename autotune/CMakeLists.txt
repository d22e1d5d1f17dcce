add_library(skerry_autotune INTERFACE)
target_link_libraries(skerry_autotune INTERFACE skerry::dist)

# The top layer brings all the others with it.
add_library(skerry::skerry ALIAS skerry_autotune)
