# The language level and warnings of everything that the project compiles.
function(skerry_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wsign-conversion
                         $<$<BOOL:${SKERRY_WERROR}>:-Werror>)
endfunction()

# The headers that nearly all of a target's sources include, and any others that are listed.
function(skerry_precompile target)
  if(SKERRY_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <chrono> <cmath>
                              <complex> <filesystem> <functional> <map> <memory> <numeric>
                              <optional> <set> <span> <string> <variant> <vector> <fmt/format.h>
                              ${ARGN})
  endif()
endfunction()

# Compiles up to ten sources of a folder as one, so that their headers are read and their templates
# instantiated once, and yet a change is soon rebuilt. A folder's private names must all differ.
# With WHOLE, that goes for all of a target's sources, which suits one that has few loops.
function(skerry_unity target)
  if(NOT SKERRY_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header, whose classes may not have private types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if("WHOLE" IN_LIST ARGN)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    list(LENGTH in_${group} earlier)
    list(APPEND in_${group} ${source})
    math(EXPR part "${earlier} / 10")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group}_${part})
  endforeach()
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
endfunction()
