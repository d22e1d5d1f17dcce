// Betweenness centrality (Brandes, 2001), on the operators. A search counts the shortest paths to
// each vertex, and on the way back each level hands its dependencies to the one before.
// Of a graph with over 64 vertices it takes a sample of the sources, and says so.
//
//     mpirun -np 4 build/bin/betweenness examples/ferries.tsv

#include <cstdio>
#include <skerry/skerry.hpp>

namespace {

using skerry::Frontier;
using skerry::VertexArray;

constexpr std::size_t most_sources = 64;

/// How much of the shortest paths from the `sources` goes through each other vertex.
skerry::VertexValues<double> betweenness(const skerry::Graph& graph,
                                         const std::vector<skerry::Index>& sources) {
  const skerry::Edges edges(graph);
  VertexArray<int> level(graph);
  VertexArray<double> paths(graph);
  VertexArray<double> onward(graph);  // A vertex's dependency for each path to it.
  VertexArray<double> centrality(graph);
  for (const skerry::Index source : sources) {
    level.fill(-1);
    paths.fill(0);
    onward.fill(0);
    level.set(source, 0);
    paths.set(source, 1);

    std::vector<Frontier> levels{{graph, source}};
    for (int depth = 1; !levels.back().empty(); ++depth) {
      const Frontier next = advance(edges, levels.back(), sum_into(paths),
                                    SKERRY_EDGE((paths), { return paths[from]; }),
                                    SKERRY_VERTEX((level), { return level[v] < 0; }));
      vertex_map(next, SKERRY_VERTEX((level, depth), { level[v] = depth; }));
      levels.push_back(next);
    }

    for (; levels.size() > 2; levels.pop_back()) {
      const int before = static_cast<int>(levels.size()) - 2;
      advance(edges.reversed(), levels.back(), sum_into(onward),
              SKERRY_EDGE((paths, onward), { return 1 / paths[from] + onward[from]; }),
              SKERRY_VERTEX((level, before), { return level[v] == before; }));
    }
    vertex_map(graph, SKERRY_VERTEX((centrality, paths, onward),
                                    { centrality[v] += paths[v] * onward[v]; }));
  }
  return by_vertex(graph, SKERRY_VERTEX((centrality), { return centrality[v]; }));
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  const skerry::Context context(MPI_COMM_WORLD);
  const bool speaks = context.world().rank() == 0;
  try {
    if (argc != 2) throw std::invalid_argument("give a graph");
    const skerry::Entries edges = skerry::read_edges(context, argv[1], {.values = false});
    const std::vector<skerry::Index> sources = skerry::draw_sources(edges, most_sources);
    if (speaks && sources.size() == most_sources && edges.rows > std::ssize(sources))
      std::printf("Counting only the paths from a sample of %zu sources:\n", most_sources);

    using enum skerry::Operator;
    const skerry::autotune::Workload workload{
        .runs = static_cast<double>(sources.size()),
        .operators = {{.kind = advance, .calls_per_level = 2, .passes = 2, .value_bytes = 8},
                      {.kind = vertex_map, .calls = 4, .calls_per_level = 1, .passes = 5}}};
    const skerry::Graph graph(
        edges, skerry::autotune::plan(edges, skerry::Kernel::operators, {.workload = workload}));

    for (const auto& [vertex, value] : top(context, betweenness(graph, sources), 3)) {
      const std::string name = graph.ids().label_of(vertex);
      if (speaks) std::printf("%s %g\n", name.c_str(), value);
    }
  } catch (const std::exception& error) {
    if (speaks) std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
