#include "probes/probes.hpp"
#include "skerry/bfs.hpp"
#include "skerry/matrix_product.hpp"
#include "skerry/pagerank.hpp"
#include "skerry/sssp.hpp"

namespace skerry::autotune {

// Each is timed through the shortest algorithm that consists of it.
OperatorTimes probe_operators(double seconds) {
  const Context alone(Communicator::alone(), {.threads = 1});
  const Plan plan{.order = Order::degree};
  const auto kronecker = [&](const char* spec) {
    return generate(alone, *Generator::from_spec(spec), true);
  };
  const auto time = [&](const std::function<void()>& work) {
    return time_calls(alone.world(), seconds / 4, work);
  };

  const Entries edges = kronecker("kronecker:scale=12");
  const Graph graph(edges, plan);
  const Index source = draw_sources(edges, 1).front();
  Bfs search(graph);
  Sssp relaxation(graph);
  PageRank reduction(graph, {.iterations = 8, .variant = PageRankVariant::power});
  const Matrix<double> factor(kronecker("kronecker:scale=8"), plan);
  MatrixProduct product(factor, factor);
  return {.search = time([&] { search.run(source); }),
          .relaxation = time([&] { relaxation.run(source); }),
          .reduction = time([&] { reduction.run(); }),
          .product = time([&] { product.run(); })};
}

}  // namespace skerry::autotune
