# These are built on request, and the last only where CombBLAS is installed.
add_executable(peer_loops EXCLUDE_FROM_ALL peer_loops.cpp)
target_link_libraries(peer_loops PRIVATE skerry::skerry)

add_executable(on_operators EXCLUDE_FROM_ALL on_operators.cpp)
target_link_libraries(on_operators PRIVATE skerry::skerry)

add_executable(from_arrays EXCLUDE_FROM_ALL from_arrays.cpp)
target_link_libraries(from_arrays PRIVATE skerry::skerry)

add_executable(matrix_steps EXCLUDE_FROM_ALL matrix_steps.cpp)
target_link_libraries(matrix_steps PRIVATE skerry::skerry)

find_package(OpenCL)
if(OpenCL_FOUND)
  add_executable(min_plus_peak EXCLUDE_FROM_ALL min_plus_peak.cpp)
  target_include_directories(min_plus_peak PRIVATE ../node/src)
  target_link_libraries(min_plus_peak PRIVATE skerry::node OpenCL::OpenCL)
endif()

if(TARGET skerry::combblas)
  add_executable(peer_combblas EXCLUDE_FROM_ALL peer_combblas.cpp)
  target_link_libraries(peer_combblas PRIVATE skerry::combblas)
endif()
