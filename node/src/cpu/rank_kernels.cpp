#include <cmath>

#include "cpu/cpu_device.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

// Some rows of one panel, which a thread takes at a time.
struct Run {
  Rows rows;
  const std::byte* weights;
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
    runs.push_back({rows.part({top, count}), panel.values, first});
    first += count;
  }
  return runs;
}

// Adds up what the edges of a row bring: the shares of their sources, times their weights unless
// Weight is void.
template <class T, class Weight>
class RowSums {
 public:
  RowSums(const T* shares, const Run& run)
      : shares_(shares),
        offsets_(run.rows.offsets.data()),
        sources_(run.rows.columns),
        weights_(as<Weight>(run.weights)),
        end_(offsets_[run.rows.height()]),
        looks_ahead_(end_ - offsets_[0] >= 8 * to_size(run.rows.height())) {}

  [[gnu::always_inline]] T operator()(std::size_t row) const {
    const std::size_t first = offsets_[row];
    const std::size_t end = offsets_[row + 1];
    if (end - first > hub_part) [[unlikely]]
      return hub_sum(*this, first, end);
    return plain_sum(first, end);
  }

 private:
  // One running sum over a hub's row would lose digits.
  static constexpr std::size_t hub_part = 512;

  [[gnu::noinline]] static T hub_sum(RowSums rows, std::size_t first, std::size_t end) {
    double sum = 0;
    for (; first < end; first += hub_part)
      sum += rows.plain_sum(first, std::min(first + hub_part, end));
    return static_cast<T>(sum);
  }

  [[gnu::always_inline]] T plain_sum(std::size_t at, std::size_t end) const {
    T sum = 0;
    for (; at + 4 <= end; at += 4) {
      if constexpr (!std::is_void_v<Weight>) {
        if (looks_ahead_) look_ahead(at);
      }
      sum += (term(at) + term(at + 1)) + (term(at + 2) + term(at + 3));
    }
    for (; at < end; ++at) sum += term(at);
    return sum;
  }

  // With weights to read as well, the processor has fewer random reads under way on its own.
  [[gnu::always_inline]] void look_ahead(std::size_t at) const {
    constexpr std::size_t stream_lead = 256;
    constexpr std::size_t share_lead = 32;
    prefetch(sources_ + at + stream_lead);
    prefetch(weights_ + at + stream_lead);
    const LocalIndex* coming = sources_ + std::min(at + share_lead, end_ - 4);
    for (std::size_t k = 0; k < 4; ++k) prefetch(shares_ + coming[k]);
  }

  [[gnu::always_inline]] T term(std::size_t at) const {
    if constexpr (std::is_void_v<Weight>) {
      return peek(shares_[sources_[at]]);
    } else {
      return peek(shares_[sources_[at]]) * weights_[at];
    }
  }

  const T* shares_;
  const LocalIndex* offsets_;
  const LocalIndex* sources_;
  const Weight* weights_;
  std::size_t end_;
  bool looks_ahead_;  // Short rows do not repay it.
};

template <class T, class Weight>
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
      if (setup_.in_place && run.totals.change < step.resting_change * run.rows.height()) {
        run.totals.rested = run.rows.height();
      } else {
        update(run, step);
      }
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
      const RowSums<T, Weight> sum_of(shares_, run);
      T* sums = sums_ + run.first;
      for (LocalIndex i = 0; i < run.rows.height(); ++i) sums[i] = sum_of(i);
    });
  }

  void update(Run& run, const RankStep& step) {
    // Of short rows every other goes first, since in a mesh each would wait for the one before.
    const std::size_t stride = run.rows.entries() < 12 * run.rows.height() ? 2 : 1;
    RankTotals totals;
    for (std::size_t done = 0; done < run.rows.height(); done += rows_per_block) {
      std::array<T, rows_per_block> block;
      const std::span<T> fresh(block.data(), std::min(rows_per_block, run.rows.height() - done));
      const std::size_t first = run.first + done;
      start_ranks(fresh, first, step);
      if (setup_.in_place) {
        add_rows(fresh, run, done, stride, static_cast<T>(step.relaxation * step.damping));
      } else {
        for (std::size_t i = 0; i < fresh.size(); ++i)
          shares_[first + i] = fresh[i] * fractions_[first + i];
      }
      totals += replace(fresh, fractions_ + first, &ranks_[first]);
    }
    run.totals = totals;
  }

  // All of some new ranks but what their rows add in place.
  void start_ranks(std::span<T> fresh, std::size_t first, const RankStep& step) const {
    const auto add = [fresh, first](double weight, const T* values) {
      const auto factor = static_cast<T>(weight);
      for (std::size_t i = 0; i < fresh.size(); ++i) fresh[i] += factor * values[first + i];
    };
    const double jump = step.relaxation * step.jump;
    std::ranges::fill(fresh, setup_.jumps.empty() ? static_cast<T>(jump) : 0);
    if (!setup_.jumps.empty()) add(jump, as<T>(setup_.jumps.data()));
    if (!setup_.in_place || setup_.folds) add(step.relaxation * step.damping, sums_);
    if (step.relaxation != 1) add(1 - step.relaxation, ranks_.data());
  }

  // A rank that over-relaxation takes below zero is mirrored, which brings it nearer to the truth.
  [[gnu::noinline]] void add_rows(std::span<T> fresh, const Run& run, std::size_t done,
                                  std::size_t stride, T factor) const {
    const RowSums<T, Weight> sum_of(shares_, run);
    T* shares = shares_ + run.first + done;
    const T* fractions = fractions_ + run.first + done;
    for (std::size_t start = 0; start < stride; ++start) {
      for (std::size_t i = start; i < fresh.size(); i += stride) {
        const T rank = std::abs(fresh[i] + factor * sum_of(done + i));
        fresh[i] = rank;
        poke(shares[i], rank * fractions[i]);
      }
    }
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

  static constexpr std::size_t rows_per_block = 64;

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

template <class T>
std::unique_ptr<RankKernels> rank_kernels_in(const RankSetup& setup, int threads) {
  if (!setup.weights) return std::make_unique<CpuRankKernels<T, void>>(setup, threads);
  if (setup.weights == Type::f32) return std::make_unique<CpuRankKernels<T, float>>(setup, threads);
  return std::make_unique<CpuRankKernels<T, T>>(setup, threads);
}

}  // namespace

std::unique_ptr<RankKernels> make_rank_kernels(const RankSetup& setup, Resources resources) {
  if (setup.type == Type::f32) return rank_kernels_in<float>(setup, resources.threads);
  return rank_kernels_in<double>(setup, resources.threads);
}

}  // namespace skerry::detail::cpu
