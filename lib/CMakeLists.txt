skerry_layer(lib)
target_link_libraries(skerry_lib PUBLIC OpenMP::OpenMP_CXX)

find_package(ZLIB REQUIRED)
target_link_libraries(skerry_lib PRIVATE ZLIB::ZLIB)

find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h)
find_library(LIBDEFLATE_LIBRARY deflate)
if(LIBDEFLATE_INCLUDE_DIR AND LIBDEFLATE_LIBRARY)
  target_include_directories(skerry_lib PRIVATE ${LIBDEFLATE_INCLUDE_DIR})
  target_link_libraries(skerry_lib PRIVATE ${LIBDEFLATE_LIBRARY})
  set_source_files_properties(src/io/checksum.cpp PROPERTIES COMPILE_DEFINITIONS
                              SKERRY_HAS_LIBDEFLATE)
else()
  message(STATUS "Without libdeflate, the checksums of .skb files are slower")
endif()
