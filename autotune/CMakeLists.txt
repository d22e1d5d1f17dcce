find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
skerry_find_library(hwloc hwloc.h)
if(NOT TARGET skerry_found::hwloc)
  message(FATAL_ERROR "Skerry needs hwloc, with its header")
endif()

skerry_layer(autotune)
skerry_unity(skerry_autotune WHOLE)
# It samples the input and works out formulas, which gain nothing from the optimiser's slowest passes.
target_compile_options(skerry_autotune PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(skerry_autotune PUBLIC skerry::dist
                      PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> skerry_found::hwloc
                              Threads::Threads)

# The top layer brings all the others with it.
add_library(skerry::skerry ALIAS skerry_autotune)
set_target_properties(skerry_autotune PROPERTIES EXPORT_NAME skerry)
