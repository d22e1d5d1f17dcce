#include "skerry/arrays.hpp"

#include "skerry/summary.hpp"
#include "support/files.hpp"

namespace skerry::test {
namespace {

using Arrays = FileTest;

TEST_F(Arrays, CsrComesBackAsItWentIn) {
  // The ranks have 2, 0, 1, 2, ... rows, and row i has the columns 0 and i + 1.
  std::vector<Index> starts{0};
  for (int rank = 0; rank < world().size(); ++rank)
    starts.push_back(starts.back() + (rank + 2) % 3);
  const Partition rows = Partition::ranges(starts);
  LocalCsr mine{{0}, {}, {}};
  for (std::size_t position = 0; position < rows.piece_size(world().rank()); ++position) {
    const Index row = rows.index(world().rank(), position);
    mine.columns.insert(mine.columns.end(), {0, row + 1});
    mine.values.insert(mine.values.end(), {0.5, static_cast<double>(row)});
    mine.offsets.push_back(std::ssize(mine.columns));
  }
  const Entries entries =
      from_csr<Index>(context, rows.size() + 1, {mine.offsets, mine.columns, mine.values});
  EXPECT_EQ(entries.rows, rows.size());
  const LocalCsr back = to_csr(entries, rows);
  EXPECT_EQ(back.offsets, mine.offsets);
  EXPECT_EQ(back.columns, mine.columns);
  EXPECT_EQ(back.values, mine.values);
}

TEST_F(Arrays, TriplesFromAllRanksAreMirroredAndAdded) {
  const std::vector<std::int32_t> rows{2, 1};
  const std::vector<std::int32_t> columns{0, 0};
  const std::vector<double> values{1, 3};
  Entries entries = from_triples<std::int32_t>(context, 4, 4, {rows, columns, values});
  entries.symmetry = Symmetry::symmetric;

  std::vector<Index> all_on_the_last(static_cast<std::size_t>(world().size()));
  all_on_the_last.push_back(4);
  const LocalCsr csr = to_csr(entries, Partition::ranges(all_on_the_last));
  const double ranks = world().size();
  if (world().rank() == world().size() - 1) {
    EXPECT_EQ(csr.offsets, (std::vector<Index>{0, 2, 3, 4, 4}));
    EXPECT_EQ(csr.columns, (std::vector<Index>{1, 2, 0, 0}));
    EXPECT_EQ(csr.values, (std::vector{3 * ranks, ranks, 3 * ranks, ranks}));
  } else {
    EXPECT_EQ(csr.offsets, std::vector<Index>{0});
  }

  const Summary summary = summarize(entries);
  EXPECT_EQ(summary.entries, 4);
  EXPECT_EQ(summary.empty_rows, 1);
  EXPECT_EQ(summary.longest_row, 2);
  EXPECT_DOUBLE_EQ(summary.row_length_variation, std::sqrt(0.5));
}

TEST_F(Arrays, OneRanksMistakeStopsAll) {
  const bool last = world().rank() == world().size() - 1;
  const std::vector<Index> good{0, 1};
  const std::vector<Index> outside{0, last ? -1 : 1};
  const std::vector<Index> offsets{0, last ? 3 : 2};
  const std::vector<double> values(last ? 1 : 2);
  const auto triples = [&](TriplesView<Index> mine) {
    return [this, mine] { from_triples(context, 2, 2, mine); };
  };
  EXPECT_THAT(triples({good, outside}), fails_with(Fault::bad_input, "(1, -1) lies outside"));
  EXPECT_THAT(triples({good, good, values}), fails_with(Fault::bad_input, "1 values for 2"));
  EXPECT_THAT(([&] {
                from_csr<Index>(context, 2, {offsets, good});
              }),
              fails_with(Fault::bad_input, "offsets"));
}

}  // namespace
}  // namespace skerry::test
