# Declared in any test build, so that it is linted.
add_library(read_fuzzer OBJECT EXCLUDE_FROM_ALL read_fuzzer.cpp)
target_link_libraries(read_fuzzer PUBLIC skerry::skerry fmt::fmt)
skerry_compile_options(read_fuzzer)

# One program per parser, which it knows by its own name. scripts/fuzz builds and runs them.
if(SKERRY_FUZZ)
  foreach(parser mtx edges adjacency dimacs metis binary packed)
    add_executable(fuzz_${parser})
    target_link_libraries(fuzz_${parser} PRIVATE read_fuzzer)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
