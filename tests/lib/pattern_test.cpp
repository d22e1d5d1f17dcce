#include <algorithm>
#include <map>
#include <random>

#include "skerry/detail/block_builder.hpp"
#include "support/errors.hpp"

namespace skerry::test {
namespace {

using namespace detail;
using Cells = std::vector<std::pair<LocalIndex, LocalIndex>>;

Cells cells_of(const Pattern& pattern) {
  Cells cells;
  pattern.stored.for_each([&](LocalIndex row, LocalIndex slot) {
    EXPECT_EQ(pattern.stored.slot(row), slot);
    for (const LocalIndex column : pattern.row_at(slot)) cells.emplace_back(row, column);
  });
  return cells;
}

// By row, then by the column's place, then by its piece.
void put_in_order(Cells& cells, const Axis& columns) {
  std::ranges::sort(cells, {}, [&](const auto& cell) {
    return std::tuple(cell.first, columns.place_of(cell.second), cell.second);
  });
}

TEST(Block, SortsMergesShardsAndTransposesSkewedRows) {
  const Axis rows = Axis::of(2, 3000);
  const Axis columns = Axis::of(3, 9000);
  std::mt19937 random(1);
  const auto skewed = [&](const Axis& axis) {
    const auto piece = static_cast<int>(random() % static_cast<unsigned>(axis.pieces));
    return axis.start(piece) + static_cast<LocalIndex>(random() % axis.places >> random() % 12);
  };
  BlockBuilder<double> builder(rows, columns, 3);
  std::map<Cells::value_type, double> sums;
  for (int batch = 0; batch < 5; ++batch) {
    std::vector<BlockEntry<double>> entries(30'000);
    for (auto& entry : entries) {
      entry = {skewed(rows), skewed(columns), static_cast<double>(random() % 9)};
      sums[{entry.row, entry.column}] += entry.value;
    }
    builder.add(entries);
  }
  const Block<double> block = std::move(builder).finish(Repeats::add, 10'000);

  Cells right;
  for (const auto& sum : sums) right.push_back(sum.first);
  put_in_order(right, columns);
  ASSERT_TRUE(cells_of(block.pattern) == right);
  EXPECT_GE(block.values.size(), right.size() / 10'000);
  auto cell = right.begin();
  for (const Buffer<double>& values : block.values) {
    EXPECT_LE(values.size(), 10'000);
    EXPECT_TRUE(std::ranges::all_of(values, [&](double value) { return value == sums[*cell++]; }));
  }

  for (auto& [row, column] : right) std::swap(row, column);
  put_in_order(right, rows);
  EXPECT_TRUE(cells_of(transposed(block.pattern, 10'000, 3)) == right);
}

TEST(Block, IsTheSameHoweverItsEntriesLieOrSeemTo) {
  const Axis axis = Axis::of(1, 20'000);
  std::mt19937 random(2);
  std::vector<BlockEntry<double>> entries(90'000);
  std::map<Cells::value_type, double> sums;
  for (auto& entry : entries) {
    const auto row = static_cast<LocalIndex>(random() % axis.places >> random() % 14);
    entry = {row, static_cast<LocalIndex>(random() % (row < 9000 ? 50 : axis.places)), 1};
    sums[{entry.row, entry.column}] += 1;
  }
  Cells cells;
  std::vector<double> values;
  for (const auto& [cell, sum] : sums) cells.push_back(cell), values.push_back(sum);

  const auto copy = [&](Extent range, BlockEntry<double>* made) {
    std::copy_n(&entries[range.offset], range.count, made);
    return range.count;
  };
  const auto expect_right = [&] {
    for (const Arrangement guess : {Arrangement::ascending, Arrangement::scattered}) {
      const Block<double> block = build_block<double>({entries.size(), 1, copy}, guess,
                                                      {axis, axis, Repeats::add, 1 << 20, 5});
      EXPECT_TRUE(cells_of(block.pattern) == cells);
      EXPECT_TRUE(std::ranges::equal(block.values.front(), values));
    }
  };
  expect_right();
  std::ranges::stable_sort(entries, {}, &BlockEntry<double>::row);
  expect_right();
  std::rotate(entries.begin(), entries.begin() + 36'000, entries.end());
  expect_right();
}

TEST(Block, StorageFollowsTheEntriesOfAHypersparseBlock) {
  const Axis axis = Axis::of(64, 1 << 16);
  const std::vector<BlockEntry<NoValue>> entries{{5, axis.size() - 1, {}},
                                                 {axis.size() - 1, 0, {}}};
  BlockBuilder<NoValue> builder(axis, axis, 1);
  builder.add(entries);
  const Pattern pattern = std::move(builder).finish(Repeats::add, 100).pattern;
  ASSERT_EQ(pattern.shards.size(), 1);
  EXPECT_EQ(pattern.shards[0].offsets.size(), 3);
  EXPECT_EQ(cells_of(pattern), (Cells{{5, axis.size() - 1}, {axis.size() - 1, 0}}));
}

TEST(Axis, RefusesIndicesPast32Bits) {
  EXPECT_EQ(Axis::of(3, 1 << 30).size(), 3U << 30);
  EXPECT_THAT([] { Axis::of(4, 1 << 30); }, fails_with(Fault::resources, "squarer grid"));
}

TEST(Buffer, IsZeroedAndAlignedForDevicesAtAnySize) {
  for (const std::size_t size : {1U, 5000U, 3'000'000U}) {
    const Buffer<int> buffer(size);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 4096, 0);
    EXPECT_EQ(std::count(buffer.begin(), buffer.end() + 16, 0), size + 16);
  }
}

}  // namespace
}  // namespace skerry::test
