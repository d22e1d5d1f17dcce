# One program per parser, all from one source. fuzz/run builds and runs them.
foreach(parser mtx edges adjacency dimacs metis binary packed)
  add_executable(fuzz_${parser} read_fuzzer.cpp)
  target_compile_definitions(fuzz_${parser} PRIVATE SKERRY_PARSER="${parser}")
  target_link_libraries(fuzz_${parser} PRIVATE skerry::skerry fmt::fmt)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  skerry_compile_options(fuzz_${parser})
endforeach()
