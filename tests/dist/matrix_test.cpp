#include "skerry/matrix.hpp"

#include <map>

#include "skerry/detail/arithmetic.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"

namespace skerry::test {
namespace {

using Cells = std::map<std::pair<Index, Index>, double>;

struct Triple {
  Index row;
  Index column;
  double value;
};

// All on the last rank.
Entries entries_of(const Context& context, Index rows, Index columns, Symmetry symmetry,
                   std::vector<Triple> triples) {
  if (context.world().rank() + 1 < context.world().size()) triples.clear();
  Entries entries{context, rows, columns, symmetry, Buffer<Tuple>(triples.size())};
  auto& values = entries.values.emplace<Buffer<double>>(triples.size());
  for (std::size_t i = 0; i < triples.size(); ++i) {
    entries.tuples[i] = Tuple(triples[i].row, triples[i].column);
    values[i] = triples[i].value;
  }
  return entries;
}

Cells cells_of(const Entries& entries) {
  const Communicator& world = entries.context.world();
  const auto tuples = world.concatenate<Tuple>(entries.tuples);
  const auto values = world.concatenate<double>(std::get<Buffer<double>>(entries.values));
  Cells cells;
  for (std::size_t i = 0; i < tuples.size(); ++i) {
    cells[{tuples[i].row(), tuples[i].column()}] += values[i];
  }
  return cells;
}

class Layout : public testing::Test {
 protected:
  Context context{MPI_COMM_WORLD, {.threads = 2}};
  int rank = context.world().rank();
  int size = context.world().size();
};

TEST_F(Layout, ARectangularMatrixSurvivesEveryGridAndOrder) {
  const Entries entries =
      generate(context, *Generator::from_spec("random:rows=150,columns=70,density=0.03"));
  const Cells right = cells_of(entries);
  for (const GridShape grid : all_grids(size)) {
    for (const Order order : {Order::natural, Order::degree}) {
      const Matrix<double> matrix(entries, {.grid = grid, .order = order}, {.shard_bytes = 128});
      const Entries block = matrix.local_entries();
      EXPECT_EQ(matrix.entries(), right.size());
      EXPECT_EQ(cells_of(block), right);
      for (const Tuple tuple : block.tuples) {
        const int row_owner = matrix.row_distribution()->partition().owner(tuple.row());
        const int column_owner = matrix.column_distribution()->partition().owner(tuple.column());
        EXPECT_EQ(row_owner / grid.columns * grid.columns + column_owner % grid.columns, rank);
      }
    }
  }
}

TEST_F(Layout, MirrorsMergesAndTransposes) {
  const auto built = [&](Symmetry symmetry, MatrixOptions options) {
    const Entries entries = entries_of(context, 3, 3, symmetry, {{1, 0, 2}, {2, 2, 7}, {1, 0, 3}});
    return cells_of(Matrix<double>(entries, {}, options).local_entries());
  };
  EXPECT_EQ(built(Symmetry::symmetric, {}), (Cells{{{0, 1}, 5}, {{1, 0}, 5}, {{2, 2}, 7}}));
  EXPECT_EQ(built(Symmetry::skew, {}), (Cells{{{0, 1}, -5}, {{1, 0}, 5}, {{2, 2}, 7}}));
  EXPECT_EQ(built(Symmetry::general, {.repeats = Repeats::keep_lightest, .transposed = true}),
            (Cells{{{0, 1}, 2}, {{2, 2}, 7}}));
}

TEST_F(Layout, KeepsTheCallersOwnRowPartition) {
  std::vector<Index> starts(detail::to_size(size) + 1, 4);
  starts[0] = 0;
  const auto mine =
      std::make_shared<Distribution>(Grid(context, {size, 1}), Partition::ranges(starts));
  const Entries entries = entries_of(context, 4, 4, Symmetry::general, {{3, 0, 1}, {0, 2, 1}});
  EXPECT_EQ(Matrix<double>(entries, mine, mine).local_entries().tuples.size(), rank == 0 ? 2 : 0);

  const Entries wider = entries_of(context, 4, 5, Symmetry::general, {});
  EXPECT_THAT([&] { Matrix<double>(wider, mine, mine); }, fails_with(Fault::bad_input, "4 x 5"));
}

TEST_F(Layout, NaturalOrderBalancesEntriesAndNotRows) {
  PlainGraph graph = generated("mesh:30x30");
  graph.vertices = 1200;
  const Matrix<double> matrix(deal(context, graph), {.order = Order::natural});
  EXPECT_LE(matrix.block().pattern.entries(), 1.1 * static_cast<double>(matrix.entries()) / size);
}

TEST_F(Layout, DegreeOrderPutsHubsFirstAndSkipsIsolatedIndices) {
  const std::vector<LocalIndex> degrees{1, 0, 5000, 3, 9000, 1};
  const Distribution distribution(Grid(context, {1, size}), Partition::dealt(Index{6} * size, size),
                                  degrees);
  EXPECT_EQ(distribution.active_places(), 5);
  LocalIndex place = 0;
  for (const LocalIndex position : {4U, 2U, 3U, 0U, 5U, 1U}) {
    EXPECT_EQ(distribution.place_of(position), place);
    EXPECT_EQ(distribution.index_at(place++), Index{position} * size + rank);
  }
}

TEST_F(Layout, BadEntriesOrGridsFailOnEveryRank) {
  const Entries outside = entries_of(context, 2, 2, Symmetry::general, {{0, 2, 1}});
  EXPECT_THAT([&] { Matrix<double>(outside, {}); }, fails_with(Fault::bad_input, "(0, 2)"));
  EXPECT_THAT([&] { Grid(context, {size, 2}); }, fails_with(Fault::bad_input, "but the job has"));
}

TEST_F(Layout, MissingPiecesOrDistributionsAreErrors) {
  for (const auto cut : {&Partition::dealt, &Partition::even}) {
    EXPECT_THAT([&] { cut(4, 0); }, fails_with(Fault::bad_input, "into 0 pieces"));
    EXPECT_THAT([&] { cut(-4, 2); }, fails_with(Fault::bad_input, "-4 indices"));
  }
  const Entries entries = entries_of(context, 2, 2, Symmetry::general, {});
  const auto rows = Matrix<double>(entries, {}).row_distribution();
  EXPECT_THAT([&] { Matrix<double>(entries, rows, nullptr); },
              fails_with(Fault::bad_input, "needs a distribution"));
}

TEST_F(Layout, GeneratedEntriesDoNotDependOnRanksOrThreads) {
  for (const char* spec : {"kronecker:scale=6", "uniform:scale=5,degree=3", "ssca2:scale=8",
                           "mesh:4x3x2,points=27,dof=2", "random:rows=9,columns=30,density=0.2"}) {
    const auto generator = Generator::from_spec(spec);
    const Entries spread = generate(context, *generator);
    const Entries alone = generate(Context(MPI_COMM_SELF, {.threads = 1}), *generator);
    EXPECT_THAT(context.world().concatenate<Tuple>(spread.tuples),
                testing::ElementsAreArray(alone.tuples.data(), alone.tuples.size()));
    EXPECT_EQ(cells_of(spread), cells_of(alone));
  }
}

}  // namespace
}  // namespace skerry::test
