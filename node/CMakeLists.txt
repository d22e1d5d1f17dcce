add_library(skerry_node INTERFACE)
add_library(skerry::node ALIAS skerry_node)
target_link_libraries(skerry_node INTERFACE skerry::lib)
