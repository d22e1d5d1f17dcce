# The language level and warnings of everything that the project compiles.
function(skerry_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wsign-conversion
                         $<$<BOOL:${SKERRY_WERROR}>:-Werror>)
endfunction()

# The headers that nearly all of a target's sources include, and any others that are listed.
function(skerry_precompile target)
  if(SKERRY_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <cmath> <complex>
                              <functional> <map> <memory> <numeric> <optional> <span> <string>
                              <variant> <vector> <fmt/format.h> ${ARGN})
  endif()
endfunction()

# One layer: the target skerry_<name>, from every source under the calling folder's src/ or from
# the sources listed.
function(skerry_layer name)
  set(sources ${ARGN})
  if(NOT sources)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  endif()
  add_library(skerry_${name} STATIC ${sources})
  add_library(skerry::${name} ALIAS skerry_${name})
  set_target_properties(skerry_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name})
  target_compile_options(skerry_${name} PRIVATE -fno-semantic-interposition)
  # A project that takes Skerry in and names no build type would get kernels that crawl.
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    target_compile_options(skerry_${name} PRIVATE -O3)
  endif()
  target_include_directories(skerry_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                             PRIVATE src)
  target_link_libraries(skerry_${name} PRIVATE fmt::fmt)
  skerry_compile_options(skerry_${name})
  skerry_precompile(skerry_${name})
endfunction()
