#include "skerry/detail/formats/diagonals.hpp"

#include <array>
#include <unordered_map>

#include "formats/sample.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

using Run = Diagonals::Run;
constexpr LocalIndex lanes = Diagonals::granule;

// Finds the runs of one slice after another.
class RunFinder {
 public:
  explicit RunFinder(const Rows& rows) : rows_(rows) {}

  // By rising offset.
  std::span<const Run> runs_of(LocalIndex first_row) {
    found_.clear();
    for (LocalIndex lane = 0; lane < std::min(lanes, rows_.height() - first_row); ++lane) {
      if (!mark(first_row + lane, 1U << lane)) merge(first_row + lane, 1U << lane);
    }
    runs_.clear();
    for (const Found& run : found_)
      runs_.push_back({static_cast<LocalIndex>(run.offset), run.mask});
    return runs_;
  }

  // Of the last slice.
  bool is_inside(LocalIndex first_row) const {
    return first_row + lanes <= rows_.height() &&
           (found_.empty() || (first_row + found_.front().offset >= 0 &&
                               first_row + found_.back().offset + lanes <= rows_.width));
  }

 private:
  struct Found {
    Index offset;
    std::uint32_t mask;
  };

  // The usual case, in which the row lies on runs that are known. Returns whether it does.
  bool mark(LocalIndex row, std::uint32_t bit) {
    auto run = found_.begin();
    for (const Index column : rows_.row(row)) {
      while (run != found_.end() && run->offset < column - row) ++run;
      if (run == found_.end() || run->offset != column - row) return false;
      run++->mask |= bit;
    }
    return true;
  }

  void merge(LocalIndex row, std::uint32_t bit) {
    spare_.clear();
    auto run = found_.begin();
    for (const Index column : rows_.row(row)) {
      for (; run != found_.end() && run->offset < column - row; ++run) spare_.push_back(*run);
      const bool known = run != found_.end() && run->offset == column - row;
      spare_.push_back({column - row, bit | (known ? run++->mask : 0)});
    }
    spare_.insert(spare_.end(), run, found_.end());
    found_.swap(spare_);
  }

  const Rows& rows_;
  std::vector<Found> found_;
  std::vector<Found> spare_;
  std::vector<Run> runs_;
};

// Lists of runs, each kept once.
class RunTable {
 public:
  LocalIndex start_of(std::span<const Run> list) {
    std::uint64_t hash = list.size();
    for (const Run run : list) hash = mix(hash ^ (std::uint64_t{run.offset} << 32 | run.mask));
    const auto known = starts_.find(hash);
    if (known != starts_.end() && known->second + list.size() <= runs_.size() &&
        std::equal(list.begin(), list.end(), runs_.begin() + known->second)) {
      return known->second;
    }
    const auto start = static_cast<LocalIndex>(runs_.size());
    runs_.insert(runs_.end(), list.begin(), list.end());
    return starts_[hash] = start;
  }

  const std::vector<Run>& runs() const { return runs_; }

 private:
  std::vector<Run> runs_;
  std::unordered_map<std::uint64_t, LocalIndex> starts_;
};

}  // namespace

Diagonals Diagonals::of(const Rows& rows, EntryOrder& order, int threads) {
  Buffer<Slice> slices(divide_up(rows.height(), lanes));
  order = EntryOrder(rows.entries());
  const int parts = threads_for(rows.entries(), threads);
  std::vector<RunTable> tables(to_size(parts));
  parallel_shares(parts, slices.size(), [&](std::size_t part, std::size_t begin, std::size_t end) {
    RunFinder finder(rows);
    for (std::size_t slice = begin; slice < end; ++slice) {
      const auto first_row = static_cast<LocalIndex>(slice * lanes);
      const std::span<const Run> runs = finder.runs_of(first_row);
      const LocalIndex start = tables[part].start_of(runs);
      LocalIndex at = rows.offsets[first_row] - rows.first();
      slices[slice] = {start, start + static_cast<LocalIndex>(runs.size()), at,
                       finder.is_inside(first_row)};

      std::array<LocalIndex, lanes> next{};
      std::copy_n(&rows.offsets[first_row], std::min(lanes, rows.height() - first_row),
                  next.begin());
      for (const Run run : runs)
        for_each_bit(run.mask, [&](LocalIndex lane) { order[at++] = next[lane]++; });
    }
  });

  std::vector<LocalIndex> before{0};
  for (const RunTable& table : tables)
    before.push_back(before.back() + static_cast<LocalIndex>(table.runs().size()));
  Buffer<Run> runs(before.back());
  parallel_shares(parts, slices.size(), [&](std::size_t part, std::size_t begin, std::size_t end) {
    std::ranges::copy(tables[part].runs(), &runs[before[part]]);
    for (std::size_t slice = begin; slice < end; ++slice) {
      slices[slice].first_run += before[part];
      slices[slice].end_run += before[part];
    }
  });
  return {rows.height(), std::move(slices), std::move(runs)};
}

double Diagonals::fill(const Rows& rows) {
  RunFinder finder(rows);
  double entries = 1;
  double runs = 1;
  sample_bands(rows, lanes, [&](LocalIndex first_row) {
    for (const Run run : finder.runs_of(first_row)) {
      entries += count_bits(run.mask);
      runs += 1;
    }
  });
  return entries / runs;
}

}  // namespace skerry::detail
