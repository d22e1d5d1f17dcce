#include "support/graphs.hpp"

#include <algorithm>
#include <cstdlib>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/devices.hpp"

namespace skerry::test {

using detail::to_size;

PlainGraph generated(const std::string& spec) {
  const auto generator = Generator::from_spec(spec);
  const Generator::Shape& shape = generator->shape();
  PlainGraph graph{spec, shape.rows, !shape.undirected, {}};
  graph.edges.resize(generator->count(0, shape.units));
  generator->fill(0, shape.units, graph.edges.data(), nullptr);
  return graph;
}

PlainGraph star(Index vertices, Index centre) {
  PlainGraph graph{"star", vertices, false, {}};
  for (Index leaf = 0; leaf < vertices; ++leaf) graph.edges.emplace_back(centre, leaf);
  return graph;
}

PlainGraph path(Index vertices, bool directed) {
  PlainGraph graph{"path", vertices, directed, {}};
  for (Index v = 1; v < vertices; ++v) graph.edges.emplace_back(v - 1, v);
  return graph;
}

Entries deal(const Context& context, const PlainGraph& graph) {
  const std::size_t ranks = to_size(context.world().size());
  std::vector<Tuple> mine;
  for (std::size_t i = 0; i < graph.edges.size(); ++i) {
    const std::size_t holder = ranks == 1 ? 0 : 1 + i % (ranks - 1);
    if (holder == to_size(context.world().rank())) mine.push_back(graph.edges[i]);
  }
  return {context, graph.vertices, graph.vertices,
          graph.directed ? Symmetry::general : Symmetry::symmetric, Buffer<Tuple>(mine)};
}

PlainTree serial_bfs(const PlainGraph& graph, Index source) {
  std::vector<std::vector<Index>> targets(to_size(graph.vertices));
  for (const Tuple edge : graph.edges) {
    targets[to_size(edge.row())].push_back(edge.column());
    if (!graph.directed) targets[to_size(edge.column())].push_back(edge.row());
  }
  PlainTree tree{std::vector(targets.size(), unreached), std::vector(targets.size(), unreached)};
  tree.levels[to_size(source)] = 0;
  tree.parents[to_size(source)] = source;
  for (std::vector<Index> frontier{source}; !frontier.empty();) {
    std::sort(frontier.begin(), frontier.end());
    std::vector<Index> next;
    for (const Index u : frontier) {
      for (const Index v : targets[to_size(u)]) {
        if (tree.levels[to_size(v)] != unreached) continue;
        tree.levels[to_size(v)] = tree.levels[to_size(u)] + 1;
        tree.parents[to_size(v)] = u;
        next.push_back(v);
      }
    }
    frontier = std::move(next);
  }
  return tree;
}

std::vector<GridShape> all_grids(int ranks) {
  std::vector<GridShape> grids;
  for (int rows = 1; rows <= ranks; ++rows) {
    if (ranks % rows == 0) grids.push_back({rows, ranks / rows});
  }
  return grids;
}

std::vector<GridShape> grids_to_sweep(int ranks, DeviceKind device) {
  std::vector<GridShape> grids = all_grids(ranks);
  if (device == DeviceKind::cpu || ranks <= 4 || std::getenv("SKERRY_TEST_ALL") != nullptr)
    return grids;
  return {grids[grids.size() / 2]};
}

std::vector<DeviceKind> all_devices() {
  if (built_with_opencl()) return {DeviceKind::cpu, DeviceKind::opencl};
  return {DeviceKind::cpu};
}

}  // namespace skerry::test
