// A search goes to and fro with the vertices that wait. Where memory is not unified, the CPU gets
// all distances and no parents. The parents that it then sets show what the device must hear of.

#include <cmath>

#include "hybrid/dispatcher.hpp"
#include "hybrid/kernels.hpp"
#include "hybrid/sparse_copy.hpp"
#include "skerry/detail/analytics_kernels.hpp"

namespace skerry::detail::hybrid {
namespace {

class HybridPathKernels final : public PathKernels {
 public:
  HybridPathKernels(Processors& processors, const PathSetup& setup)
      : processors_(processors), setup_(setup) {
    if (!processors.is_unified()) sparse_copy_.emplace(processors.device(), all_);
  }

  void clear() override {
    // The fewer edges a vertex has, the deeper the search is likely to be.
    const auto edges = static_cast<double>(setup_.outgoing.edges());
    const double rounds = edges > 8 * vertices_ ? 60 : std::sqrt(vertices_);
    dispatcher_.begin(seconds_for({4 * vertices_ + 2 * edges, 0, rounds * steps_per_round}));
    give_blank(dispatcher_.side(), state_.distances, state_.parents);
    active().clear();
    device_has_run_ = !is_on_cpu();
    if (is_on_cpu()) forget_parents();
  }

  void relax(double nearest) override {
    const bool crosses = nearest >= state_.cutoff.distance();
    const ActiveSet set = crosses ? ActiveSet{vertices_, vertices_} : active().active_set();
    const Seconds seconds = seconds_for({4 * set.vertices + 2 * set.edges, 0, steps_per_round});
    dispatcher_.pick(seconds, price(set.vertices), [&](Side to) { hand_over(to); });
    if (is_on_cpu()) found_by_cpu_ += set.vertices;
    active().relax(nearest);
  }

  void finish() override {
    Seconds seconds = seconds_for({2 * vertices_, 20 * vertices_, 0.5});
    if (sparse_copy_ && device_has_run_) seconds.cpu += seconds_to_carry(vertices_);
    dispatcher_.pick_last(seconds, price(0), [&](Side to) { hand_over(to); });
    if (is_on_cpu() && sparse_copy_ && device_has_run_) {
      choose([&](std::size_t vertex) { return !has_parent(vertex) && is_reached(vertex); });
      sparse_copy_->carry(Side::cpu, state_.parents);
    }
    give_blank(dispatcher_.side(), setup_.distances, setup_.parents);
    const Frozen labels(setup_.labels);
    active().finish();
    dispatcher_.end();
  }

  void offer(std::span<const Way> ways) override { active().offer(ways); }
  double nearest() override { return active().nearest(); }
  std::span<const Way> relaxed() override { return active().relaxed(); }

 private:
  static constexpr double steps_per_round = 3.5;
  static constexpr LocalIndex no_parent = std::numeric_limits<LocalIndex>::max();

  PathKernels& active() const { return *kernels_[dispatcher_.side()]; }
  bool is_on_cpu() const { return dispatcher_.side() == Side::cpu; }

  Seconds seconds_for(const Work& work) const {
    return processors_.seconds_for(work, static_cast<double>(state_.distances.size()));
  }

  double seconds_to_carry(double items) const {
    return processors_.seconds_to_hand_over(64 * std::min(items, vertices_));
  }

  double price(double waiting) const {
    constexpr double seconds_per_way = 20e-9;
    const auto bytes = static_cast<double>(state_.distances.size());
    const double scan = sparse_copy_ ? seconds_for({0, 4 * vertices_}).cpu : 0;
    return waiting * seconds_per_way + scan +
           (is_on_cpu() ? seconds_to_carry(found_by_cpu_)
                        : processors_.seconds_to_hand_over(bytes));
  }

  void hand_over(Side to) {
    const std::span<const Way> waiting = kernels_[opposite(to)]->surrender();
    if (sparse_copy_ && to == Side::device) {
      choose([&](std::size_t vertex) { return has_parent(vertex); });
      give_blank(to, state_.distances);
      if (!device_has_run_) kernels_.device->clear();
      sparse_copy_->carry(to, state_.distances, bytes_of(setup_.type));
      sparse_copy_->carry(to, state_.parents);
    }
    give(to, state_.distances);
    give_blank(to, state_.parents);
    if (to == Side::cpu) forget_parents();
    device_has_run_ = true;
    kernels_[to]->resume(waiting);
  }

  void forget_parents() {
    found_by_cpu_ = 0;
    if (!sparse_copy_) return;
    LocalIndex* parents = state_.parents.data();
    parallel_for(processors_.threads(), all_, [=](std::size_t i) { parents[i] = no_parent; });
  }

  bool has_parent(std::size_t vertex) const { return state_.parents.data()[vertex] != no_parent; }

  bool is_reached(std::size_t vertex) const {
    const std::byte* distances = state_.distances.data();
    return setup_.type == Type::f32 ? as<float>(distances)[vertex] < highest<float>
                                    : as<double>(distances)[vertex] < highest<double>;
  }

  template <class Holds>
  void choose(Holds holds) {
    sparse_copy_.value().choose(processors_.threads(), [&](std::size_t word) {
      const std::size_t first = word * word_bits;
      Word bits = 0;
      for (std::size_t bit = 0; bit < std::min<std::size_t>(word_bits, all_ - first); ++bit)
        bits |= Word{holds(first + bit)} << bit;
      return bits;
    });
  }

  Processors& processors_;
  PathSetup setup_;
  PathState& state_ = setup_.state;
  std::size_t all_ = setup_.vertices.all;
  double vertices_ = static_cast<double>(all_);
  Both<std::unique_ptr<PathKernels>> kernels_{processors_.cpu().path_kernels(setup_),
                                              processors_.device().path_kernels(setup_)};
  Dispatcher dispatcher_{processors_, setup_.vertices.is_alone};
  std::optional<SparseCopy> sparse_copy_;
  bool device_has_run_ = false;  // In this search.
  double found_by_cpu_ = 0;      // About so many, in its present turn.
};

}  // namespace

std::unique_ptr<PathKernels> make_path_kernels(Processors& processors, const PathSetup& setup) {
  return std::make_unique<HybridPathKernels>(processors, setup);
}

}  // namespace skerry::detail::hybrid
