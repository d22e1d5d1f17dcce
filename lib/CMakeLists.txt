skerry_layer(lib)
target_link_libraries(skerry_lib PUBLIC OpenMP::OpenMP_CXX)

find_package(ZLIB REQUIRED)
target_link_libraries(skerry_lib PRIVATE ZLIB::ZLIB)

skerry_find_library(deflate libdeflate.h)
if(TARGET skerry_found::deflate)
  target_link_libraries(skerry_lib PRIVATE skerry_found::deflate)
  set_source_files_properties(src/io/checksum.cpp PROPERTIES COMPILE_DEFINITIONS
                              SKERRY_HAS_LIBDEFLATE)
  set(SKERRY_HAS_DEFLATE ON PARENT_SCOPE)
else()
  message(STATUS "Without libdeflate, the checksums of .skb files are slower")
endif()

if(SKERRY_METIS)
  skerry_find_library(metis metis.h)
endif()
if(SKERRY_METIS AND TARGET skerry_found::metis)
  target_link_libraries(skerry_lib PRIVATE skerry_found::metis)
  set_source_files_properties(src/schedule/split_and_connect.cpp PROPERTIES
                              COMPILE_DEFINITIONS SKERRY_HAS_METIS)
  set(SKERRY_HAS_METIS ON PARENT_SCOPE)
else()
  message(STATUS "Building without METIS: schedules will have the linear partitioner alone")
endif()
