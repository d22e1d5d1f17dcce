#include "skerry/bfs.hpp"

#include <fmt/core.h>

#include "bfs/search.hpp"
#include "skerry/error.hpp"

namespace skerry {

BfsVariant parse_bfs_variant(std::string_view name) {
  for (const BfsVariant variant :
       {BfsVariant::direction_optimizing, BfsVariant::top_down, BfsVariant::lockstep}) {
    if (name.empty() || name == to_string(variant)) return variant;
  }
  throw Error(Fault::bad_input,
              fmt::format("there is no BFS variant '{}'; choose direction-optimizing, top-down or "
                          "lockstep",
                          name));
}

std::string to_string(BfsVariant variant) {
  if (variant == BfsVariant::direction_optimizing) return "direction-optimizing";
  return variant == BfsVariant::top_down ? "top-down" : "lockstep";
}

Bfs::Bfs(const Graph& graph, BfsOptions options)
    : search_(std::make_unique<Search>(
          graph, options.variant ? *options.variant : parse_bfs_variant(graph.plan().variant),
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

  const Communicator& world = graph.context().world();
  auto vertices = world.together([&] { return std::vector<Index>(tree.parents.size()); });
  for (std::size_t position = 0; position < vertices.size(); ++position) {
    vertices[position] = tree.partition.index(world.rank(), position);
  }
  return {graph.ids().ids_of(vertices),
          {tree.levels.begin(), tree.levels.end()},
          graph.ids().ids_of(tree.parents),
          summary};
}

}  // namespace skerry
