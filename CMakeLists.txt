cmake_minimum_required(VERSION 3.22)
project(skerry VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Sparse matrices and graphs on clusters of APU nodes")

option(SKERRY_OPENCL "Build the OpenCL kernels if OpenCL is found" ON)
option(SKERRY_METIS "Offer the partitioner metis if METIS is found" ON)
option(SKERRY_TESTS "Build the tests" OFF)
option(SKERRY_FUZZ "Build the libFuzzer targets; see scripts/fuzz" OFF)
option(SKERRY_WERROR "Treat warnings as errors" OFF)
option(SKERRY_PRECOMPILE "Precompile the standard headers, which shortens the build" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)

include(cmake/Targets.cmake)

add_subdirectory(lib)
add_subdirectory(node)
add_subdirectory(dist)
add_subdirectory(autotune)
add_subdirectory(apps)
add_subdirectory(bench)

if(SKERRY_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(SKERRY_TESTS OR SKERRY_FUZZ)
  add_subdirectory(fuzz)
endif()
