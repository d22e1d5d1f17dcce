skerry_layer(lib)
target_link_libraries(skerry_lib PUBLIC OpenMP::OpenMP_CXX)
