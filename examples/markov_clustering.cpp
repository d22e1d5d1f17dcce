// Markov clustering (van Dongen, 2000). Row v says where a walker from v may be. Each round doubles
// the walk, drops its unlikely ends and favours the likely ones, until all walkers have come to
// rest. No matrix leaves the device meanwhile.
//
//     build/bin/markov_clustering examples/ferries.tsv [cpu|gpu|opencl]

#include <cstdio>
#include <skerry/skerry.hpp>
#include <stdexcept>

namespace {

using Matrix = skerry::Matrix<double>;
using Vector = skerry::Vector<double>;
using Largest = skerry::MaxMin<double>;

constexpr double negligible = 1e-4;
constexpr int most_rounds = 100;

Matrix with_rows_summing_to_one(Matrix flow) {
  const Vector sums = reduce_rows(flow);
  return combine(std::move(flow), per_row(sums), SKERRY_EXPRESSION(a / b));
}

/// It is 0 once each row's entries are equal.
double chaos_of(const Matrix& flow) {
  Vector chaos = reduce_rows(apply(flow, SKERRY_EXPRESSION(a * a)));
  combine(chaos, skerry::reduce_rows<Largest>(flow), chaos, SKERRY_EXPRESSION(a - b));
  return skerry::reduce<Largest>(chaos);
}

/// Returns the rounds that it took.
int settle(Matrix& flow) {
  const Matrix stays = diagonal_matrix(Vector(flow.row_distribution(), 1));
  flow = with_rows_summing_to_one(ewise_add(flow, stays, SKERRY_EXPRESSION(b)));
  for (int round = 1; round <= most_rounds; ++round) {
    Matrix likely = select(multiply(flow, flow), SKERRY_EXPRESSION(a >= s), negligible);
    flow = with_rows_summing_to_one(apply(std::move(likely), SKERRY_EXPRESSION(a * a)));
    if (chaos_of(flow) < negligible) return round;
  }
  throw std::runtime_error("the walkers do not come to rest");
}

/// A cluster is all vertices whose walkers most likely end at the same one.
double count_clusters(const Matrix& flow) {
  Vector members = reduce_columns(largest(flow, 1));
  apply(members, members, SKERRY_EXPRESSION(a > 0));
  return skerry::reduce<skerry::PlusTimes<double>>(members);
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  const skerry::Context context(MPI_COMM_WORLD);
  const bool speaks = context.world().rank() == 0;
  try {
    if (argc < 2) throw std::invalid_argument("give a graph");
    const skerry::Plan plan{.device = skerry::parse_device(argc > 2 ? argv[2] : "cpu"),
                            .order = skerry::Order::natural};
    const Matrix edges(skerry::read_edges(context, argv[1], {.values = false}), plan);
    Matrix flow = ewise_add(edges, transpose(edges), SKERRY_EXPRESSION(max(a, b)));
    int rounds = 0;
    const double seconds = context.time("clustering", [&] { rounds = settle(flow); });
    const double clusters = count_clusters(flow);
    if (speaks) std::printf("%.0f clusters after %d rounds, in %g s\n", clusters, rounds, seconds);
  } catch (const std::exception& error) {
    if (speaks) std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
