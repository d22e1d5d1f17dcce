// Breadth-first search of a file, on the grid and the device that the autotuner picks.
//
//     mpirun -np 4 build/bin/bfs examples/ferries.tsv Harbour

#include <cstdio>
#include <skerry/skerry.hpp>
#include <stdexcept>

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  const skerry::Context context(MPI_COMM_WORLD);
  const bool speaks = context.world().rank() == 0;
  try {
    if (argc != 3) throw std::invalid_argument("give a graph and a vertex");
    const skerry::Entries edges = skerry::read_edges(context, argv[1]);
    const skerry::Graph graph(edges, skerry::autotune::plan(edges, skerry::Kernel::bfs));
    skerry::Bfs search(graph);
    const skerry::BfsSummary summary = search.run(graph.ids().find(argv[2]));
    if (speaks) {
      std::printf("reached %ld of %ld vertices, to depth %ld\n", summary.reached, graph.vertices(),
                  summary.depth);
    }
  } catch (const std::exception& error) {  // All ranks get the same one.
    if (speaks) std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
