// A breadth-first search of your own, on the operators. It runs on every grid and device, and
// pushes or pulls as each level asks.
//
//     mpirun -np 4 build/bin/levels examples/ferries.tsv Harbour

#include <cstdio>
#include <skerry/skerry.hpp>

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  const skerry::Context context(MPI_COMM_WORLD);
  const bool speaks = context.world().rank() == 0;
  try {
    if (argc != 3) throw std::invalid_argument("give a graph and a vertex");
    const skerry::Entries edges = skerry::read_edges(context, argv[1], {.values = false});
    const skerry::Graph graph(edges, skerry::autotune::plan(edges, skerry::Kernel::bfs));

    skerry::VertexArray<int> level(graph, -1);
    level.set(argv[2], 0);
    skerry::Frontier frontier(graph, argv[2]);
    for (int depth = 1; !frontier.empty(); ++depth) {
      const skerry::Index size = frontier.size();
      if (speaks) std::printf("%ld at level %d\n", size, depth - 1);
      frontier = advance(skerry::Edges(graph), frontier, first_into(level, -1),
                         SKERRY_EDGE((depth), { return depth; }));
    }
  } catch (const std::exception& error) {
    if (speaks) std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
