# Built on request, as the target peer_combblas, where CombBLAS is installed.
find_library(COMBBLAS_LIBRARY CombBLAS)
if(COMBBLAS_LIBRARY)
  add_executable(peer_combblas EXCLUDE_FROM_ALL peer_combblas.cpp)
  target_compile_definitions(peer_combblas PRIVATE THREADED)
  target_link_libraries(peer_combblas PRIVATE skerry::skerry ${COMBBLAS_LIBRARY} GraphGenlib Usortlib)
endif()
