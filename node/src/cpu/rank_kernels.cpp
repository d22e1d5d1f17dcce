#include <cmath>

#include "cpu/cpu_device.hpp"
#include "cpu/relaxed.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

// Some rows of one panel, which a thread takes at a time.
struct Run {
  Rows rows;
  LocalIndex first;
  RankTotals totals{};
};

std::vector<Run> cut_into_runs(const Adjacency& incoming, LocalIndex first, LocalIndex end) {
  constexpr std::size_t work_per_run = 16384;
  constexpr std::size_t work_per_row = 4;
  std::vector<Run> runs;
  while (first < end) {
    const Panel& panel = incoming.panel_of(first);
    const Rows rows = panel.rows();
    const std::size_t top = first - panel.first_row;
    const std::size_t most = std::min<std::size_t>(rows.height() - top, end - first);
    LocalIndex count = 0;
    for (std::size_t work = 0; count < most && work < work_per_run; ++count)
      work += work_per_row + rows.length(top + count);
    runs.push_back({rows.part({top, count}), first});
    first += count;
  }
  return runs;
}

template <class T>
T plain_sum_of(const T* shares, std::span<const LocalIndex> row) {
  const LocalIndex* at = row.data();
  const LocalIndex* end = at + row.size();
  T sum = 0;
  for (; end - at >= 4; at += 4) {
    sum +=
        (peek(shares[at[0]]) + peek(shares[at[1]])) + (peek(shares[at[2]]) + peek(shares[at[3]]));
  }
  for (; at < end; ++at) sum += peek(shares[*at]);
  return sum;
}

// One running sum over a hub's row would lose digits.
template <class T>
T sum_of(const T* shares, std::span<const LocalIndex> row) {
  constexpr std::size_t part = 512;
  if (row.size() <= part) return plain_sum_of(shares, row);
  double sum = 0;
  for (std::size_t at = 0; at < row.size(); at += part)
    sum += plain_sum_of(shares, row.subspan(at, std::min(part, row.size() - at)));
  return static_cast<T>(sum);
}

template <class T>
class CpuRankKernels final : public RankKernels {
 public:
  CpuRankKernels(const RankSetup& setup, int threads) : setup_(setup), threads_(threads) {}

  void start() override {
    const T* first_ranks = as<T>(setup_.first_ranks.data());
    parallel_for(threads_, ranks_.size(), [&](std::size_t i) {
      ranks_[i] = first_ranks[i];
      shares_[i] = first_ranks[i] * fractions_[i];
    });
  }

  void add_up() override {
    add_up(mirror_runs_);
    if (!setup_.in_place) return add_up(own_runs_);
    if (setup_.folds) parallel_for(threads_, ranks_.size(), [&](std::size_t i) { sums_[i] = 0; });
  }

  RankTotals update(const RankStep& step) override {
    parallel_tasks(threads_, own_runs_.size(), [&](std::size_t t) {
      Run& run = own_runs_[t];
      if (!setup_.in_place)
        return update(run, step, [&](LocalIndex i) { return sums_[run.first + i]; });
      if (run.totals.change < step.resting_change * run.rows.height()) {
        run.totals.rested = run.rows.height();
        return;
      }
      const T* folded = setup_.folds ? sums_ + run.first : nullptr;
      update(run, step, [rows = run.rows, shares = shares_, folded](LocalIndex i) {
        return sum_of(shares, rows.row(i)) + (folded != nullptr ? folded[i] : 0);
      });
    });
    RankTotals all;
    for (const Run& run : own_runs_) all += run.totals;
    return all;
  }

  void finish(double scale) override {
    T* result = as<T>(setup_.ranks.data());
    parallel_for(threads_, ranks_.size(), [&](std::size_t position) {
      result[position] = static_cast<T>(scale * ranks_[setup_.vertices.places[position]]);
    });
  }

 private:
  void add_up(const std::vector<Run>& runs) {
    parallel_tasks(threads_, runs.size(), [&](std::size_t t) {
      const Run run = runs[t];
      for (LocalIndex i = 0; i < run.rows.height(); ++i)
        sums_[run.first + i] = sum_of(shares_, run.rows.row(i));
    });
  }

  template <class SumAt>
  void update(Run& run, const RankStep& step, SumAt sum_at) {
    const auto damping = static_cast<T>(step.damping);
    const auto jump = static_cast<T>(step.jump);
    const T* fractions = fractions_ + run.first;
    const T* jumps = setup_.jumps.empty() ? nullptr : as<T>(setup_.jumps.data()) + run.first;
    T* ranks = &ranks_[run.first];
    T* shares = shares_ + run.first;
    // Of short rows every other goes first, since in a mesh each would wait for the one before.
    const LocalIndex stride = run.rows.entries() < 12 * run.rows.height() ? 2 : 1;
    RankTotals totals;
    for (LocalIndex first = 0, count = run.rows.height(); first < count; first += rows_per_block) {
      const LocalIndex end = std::min(first + rows_per_block, count);
      std::array<T, rows_per_block> fresh;
      for (LocalIndex start = first; start < first + stride; ++start) {
        for (LocalIndex i = start; i < end; i += stride) {
          fresh[i - first] = damping * sum_at(i) + (jumps != nullptr ? jump * jumps[i] : jump);
          poke(shares[i], fresh[i - first] * fractions[i]);
        }
      }
      totals += replace({fresh.data(), end - first}, fractions + first, ranks + first);
    }
    run.totals = totals;
  }

  static RankTotals replace(std::span<const T> fresh, const T* fractions, T* ranks) {
    T total = 0;
    T sinks = 0;
    T change = 0;
#pragma omp simd reduction(+ : total, sinks, change)
    for (std::size_t i = 0; i < fresh.size(); ++i) {
      const T rank = fresh[i];
      total += rank;
      sinks += fractions[i] == 0 ? rank : 0;
      change += std::abs(rank - ranks[i]);
      ranks[i] = rank;
    }
    return {total, sinks, change};
  }

  static constexpr LocalIndex rows_per_block = 64;

  RankSetup setup_;
  int threads_;
  const T* fractions_ = as<T>(setup_.fractions.data());
  T* shares_ = as<T>(setup_.shares.data());
  T* sums_ = as<T>(setup_.sums.data());
  Buffer<T> ranks_{setup_.vertices.own};
  std::vector<Run> own_runs_ = cut_into_runs(setup_.incoming, 0, setup_.vertices.own);
  std::vector<Run> mirror_runs_ =
      cut_into_runs(setup_.incoming, setup_.vertices.own, setup_.vertices.targets);
};

}  // namespace

std::unique_ptr<RankKernels> make_rank_kernels(const RankSetup& setup, Resources resources) {
  if (setup.type == Type::f32)
    return std::make_unique<CpuRankKernels<float>>(setup, resources.threads);
  return std::make_unique<CpuRankKernels<double>>(setup, resources.threads);
}

}  // namespace skerry::detail::cpu
