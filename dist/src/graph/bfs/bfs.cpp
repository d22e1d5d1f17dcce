#include "skerry/bfs.hpp"

#include "graph/bfs/search.hpp"

namespace skerry {

Bfs::Bfs(const Graph& graph, BfsOptions options)
    : search_(std::make_unique<Search>(graph, detail::variant_for(graph.plan(), options.variant),
                                       options.wide_labels)) {}

Bfs::Bfs(Bfs&&) noexcept = default;
Bfs& Bfs::operator=(Bfs&&) noexcept = default;
Bfs::~Bfs() = default;

BfsVariant Bfs::variant() const {
  return search_->variant();
}

BfsSummary Bfs::run(const Vertex& source, Record record) {
  return search_->run(search_->ids().index_of(source), record == Record::parents_and_levels);
}

SearchTree<> Bfs::tree() const {
  return search_->tree();
}

SearchTree<> Bfs::into_tree() && {
  return std::move(*std::exchange(search_, nullptr)).into_tree();
}

detail::TreeArrays Bfs::arrays() {
  return search_->arrays();
}

namespace {

SearchTree<> search_once(const Graph& graph, Index source) {
  Bfs search(graph);
  const BfsSummary summary = search.run(source);
  SearchTree<> tree = std::move(search).into_tree();
  tree.summary = summary;
  return tree;
}

}  // namespace

SearchTree<VertexId> bfs(const Graph& graph, VertexId source) {
  return in_ids(search_once(graph, graph.ids().find(source)));
}

SearchTree<std::string> bfs(const Graph& graph, const VertexName& source) {
  return in_names(search_once(graph, graph.ids().find(source)));
}

}  // namespace skerry
