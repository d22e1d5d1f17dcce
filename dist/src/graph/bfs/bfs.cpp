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

BfsSummary Bfs::run(Index source, Record record) {
  return search_->run(source, record == Record::parents_and_levels);
}

BfsTree Bfs::tree() const {
  return search_->tree();
}

BfsResult bfs(const Graph& graph, VertexId source) {
  const Index index = graph.ids().find(source);
  Bfs search(graph);
  const BfsSummary summary = search.run(index);
  const BfsTree tree = search.tree();
  return {graph.ids().ids_of(tree.partition),
          {tree.levels.begin(), tree.levels.end()},
          graph.ids().ids_of(tree.parents),
          summary};
}

}  // namespace skerry
