find_package(nlohmann_json REQUIRED)
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)

skerry_layer(autotune)
target_include_directories(skerry_autotune SYSTEM PRIVATE ${HWLOC_INCLUDE_DIR})
target_link_libraries(skerry_autotune PUBLIC skerry::dist
                      PRIVATE nlohmann_json::nlohmann_json ${HWLOC_LIBRARY})

# The top layer brings all the others with it.
add_library(skerry::skerry ALIAS skerry_autotune)
