#include <gmock/gmock.h>

#include <random>
#include <set>

#include "skerry/detail/schedule/bands.hpp"
#include "skerry/detail/schedule/throttle.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

using testing::ElementsAre;

struct Structure {
  template <class HasEntry>
  Structure(LocalIndex height, LocalIndex columns_in_all, HasEntry has_entry)
      : width(columns_in_all) {
    for (LocalIndex row = 0; row < height; ++row) {
      for (LocalIndex column = 0; column < width; ++column) {
        if (has_entry(row, column)) columns.push_back(column);
      }
      offsets.push_back(static_cast<LocalIndex>(columns.size()));
    }
  }

  Rows rows() const { return {offsets, columns.data(), width}; }

  LocalIndex width;
  std::vector<LocalIndex> offsets{0};
  std::vector<LocalIndex> columns;
};

// It has a full row, a full column, and empty rows.
Structure skewed() {
  std::mt19937 random(1);
  return {300, 500, [&](LocalIndex row, LocalIndex column) {
            return row % 9 != 0 && (row == 7 || column == 3 || random() % 60 == 0);
          }};
}

std::vector<Partitioner> partitioners() {
  try {
    require_partitioner(Partitioner::metis);
    return {Partitioner::linear, Partitioner::metis};
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("has no METIS"));
    return {Partitioner::linear};
  }
}

// The entries of x and y that each part touches.
std::vector<std::size_t> footprints(const Rows& rows, const EdgePartition& partition) {
  std::vector<std::set<LocalIndex>> touched(partition.parts());
  for (LocalIndex row = 0; row < rows.height(); ++row) {
    for (LocalIndex at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at)
      touched.at(partition.part_of[at]).insert({rows.width + row, rows.columns[at]});
  }
  std::vector<std::size_t> sizes(touched.size());
  std::ranges::transform(touched, sizes.begin(), &std::set<LocalIndex>::size);
  return sizes;
}

std::size_t total_footprint(const Structure& structure, std::size_t capacity, Partitioner how) {
  const auto sizes =
      footprints(structure.rows(), partition_edges(structure.rows(), capacity, how, 1));
  return std::reduce(sizes.begin(), sizes.end());
}

TEST(EdgePartitions, EveryPartFitsAndNoneIsEmpty) {
  const Structure structure = skewed();
  for (const Partitioner how : partitioners()) {
    for (const std::size_t capacity : {2U, 3U, 37U, 200U, 800U}) {
      const EdgePartition partition = partition_edges(structure.rows(), capacity, how, 3);
      EXPECT_THAT(footprints(structure.rows(), partition),
                  testing::Each(testing::AllOf(testing::Ge(2U), testing::Le(capacity))))
          << to_string(how);
    }
    EXPECT_EQ(partition_edges(structure.rows(), 1000, how, 3).parts(), 1U);
  }
}

TEST(EdgePartitions, TheBandsListEachEntryOnceInItsPart) {
  const Structure structure = skewed();
  const Rows rows = structure.rows();
  for (const Partitioner how : partitioners()) {
    const EdgePartition partition = partition_edges(rows, 100, how, 3);
    std::vector<int> times(rows.entries());
    const std::vector<Extent> bands = cut_into_bands(rows, 64, 3);
    for_each_band(
        rows, bands, partition, 16, 1, [&](std::size_t i, std::span<const BandEntry> entries) {
          const Extent band = bands[i];
          EXPECT_TRUE(std::ranges::is_sorted(entries, {}, [&](const BandEntry& entry) {
            return std::tuple(entry.key, rows.columns[entry.entry] / 16, entry.row);
          }));
          for (const auto& [part, row, entry] : entries) {
            ++times.at(entry);
            ASSERT_EQ(part, partition.part_of[entry]);
            ASSERT_LT(entry - rows.offsets[band.offset + row], rows.length(band.offset + row));
          }
        });
    EXPECT_THAT(times, testing::Each(1));
  }
}

TEST(EdgePartitions, EachNodeOfTheTreeIsItsTwoHalves) {
  for (const Partitioner how : partitioners()) {
    const EdgePartition partition = partition_edges(skewed().rows(), 100, how, 1);
    const std::vector<Bisection>& tree = partition.tree;
    ASSERT_GT(partition.parts(), 8U);
    ASSERT_EQ(tree.size(), 2 * partition.parts() - 1);
    for (std::size_t node = 0; node < tree.size(); ++node) {
      ASSERT_EQ(tree[node].height == 0, tree[node].parts.count == 1);
      if (tree[node].height == 0) continue;
      const Bisection& second = tree.at(tree[node].second_half);
      EXPECT_EQ(tree[node + 1].parts.offset, tree[node].parts.offset);
      EXPECT_EQ(tree[node + 1].parts.end(), second.parts.offset);
      EXPECT_EQ(second.parts.end(), tree[node].parts.end());
      EXPECT_EQ(std::max(tree[node + 1].height, second.height) + 1, tree[node].height);
    }
  }
}

TEST(EdgePartitions, PartsShareFewEntries) {
  const Structure band(512, 512, [](LocalIndex i, LocalIndex j) { return i - j + 2 <= 4; });
  const Structure cliques(256, 256, [](LocalIndex i, LocalIndex j) { return i % 8 == j % 8; });
  for (const Partitioner how : partitioners()) {
    EXPECT_LT(total_footprint(band, 300, how), 1024U + 64) << to_string(how);
    // Only METIS sees a structure that the order hides.
    if (how == Partitioner::metis) {
      EXPECT_LT(total_footprint(cliques, 150, how), 512U + 128);
    }
  }
}

// Four parts, whose launches take as long as a table says.
class Timetable : public Throttle::Launcher {
 public:
  explicit Timetable(std::map<std::string, double> seconds) : seconds_(std::move(seconds)) {}

  void launch(Extent parts, bool queued) override {
    const std::string name = std::string("abcd").substr(parts.offset, parts.count);
    now_ += seconds_.contains(name) ? seconds_.at(name) : 1;
    log_ += queued ? '<' + name + '>' : '[' + name + ']';
  }
  double seconds_when_idle() override { return now_; }

  std::vector<std::string> six_products(Schedule schedule) {
    // ((a b) c) d
    Throttle throttle(
        schedule,
        {{{0, 4}, 6, 3}, {{0, 3}, 5, 2}, {{0, 2}, 4, 1}, {{0, 1}}, {{1, 1}}, {{2, 1}}, {{3, 1}}});
    std::vector<std::string> logs;
    while (logs.size() < 6) {
      throttle.run(*this);
      logs.push_back(std::exchange(log_, {}));
    }
    return logs;
  }

 private:
  std::map<std::string, double> seconds_;
  double now_ = 0;
  std::string log_;
};

TEST(Throttles, CacheFitLaunchesEachPartOrOneQueue) {
  Timetable table({{"abcd", 0.1}});
  EXPECT_THAT(table.six_products(Schedule::cache_fit), testing::Each("[a][b][c][d]"));
  EXPECT_THAT(table.six_products(Schedule::cache_fit_queue), testing::Each("<abcd>"));
}

TEST(Throttles, SplitJoinTimesEachLevelAndThenKeepsTheFastest) {
  Timetable table({{"ab", 1.5}, {"abc", 2.7}, {"abcd", 3.6}});
  EXPECT_THAT(table.six_products(Schedule::split_join),
              ElementsAre("[a][b][c][d]", "[a][b][c][d]", "[ab][c][d]", "[abc][d]", "[abcd]",
                          "[ab][c][d]"));
  EXPECT_EQ(table.six_products(Schedule::split_join_queue).back(), "<ab><c><d>");
}

TEST(Throttles, SplitJoinMayJoinAllOrNoneOrAboveASplit) {
  const auto outcome = [](double two, double three, double four) {
    return Timetable({{"ab", two}, {"abc", three}, {"abcd", four}})
        .six_products(Schedule::split_join)
        .back();
  };
  EXPECT_EQ(outcome(1, 1, 1), "[abcd]");
  EXPECT_EQ(outcome(9, 9, 9), "[a][b][c][d]");
  EXPECT_EQ(outcome(9, 2, 9), "[abc][d]");
}

}  // namespace
}  // namespace skerry::detail
