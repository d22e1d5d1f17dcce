// The widest path between two vertices, by a semiring of our own that runs on the GPU. A path is as
// wide as its narrowest edge, and repeated edges add up.
//
//     build/bin/widest_paths examples/ferries.tsv Harbour Petrel [gpu|opencl|cpu]

#include <algorithm>
#include <cstdio>
#include <limits>
#include <skerry/skerry.hpp>
#include <stdexcept>

namespace {

struct Bottleneck {
  using Value = float;
  static float zero() { return 0; }
  static float add(float a, float b) { return std::max(a, b); }
  static float multiply(float a, float b) { return std::min(a, b); }
  static constexpr const char* add_source = "max(a, b)";
  static constexpr const char* multiply_source = "min(a, b)";
};

/// Row v of `edges` has those into v.
skerry::Vector<float> widths_from(const skerry::Matrix<float>& edges, skerry::Index source) {
  skerry::Vector<float> widths(edges.row_distribution());
  skerry::SparseVector<float> widened(edges.row_distribution());
  skerry::SparseVector<float> offers(edges.row_distribution());
  skerry::SparseProduct<Bottleneck> step(edges);
  widened.set(source, std::numeric_limits<float>::infinity());
  while (widened.entries() > 0) {
    assign(widths, widened);
    step.multiply(widened, offers);
    select(widened, offers, widths, SKERRY_EXPRESSION(a > b));
  }
  return widths;
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  const skerry::Context context(MPI_COMM_WORLD);
  const bool speaks = context.world().rank() == 0;
  try {
    if (argc < 4) throw std::invalid_argument("give a graph and two of its vertices");
    const skerry::Entries edges = skerry::read_edges(context, argv[1]);
    const skerry::Plan plan{.device = skerry::parse_device(argc > 4 ? argv[4] : "gpu")};
    const skerry::Matrix<float> incoming(edges, plan, {.transposed = true});
    const float width = widths_from(incoming, edges.ids.find(argv[2])).at(edges.ids.find(argv[3]));
    if (speaks)
      std::printf("%g wide, found on %s\n", width, incoming.grid().device_info().name.c_str());
  } catch (const std::exception& error) {
    if (speaks) std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
