// A product of matrices with the rows of A split between the processors. The first split goes by
// the profile, and each product is timed to correct the next.

#include "skerry/detail/spgemm_kernels.hpp"

#include <cmath>
#include <future>

#include "hybrid/kernels.hpp"
#include "hybrid/side_by_side.hpp"
#include "skerry/detail/adjacency.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::hybrid {
namespace {

double terms_of(const Panel& a, LocalIndex row, const Panel& b) {
  double terms = 0;
  for (const LocalIndex inner : a.rows().row(row)) terms += b.rows().length(inner);
  return terms;
}

double sampled_terms(const Panel& a, const Panel& b) {
  constexpr std::uint64_t samples = 1024;
  const LocalIndex entries = a.rows().entries();
  double terms = 0;
  for (std::uint64_t i = 0; entries > 0 && i < samples; ++i)
    terms += b.rows().length(a.columns[a.rows().first() + mix(i) % entries]);
  return terms * entries / samples;
}

class HybridSpgemmKernels final : public SpgemmKernels {
 public:
  HybridSpgemmKernels(Processors& processors, const SpgemmSetup& setup)
      : processors_(processors),
        bytes_(bytes_of(setup.code.type)),
        kernels_{processors.cpu().spgemm_kernels(setup),
                 processors.device().spgemm_kernels(setup)} {}

  void load(const Panel& a, const Panel& b) override {
    a_ = &a;
    b_ = &b;
    width_ = b.width;
    terms_ = sampled_terms(a, b);
    deal(best_share());
  }

  void unload() override {
    for (const Side side : sides) kernels_[side]->unload();
    parts_ = {};
  }

  RowsMade multiply(const RowsWanted& wanted) override {
    drop();
    // Joining the two parts takes room for a second copy.
    const bool is_tight = 3 * wanted.expected > wanted.room && !processors_.sharing().cpu_share;
    const double share = is_tight ? std::round(best_share()) : best_share();
    if (std::abs(share - share_) > 0.1 || (is_tight && share != share_)) deal(share);
    wanted_ = wanted;
    Both<RowsMade> made;
    on_each_side([&](Side side) {
      note(side, seconds_of([&] { made[side] = kernels_[side]->multiply(wanted); }), made[side]);
    });
    for (const Side side : sides) {
      if (works(side)) processors_.count_step(side, static_cast<double>(made[side].terms));
    }
    require_room(made.cpu.entries + made.device.entries, wanted.room);
    return {made.cpu.terms + made.device.terms, made.cpu.entries + made.device.entries};
  }

  std::vector<Panel> take() override {
    if (!split_) return kernels_[works(Side::cpu) ? Side::cpu : Side::device]->take();
    return joined({{kernels_.cpu->take()}, {kernels_.device->take()}});
  }

  void drop() override {
    for (const Side side : sides) kernels_[side]->drop();
  }

  // The two cannot write to one array at once.
  void add_to(const Panel& c, std::byte* values, bool has_all) override {
    for (const Side side : sides) {
      if (works(side)) kernels_[side]->add_to(c, values, has_all);
    }
  }

  std::size_t count_terms(const Panel& mask) override {
    Both<std::size_t> counts;
    on_each_side([&](Side side) { counts[side] = kernels_[side]->count_terms(mask); });
    return counts.cpu + counts.device;
  }

 private:
  static constexpr double references_per_term = 3;
  static constexpr double steps_per_product = 20;

  bool works(Side side) const { return side == Side::cpu ? share_ > 0 : share_ < 1; }

  // A device's product keeps a thread busy, since it waits for counts.
  template <class Job>
  void on_each_side(Job job) {
    if (!split_) return job(works(Side::cpu) ? Side::cpu : Side::device);
    std::future<void> on_device = std::async(std::launch::async, job, Side::device);
    job(Side::cpu);
    on_device.get();
  }

  double fixed_seconds(Side side) const {
    return side == Side::device ? steps_per_product * processors_.sharing().device.step : 0;
  }

  double seconds_per_term(Side side) const {
    const Sharing& sharing = processors_.sharing();
    return measured_[side].value_or(references_per_term *
                                    (side == Side::cpu ? sharing.cpu : sharing.device).reference);
  }

  // A first product also pays for pages and for the driver. A small one says little of a large one.
  void note(Side side, double seconds, const RowsMade& made) {
    if (!std::exchange(is_warm_[side], true) || seconds < 2 * fixed_seconds(side)) return;
    if (4 * static_cast<double>(made.terms) <
        terms_ * (side == Side::cpu ? share_ : 1 - share_) + 1)
      return;
    const double rate = (seconds - fixed_seconds(side)) / static_cast<double>(made.terms);
    measured_[side] = std::min(rate, measured_[side].value_or(rate));
  }

  double best_share() const {
    if (const auto forced = processors_.sharing().cpu_share) return *forced;
    const Seconds alone{terms_ * seconds_per_term(Side::cpu),
                        terms_ * seconds_per_term(Side::device) + fixed_seconds(Side::device)};
    const double share =
        alone.device / (alone.cpu + alone.device - fixed_seconds(Side::device) + 1e-12);
    const double joining =
        terms_ * static_cast<double>(bytes_ + 4) / processors_.sharing().cpu.bandwidth;
    const Side faster = faster_of(alone);
    if (share * alone.cpu + joining < 0.9 * alone[faster]) return share;
    return faster == Side::cpu ? 1 : 0;
  }

  void deal(double share) {
    unload();
    share_ = share;
    split_.reset();
    if (share > 0 && share < 1) {
      std::vector<LocalIndex> work(a_->rows().height());
      parallel_chunks(processors_.threads(), work.size(), 4096,
                      [&](std::size_t row, std::size_t end) {
                        for (; row < end; ++row)
                          work[row] = static_cast<LocalIndex>(
                              std::min(terms_of(*a_, static_cast<LocalIndex>(row), *b_), 0x1p31));
                      });
      split_.emplace(work, share);
      for (const Side side : sides) parts_[side] = split_->part_of(*a_, side, bytes_);
    }
    for (const Side side : sides) {
      if (works(side)) kernels_[side]->load(split_ ? parts_[side] : *a_, *b_);
    }
  }

  std::vector<Panel> joined(const Both<Adjacency>& made) const {
    const RowSplit& split = split_.value();
    const auto first = static_cast<LocalIndex>(wanted_.rows.offset);
    std::vector<LocalIndex> lengths(wanted_.rows.count);
    for (LocalIndex row = first; row < wanted_.rows.end(); ++row)
      lengths[row - first] =
          static_cast<LocalIndex>(made[split.side_of(row)].neighbors(row).size());
    std::vector<Panel> panels;
    for (const Extent rows : ranges_within(lengths, wanted_.panel_limit)) {
      Panel& panel = panels.emplace_back(
          Panel::with_room(first + rows.offset, width_,
                           std::span(lengths).subspan(rows.offset, rows.count), bytes_));
      parallel_chunks(processors_.threads(), rows.count, 256, [&](std::size_t i, std::size_t end) {
        for (; i < end; ++i) {
          const auto row = static_cast<LocalIndex>(panel.first_row + i);
          const Panel& from = made[split.side_of(row)].panel_of(row);
          copy_row(from, row - from.first_row, panel, i, bytes_);
        }
      });
    }
    return panels;
  }

  Processors& processors_;
  std::size_t bytes_;
  Both<Panel> parts_;  // Of A, if it is split.
  Both<std::unique_ptr<SpgemmKernels>> kernels_;
  const Panel* a_ = nullptr;
  const Panel* b_ = nullptr;
  LocalIndex width_ = 0;
  double terms_ = 0;
  double share_ = 0;
  std::optional<RowSplit> split_;
  RowsWanted wanted_;
  Both<bool> is_warm_;
  Both<std::optional<double>> measured_;  // Seconds for a term.
};

}  // namespace

std::unique_ptr<SpgemmKernels> make_spgemm_kernels(Processors& processors,
                                                   const SpgemmSetup& setup) {
  return std::make_unique<HybridSpgemmKernels>(processors, setup);
}

}  // namespace skerry::detail::hybrid
