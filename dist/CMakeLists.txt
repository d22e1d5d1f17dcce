skerry_layer(dist)
target_link_libraries(skerry_dist PUBLIC skerry::node MPI::MPI_CXX)
