// A search goes to and fro with the vertices that wait. Where memory is not unified, the CPU gets
// all distances and no parents. The parents that it then sets show what the device must hear of.

#include "hybrid/relax_kernels.hpp"

#include <cmath>

#include "hybrid/loans.hpp"
#include "hybrid/sparse_copy.hpp"
#include "skerry/detail/thin_steps.hpp"

namespace skerry::detail::hybrid {
namespace {

class HybridRelaxKernels final : public RelaxKernels {
 public:
  HybridRelaxKernels(Processors& processors, Both<std::unique_ptr<RelaxKernels>> kernels,
                     const RelaxSetup& setup, Dispatcher& operators)
      : processors_(processors),
        setup_(setup),
        kernels_(std::move(kernels)),
        operators_(operators) {
    if (!processors.is_unified()) sparse_copy_.emplace(processors.device(), all_);
  }

  void clear() override {
    // The fewer edges a vertex has, the deeper the search is likely to be.
    const auto edges = static_cast<double>(setup_.outgoing.edges());
    const double steps =
        edges > 8 * vertices_
            ? 60 * steps_per_round
            : std::sqrt(vertices_) * (has_team_ ? steps_per_thin_round : steps_per_round);
    dispatcher_.begin(seconds_for({4 * vertices_ + 2 * edges, 0, steps}));
    give_blank(dispatcher_.side(), distances_, parents_);
    active().clear();
    rounds_ = 1;
    device_has_run_ = !is_on_cpu();
    if (is_on_cpu()) forget_parents();
  }

  int relax(double nearest, int most_rounds) override {
    // The device may have read them since the last round.
    if (is_on_cpu()) give(Side::cpu, distances_, parents_);
    const bool crosses = nearest >= setup_.cutoff.distance();
    const ActiveSet set = crosses ? ActiveSet{vertices_, vertices_} : active().active_set();
    const bool is_thin =
        is_on_cpu() ? !setup_.cutoff.reach() && has_team_ : active().runs_thin_rounds();
    const double steps = is_thin ? steps_per_thin_round : steps_per_round;
    const Seconds seconds =
        seconds_for({rounds_ * (4 * set.vertices + 2 * set.edges), 0, rounds_ * steps});
    dispatcher_.pick(seconds, price(set.vertices), [&](Side to) { hand_over(to); });
    if (is_on_cpu()) found_by_cpu_ += set.vertices;
    // The device must come back in time for the CPU to take over. Each time it stays, it goes twice
    // as far.
    most_rounds = processors_.sharing().turn_length ? 1 : std::min(most_rounds, 2 * rounds_ + 6);
    Loans loans;
    loans.add(setup_.term);
    loans.lend(dispatcher_.side(), [&] { rounds_ = active().relax(nearest, most_rounds); });
    return rounds_;
  }

  void finish() override {
    if (is_on_cpu()) give(Side::cpu, distances_, parents_);
    Seconds seconds = seconds_for({2 * vertices_, 20 * vertices_, 0.5});
    if (sparse_copy_ && device_has_run_) seconds.cpu += seconds_to_carry(vertices_);
    dispatcher_.pick_last(seconds, price(0), [&](Side to) { hand_over(to); });
    if (is_on_cpu() && sparse_copy_ && device_has_run_) {
      choose([&](std::size_t vertex) { return !has_parent(vertex) && is_reached(vertex); });
      sparse_copy_->carry(Side::cpu, parents_, sizeof(LocalIndex));
    }
    active().finish();
    dispatcher_.end();
    operators_.move_to(dispatcher_.side());
  }

  void offer(std::span<const Request> requests) override { active().offer(requests); }
  double nearest() override { return active().nearest(); }
  ActiveSet active_set() override { return active().active_set(); }
  std::span<const Request> relaxed() override { return active().relaxed(); }

 private:
  static constexpr double steps_per_round = 3.5;
  static constexpr double steps_per_thin_round = 0.5;
  static constexpr LocalIndex no_parent = std::numeric_limits<LocalIndex>::max();

  RelaxKernels& active() const { return *kernels_[dispatcher_.side()]; }
  bool is_on_cpu() const { return dispatcher_.side() == Side::cpu; }

  Seconds seconds_for(const Work& work) const {
    return processors_.seconds_for(work, static_cast<double>(distances_.size()));
  }

  double seconds_to_carry(double items) const {
    return processors_.seconds_to_hand_over(64 * std::min(items, vertices_));
  }

  double price(double waiting) const {
    constexpr double seconds_per_request = 20e-9;
    const auto bytes = static_cast<double>(distances_.size());
    const double scan = sparse_copy_ ? seconds_for({0, 4 * vertices_}).cpu : 0;
    return waiting * seconds_per_request + scan +
           (is_on_cpu() ? seconds_to_carry(found_by_cpu_)
                        : processors_.seconds_to_hand_over(bytes));
  }

  void hand_over(Side to) {
    const std::span<const Request> waiting = kernels_[opposite(to)]->surrender();
    if (sparse_copy_ && to == Side::device) {
      choose([&](std::size_t vertex) { return has_parent(vertex); });
      give_blank(to, distances_);
      if (!device_has_run_) kernels_.device->clear();
      sparse_copy_->carry(to, distances_, bytes_of(setup_.distances.type));
      sparse_copy_->carry(to, parents_, sizeof(LocalIndex));
    }
    give(to, distances_);
    give_blank(to, parents_);
    if (to == Side::cpu) forget_parents();
    device_has_run_ = true;
    kernels_[to]->resume(waiting);
  }

  void forget_parents() {
    found_by_cpu_ = 0;
    if (!sparse_copy_) return;
    LocalIndex* parents = as<LocalIndex>(parents_.data());
    parallel_for(processors_.threads(), all_, [=](std::size_t i) { parents[i] = no_parent; });
  }

  bool has_parent(std::size_t vertex) const {
    return as<LocalIndex>(parents_.data())[vertex] != no_parent;
  }

  bool is_reached(std::size_t vertex) const {
    const std::byte* distances = distances_.data();
    return setup_.distances.type == StepType::f32 ? as<float>(distances)[vertex] < highest<float>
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
  RelaxSetup setup_;
  Array<std::byte>& distances_ = setup_.distances.values;
  Array<std::byte>& parents_ = setup_.parents.values;
  std::size_t all_ = setup_.vertices.all;
  double vertices_ = static_cast<double>(all_);
  Both<std::unique_ptr<RelaxKernels>> kernels_;
  Dispatcher& operators_;
  Dispatcher dispatcher_{processors_, setup_.vertices.is_alone};
  std::optional<SparseCopy> sparse_copy_;
  bool has_team_ = setup_.vertices.is_alone && team_groups(processors_.device().info()) > 1;
  int rounds_ = 1;               // Of the last call.
  bool device_has_run_ = false;  // In this search.
  double found_by_cpu_ = 0;      // About so many, in its present turn.
};

}  // namespace

std::unique_ptr<RelaxKernels> make_relax_kernels(Processors& processors,
                                                 Both<std::unique_ptr<RelaxKernels>> kernels,
                                                 const RelaxSetup& setup, Dispatcher& operators) {
  return std::make_unique<HybridRelaxKernels>(processors, std::move(kernels), setup, operators);
}

}  // namespace skerry::detail::hybrid
