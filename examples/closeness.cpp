// Harmonic closeness, on the operators: the sum of 1 / distance from each other vertex. The
// searches run side by side, each in a lane of its own. Of a graph with over 64 vertices it takes a
// sample of the sources, and says so.
//
//     mpirun -np 4 build/bin/closeness examples/ferries.tsv

#include <cstdio>
#include <skerry/skerry.hpp>

namespace {

constexpr std::size_t most_sources = 64;

skerry::VertexValues<double> closeness(const skerry::Graph& graph,
                                       std::span<const skerry::Index> sources) {
  const skerry::Lanes lanes(graph, sources.size(), /*bytes=*/12);
  auto level = lanes.array<int>();
  auto nearness = lanes.array<double>();
  skerry::VertexArray<double> sum(graph);
  while (!sources.empty()) {
    const auto some = sources.first(std::min(sources.size(), lanes.size()));
    sources = sources.subspan(some.size());
    level.fill(-1);
    skerry::Frontier frontier = lanes.one_in_each(some);
    vertex_map(frontier, SKERRY_VERTEX((level), { level[v] = 0; }));
    for (int depth = 1; !frontier.empty(); ++depth) {
      frontier = advance(lanes.edges(), frontier, first_into(level, -1),
                         SKERRY_EDGE((depth), { return depth; }));
    }
    vertex_map(lanes.all(), SKERRY_VERTEX((level, nearness),
                                          { nearness[v] = level[v] > 0 ? 1.0 / level[v] : 0; }));
    lanes.add_up(nearness, sum);
  }
  return by_vertex(graph, SKERRY_VERTEX((sum), { return sum[v]; }));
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
      std::printf("Counting only the distances from a sample of %zu sources:\n", most_sources);

    using enum skerry::Operator;
    const auto searches = static_cast<double>(sources.size());
    const skerry::autotune::Workload workload{
        .operators = {{.kind = advance, .calls_per_level = 1, .passes = searches},
                      {.kind = vertex_map, .calls = 4, .passes = 3 * searches, .value_bytes = 8}}};
    const skerry::Graph graph(
        edges, skerry::autotune::plan(edges, skerry::Kernel::operators, {.workload = workload}));

    for (const auto& [vertex, value] : top(context, closeness(graph, sources), 3)) {
      const std::string name = graph.ids().label_of(vertex);
      if (speaks) std::printf("%s %.3g\n", name.c_str(), value);
    }
  } catch (const std::exception& error) {
    if (speaks) std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
