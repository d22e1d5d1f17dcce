// From a caller's arrays to one answer, with every choice left to the library.
//
//     from_arrays bfs|sssp|components GRAPH SOURCE_INDEX
//
// It prints the median `seconds` of five such jobs after a warm-up, and a `sum` to compare.

#include <cstdio>
#include <skerry/skerry.hpp>

namespace {

using namespace skerry;

struct Arrays {
  explicit Arrays(const Entries& edges) : vertices(edges.rows), symmetry(edges.symmetry) {
    for (const Tuple tuple : edges.tuples) {
      rows.push_back(static_cast<std::int32_t>(tuple.row()));
      columns.push_back(static_cast<std::int32_t>(tuple.column()));
    }
    if (const auto* reals = std::get_if<Buffer<double>>(&edges.values))
      weights.assign(reals->begin(), reals->end());
    if (const auto* integers = std::get_if<Buffer<std::int64_t>>(&edges.values))
      weights.assign(integers->begin(), integers->end());
  }

  Index vertices;
  Symmetry symmetry;
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> columns;
  std::vector<double> weights;
};

using Answer = std::variant<VertexValues<Index>, SearchTree<VertexId>>;

Answer answer(const Context& context, const Arrays& arrays, Kernel kernel, VertexId source) {
  Entries edges = from_triples<std::int32_t>(context, arrays.vertices, arrays.vertices,
                                             {arrays.rows, arrays.columns, arrays.weights});
  edges.symmetry = arrays.symmetry;
  const Graph graph(edges, autotune::plan(edges, kernel));
  if (kernel == Kernel::components) return components(graph);
  return kernel == Kernel::bfs ? bfs(graph, source) : sssp(graph, source);
}

// Of the vertices reached, or of the components.
int count_in(const Answer& found) {
  int count = 0;
  if (const auto* tree = std::get_if<SearchTree<VertexId>>(&found)) {
    for (const VertexId parent : tree->parents) count += parent != unreached;
  } else {
    for (Index vertex = 0; const Index label : std::get<0>(found)) count += label == vertex++;
  }
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Context context(Communicator::alone());
    const std::vector<std::string> words(argv + 1, argv + argc);
    const Kernel kernel = words.at(0) == "bfs"    ? Kernel::bfs
                          : words.at(0) == "sssp" ? Kernel::sssp
                                                  : Kernel::components;
    const Arrays arrays(read_edges(context, words.at(1), {.values = kernel == Kernel::sssp}));
    const VertexId source{std::stol(words.at(2))};
    Answer found = answer(context, arrays, kernel, source);
    std::array<double, 5> seconds{};
    for (double& each : seconds)
      each = context.time("job", [&] { found = answer(context, arrays, kernel, source); });
    std::ranges::sort(seconds);
    std::printf("{\"seconds\": %g, \"sum\": %d}\n", seconds[2], count_in(found));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
