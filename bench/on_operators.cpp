// Algorithms as a user would write them on the operators, to time beside the fused ones.
//
//     on_operators bfs|mis|apsp|spur GRAPH DEVICE [SOURCE [TARGET]]
//
// It prints the median `seconds` of five runs after a warm-up, and a `sum` to compare.

#include <cstdio>
#include <skerry/skerry.hpp>

namespace {

using namespace skerry;

// A run returns what then works out its sum, which is not timed.
using Sum = std::function<double()>;
using Run = std::function<Sum()>;

template <class Test>
Sum count_of(VertexValues<Index> values, Test test) {
  return [values = std::make_shared<VertexValues<Index>>(std::move(values)), test] {
    return values->ids().context().world().sum(
        static_cast<double>(std::ranges::count_if(*values, test)));
  };
}

VertexValues<Index> parents_from(const Graph& graph, const Vertex& source) {
  const auto index = indices_of(graph);
  VertexArray<Index> parent(graph, unreached);
  parent.set(source, graph.ids().index_of(source));
  for (Frontier frontier(graph, source); !frontier.empty();) {
    frontier = advance(Edges(graph), frontier, first_into(parent, unreached),
                       SKERRY_EDGE((index), { return index[from]; }));
  }
  return by_vertex(graph, SKERRY_VERTEX((parent), { return parent[v]; }));
}

// Luby's rounds: a vertex joins unless an open neighbour comes before it, by degree and then at
// random.
Run independent_set(const Graph& graph) {
  const Edges edges(graph);
  auto degrees = std::make_shared<VertexArray<std::uint32_t>>(graph);
  auto& degree = *degrees;
  neighbor_reduce<Reduction::sum>(edges, SKERRY_EDGE((), { return from != to; }),
                                  SKERRY_VERTEX((degree), { degree[v] = (uint)value; }));
  return [graph, edges, degrees] {
    const auto index = indices_of(graph);
    const auto& degree = *degrees;
    VertexArray<std::uint64_t> key(graph);
    VertexArray<int> state(graph);  // 0 if open, 1 if it must wait, 2 if it is out, 3 for a member.
    vertex_map(graph, SKERRY_VERTEX((key, degree, index), {
                 key[v] = (ulong)degree[v] << 32 | scramble(scramble(1) + (ulong)index[v]) >> 32;
               }));
    for (Frontier open = graph; !open.empty();) {
      advance(edges, open, first_into(state, 0),
              SKERRY_EDGE((key), { return key[from] < key[to] ? 1 : 0; }));
      const Frontier members = filter(open, SKERRY_VERTEX((state), {
                                        state[v] = state[v] == 0 ? 3 : 0;
                                        return state[v] == 3;
                                      }));
      advance(edges, members, first_into(state, 0), SKERRY_EDGE((), { return 2; }));
      open = filter(open, SKERRY_VERTEX((state), { return state[v] == 0; }));
    }
    return count_of(by_vertex(graph, SKERRY_VERTEX((state), { return state[v] == 3; })),
                    [](Index is_member) { return is_member == 1; });
  };
}

Run all_pairs(const Graph& graph) {
  return [graph, search = std::make_shared<Sssp>(graph)]() -> Sum {
    for (Index source = 0; source < graph.vertices(); ++source) search->run(source);
    return [] { return 0.0; };
  };
}

// One spur search of Yen's method: by detours from the distances to the target, until that is met.
Run spur(const Graph& graph, const std::string& source, const std::string& target) {
  Sssp backwards(graph);
  backwards.run(target);
  auto distances = std::make_shared<const VertexArray<double>>(graph, backwards.tree().distances);
  const auto& rest = *distances;
  auto search = std::make_shared<Relaxation<double>>(
      Edges<double>(graph),
      SKERRY_EDGE((rest), { return value + max(weight + rest[to] - rest[from], 0.0); }),
      RelaxOptions{backwards.bucket_width()});
  return [distances, search, source, target]() -> Sum {
    for (search->start(source); search->advance() && std::isinf(search->values().at(target));)
      continue;
    return [] { return 0.0; };
  };
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);
  const Context context(MPI_COMM_WORLD);
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const std::string& name = words.at(0);
    const bool has_weights = name == "apsp" || name == "spur";
    Entries edges = read_edges(context, words.at(1), {.values = has_weights});
    if (name == "mis") edges.symmetry = Symmetry::symmetric;
    const Kernel kernel = has_weights ? Kernel::sssp : name == "mis" ? Kernel::mis : Kernel::bfs;
    const Graph graph(
        edges, autotune::plan(edges, kernel,
                              {.device = parse_device(words.at(2)), .workload = {.runs = 5}}));
    const Run search = [&] {
      return count_of(parents_from(graph, words.at(3)),
                      [](Index parent) { return parent != unreached; });
    };
    const Run run = name == "mis"    ? independent_set(graph)
                    : name == "apsp" ? all_pairs(graph)
                    : name == "spur" ? spur(graph, words.at(3), words.at(4))
                                     : search;
    Sum sum = run();
    std::array<double, 5> seconds{};
    for (double& each : seconds) each = context.time("run", [&] { sum = run(); });
    std::ranges::sort(seconds);
    const double figure = sum();
    if (context.world().rank() == 0)
      std::printf("{\"seconds\": %g, \"sum\": %.17g}\n", seconds[2], figure);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
