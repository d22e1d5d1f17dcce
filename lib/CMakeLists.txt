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
  find_path(METIS_INCLUDE_DIR metis.h)
  find_library(METIS_LIBRARY metis)
endif()
if(SKERRY_METIS AND METIS_INCLUDE_DIR AND METIS_LIBRARY)
  target_include_directories(skerry_lib PRIVATE ${METIS_INCLUDE_DIR})
  target_link_libraries(skerry_lib PRIVATE ${METIS_LIBRARY})
  set_source_files_properties(src/schedule/split_and_connect.cpp PROPERTIES
                              COMPILE_DEFINITIONS SKERRY_HAS_METIS)
else()
  message(STATUS "Building without METIS: schedules will have the linear partitioner alone")
endif()
