skerry_layer(dist)
skerry_unity(skerry_dist)
skerry_precompile(skerry_dist <skerry/graph.hpp> <skerry/detail/product_kernels.hpp>
                  <skerry/detail/router.hpp> <skerry/detail/vector_data.hpp>)
target_compile_definitions(skerry_dist PRIVATE SKERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(skerry_dist PUBLIC skerry::node MPI::MPI_CXX)
