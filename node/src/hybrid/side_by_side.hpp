#pragma once

#include <chrono>

#include "hybrid/row_split.hpp"
#include "skerry/detail/product_kernels.hpp"
#include "skerry/detail/require.hpp"

// Row sums, such as a product with a dense vector, on both processors at once.
namespace skerry::detail::hybrid {

template <class Run>
double seconds_of(Run&& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return seconds_since(start);
}

/// The host may not write to a buffer that a kernel is using. So the CPU leaves the sums of its
/// rows in an array of its own, and the device puts them in their places.
class SideBySide {
 public:
  SideBySide(Processors& processors, Device& owner, const SemiringCode& code, const RowSplit& split)
      : processors_(processors),
        code_(code),
        work_(split.work()),
        rows_(owner, split.cpu_rows().size()),
        sums_(owner, rows_.size() * bytes_of(code.type)) {
    std::ranges::copy(split.cpu_rows(), rows_.write({0, rows_.size()}).begin());
    VectorKernels& kernels = processors.device().vector_kernels();
    if (!kernels.is_prepared(&code)) kernels.prepare(code);
  }

  const Array<LocalIndex>& cpu_rows() const { return rows_; }
  Bytes& cpu_sums() { return sums_; }

  /// What both read must be Frozen, and `on_device` must only queue its kernels.
  template <class OnDevice, class OnCpu>
  void run(OnDevice&& on_device, OnCpu&& on_cpu) {
    give_blank(Side::cpu, sums_);
    on_device();
    processors_.device().flush();
    on_cpu();
    for (const Side side : sides) processors_.count_step(side, work_[side]);
  }

  void join(Bytes& y) { join(sums_, rows_, false, y); }
  /// y[places[i]] = part[i], or ⊕= if it `adds`.
  void join(const Bytes& part, const Array<LocalIndex>& places, bool adds, Bytes& y) {
    const Frozen constant(places);
    processors_.device().vector_kernels().scatter(code_, part, places, {0, places.size()}, adds, y);
  }

 private:
  Processors& processors_;
  const SemiringCode& code_;
  Both<double> work_;
  Array<LocalIndex> rows_;
  Bytes sums_;
};

/// What is known of row sums before they are timed.
struct RowSums {
  double entries;
  double x_bytes;
  double y_bytes;
  std::optional<Side> only_on{};  ///< If the other has no such variant.
};

/// The fastest of `make(share)` for the shares of 0, of 1, and of what their rates suggest.
/// After `warm_up(made)`, `run(made)` does one step as an iteration would.
template <class Make, class WarmUp, class Run>
auto fastest_split(Processors& processors, const RowSums& sums, Make make, WarmUp warm_up,
                   Run run) {
  const std::optional<double> forced = processors.sharing().cpu_share;
  if (sums.only_on) {
    const double share = sums.only_on == Side::cpu ? 1 : 0;
    require(forced.value_or(share) == share,
            "only one of the processors has this variant, so they cannot share its rows");
    return make(share);
  }
  if (forced) return make(*forced);

  // A layout takes as long as dozens of products, so one that has no chance is not made.
  constexpr double no_chance = 12;
  const Seconds guess = processors.seconds_for(
      {sums.entries / 2, 12 * sums.entries + 4 * sums.y_bytes}, sums.x_bytes);
  const double hand_over = processors.seconds_to_hand_over(sums.x_bytes);
  if (guess.device > no_chance * guess.cpu) return make(1);
  if (guess.cpu > no_chance * guess.device) return make(0);

  const Processors::Rehearsal rehearsal(processors);
  decltype(make(0)) best;
  double least = highest<double>;
  const auto enter = [&](double share) {
    decltype(best) rival;
    double seconds = highest<double>;
    try {
      rival = make(share);
      warm_up(*rival);
    } catch (const Error& error) {
      // One that has no room beside the best has lost.
      if (!best || error.fault() != Fault::resources) throw;
      return seconds;
    }
    for (int i = 0; i < 5; ++i) {
      seconds = std::min(seconds, seconds_of([&] {
                           run(*rival);
                           processors.device().wait();
                         }));
    }
    if (seconds < least) best = std::move(rival);
    least = std::min(least, seconds);
    return seconds;
  };
  const Seconds alone{enter(1), enter(0)};
  const double share = alone.device / (alone.cpu + alone.device);
  const double joining = processors.seconds_to_hand_over(share * sums.y_bytes);
  if (alone.device < highest<double> && hand_over + share * alone.cpu + joining < 0.95 * least)
    enter(share);
  return best;
}

}  // namespace skerry::detail::hybrid
