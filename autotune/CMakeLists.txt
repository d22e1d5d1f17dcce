find_package(nlohmann_json REQUIRED)
skerry_find_library(hwloc hwloc.h)
if(NOT TARGET skerry_found::hwloc)
  message(FATAL_ERROR "Skerry needs hwloc, with its header")
endif()

skerry_layer(autotune)
target_link_libraries(skerry_autotune PUBLIC skerry::dist
                      PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> skerry_found::hwloc)

# The top layer brings all the others with it.
add_library(skerry::skerry ALIAS skerry_autotune)
set_target_properties(skerry_autotune PROPERTIES EXPORT_NAME skerry)
