// Betweenness centrality by Brandes's method, from masked products. A search counts the shortest
// paths to each vertex, and on the way back each level hands its dependencies to the one before.
// Of a graph with over 64 vertices it takes a sample of the sources, and says so.
//
//     mpirun -np 4 build/bin/betweenness examples/ferries.tsv

#include <cstdio>
#include <skerry/skerry.hpp>
#include <stdexcept>
#include <vector>

namespace {

using skerry::SparseVector;
using skerry::Vector;
using Counting = skerry::PlusTimes<double>;

constexpr std::size_t most_sources = 64;

/// How much of the shortest paths from `source` goes through each other vertex.
Vector<double> dependencies(skerry::SparseProduct<Counting>& step,
                            const skerry::SharedDistribution& vertices, skerry::Index source) {
  Vector<double> paths(vertices);
  Vector<double> depths(vertices, -1);
  Vector<bool> mask(vertices);
  SparseVector<double> work(vertices);
  std::vector<SparseVector<double>> levels;  // With the paths to each vertex.

  levels.emplace_back(vertices).set(source, 1);
  while (levels.back().entries() > 0) {
    assign(paths, levels.back());
    apply(work, levels.back(), SKERRY_EXPRESSION(s), static_cast<double>(levels.size() - 1));
    assign(depths, work);
    apply(mask, depths, SKERRY_EXPRESSION(a < 0));
    SparseVector<double> next(vertices);
    step.multiply(levels.back(), next, {.transposed = true, .mask = &mask});
    levels.push_back(std::move(next));
  }

  // The last level is empty, and the source gets no share.
  Vector<double> through(vertices);
  for (std::size_t depth = levels.size() - 2; depth > 1; --depth) {
    combine(work, levels[depth], through, SKERRY_EXPRESSION((1 + b) / a));
    apply(mask, depths, SKERRY_EXPRESSION(a == s), static_cast<double>(depth - 1));
    step.multiply(work, work, {.mask = &mask});
    combine(work, work, paths, SKERRY_EXPRESSION(a * b));
    assign(through, work);
  }
  return through;
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  const skerry::Context context(MPI_COMM_WORLD);
  const bool speaks = context.world().rank() == 0;
  try {
    if (argc != 2) throw std::invalid_argument("give a graph");
    const skerry::Entries edges = skerry::read_edges(context, argv[1]);
    const skerry::Matrix<double> a(edges, skerry::autotune::plan(edges, skerry::Kernel::spmsv),
                                   {.values = false});
    skerry::SparseProduct step(a);
    Vector<double> centrality(a.row_distribution());
    const std::vector<skerry::Index> sources = skerry::draw_sources(edges, most_sources);
    if (speaks && sources.size() == most_sources && edges.rows > std::ssize(sources))
      std::printf("Counting only the paths from a sample of %zu sources:\n", most_sources);
    for (const skerry::Index source : sources)
      add_scaled(centrality, 1, dependencies(step, a.row_distribution(), source));

    for (const auto& [vertex, value] : top(centrality, 3)) {
      const std::string name = edges.ids.label_of(vertex);
      if (speaks) std::printf("%s %g\n", name.c_str(), value);
    }
  } catch (const std::exception& error) {
    if (speaks) std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
