skerry_layer(autotune)
target_link_libraries(skerry_autotune PUBLIC skerry::dist)

# The top layer brings all the others with it.
add_library(skerry::skerry ALIAS skerry_autotune)
