find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# One program from every source in the given folders.
function(skerry_test_program name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE . ../lib/src ../node/src ../dist/src
                             ../autotune/src)
  target_link_libraries(${name} PRIVATE GTest::gmock fmt::fmt)
  skerry_compile_options(${name})
  # Optimising GoogleTest's macros takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  skerry_unity(${name})
  skerry_precompile(${name} <gmock/gmock.h>)
endfunction()

skerry_test_program(local_tests lib node)
target_link_libraries(local_tests PRIVATE skerry::node GTest::gmock_main)
target_compile_definitions(local_tests PRIVATE $<TARGET_PROPERTY:skerry_node,COMPILE_DEFINITIONS>)

skerry_test_program(parallel_tests support dist autotune)
target_sources(parallel_tests PRIVATE apps/referee_test.cpp ../apps/src/study/referee.cpp)
target_include_directories(parallel_tests PRIVATE ../apps/src)
target_link_libraries(parallel_tests PRIVATE skerry::skerry)

# Libraries that the tests preload, to stand in for hardware that is faulty or not at hand.
function(skerry_stand_in name library)
  add_library(${name} MODULE stand_ins/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library} ${CMAKE_DL_LIBS})
  target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  skerry_compile_options(${name})
endfunction()

skerry_stand_in(faulty_network MPI::MPI_CXX)
skerry_stand_in(cluster_disk MPI::MPI_CXX)
if(SKERRY_HAS_OPENCL)
  find_package(OpenCL REQUIRED)
  skerry_stand_in(integrated_gpu OpenCL::OpenCL)
  skerry_stand_in(kernel_recorder OpenCL::OpenCL)
endif()

# PoCL's own place for compiled kernels, which all builds then share.
set(caches $ENV{XDG_CACHE_HOME} $ENV{HOME}/.cache)
list(GET caches 0 user_cache)

# Many ranks on few cores, talking through shared memory alone. Each MPI ignores the others' names.
set(environment
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_btl=self,vader
    OMPI_MCA_pml=ob1
    OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_hwloc_default_binding_policy=none
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    MPIR_CVAR_ENABLE_HEAVY_YIELD=1
    UCX_TLS=self,sm
    STAND_INS=${CMAKE_CURRENT_BINARY_DIR}
    XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
    OMP_WAIT_POLICY=passive
    SKERRY_HAS_OPENCL=${SKERRY_HAS_OPENCL}
    CXX=${CMAKE_CXX_COMPILER}
    POCL_CACHE_DIR=${user_cache}/pocl/kcache)

add_test(NAME local COMMAND local_tests --gtest_brief=1)
foreach(ranks 1 2 3 4 6 7 9)
  add_test(NAME ranks_${ranks}
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                   $<TARGET_FILE:parallel_tests> --gtest_brief=1)
endforeach()
if(TARGET skerry::combblas)
  skerry_test_program(bridge_tests bridge)
  target_sources(bridge_tests PRIVATE support/main.cpp support/graphs.cpp)
  target_link_libraries(bridge_tests PRIVATE skerry::combblas)
  foreach(ranks 1 4 9)
    add_test(NAME bridge_${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                     $<TARGET_FILE:bridge_tests> --gtest_brief=1)
  endforeach()
  list(APPEND environment SKERRY_HAS_COMBBLAS=ON)
endif()
add_test(NAME package COMMAND Python3::Interpreter -B -m unittest discover
                              -s ${CMAKE_CURRENT_SOURCE_DIR}/package)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/apps apps/test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "test_(.*).py" "command_\\1" name ${script})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest discover
                                -s ${CMAKE_CURRENT_SOURCE_DIR}/apps -p ${script})
endforeach()

get_property(all_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 1500 ENVIRONMENT
  "${environment};SKERRY=$<TARGET_FILE:skerry_command>;MPIEXEC=${MPIEXEC_EXECUTABLE}")
# Each rank would compile a kernel that is not cached yet, so one rank goes first, beside the tests
# that have few of them.
set_tests_properties(ranks_1 PROPERTIES COST 1000)
set_tests_properties(ranks_2 ranks_3 ranks_4 ranks_6 ranks_7 ranks_9 PROPERTIES DEPENDS ranks_1)
