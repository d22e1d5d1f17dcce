// An iteration is a window of priorities. A rank that is alone has just one, so it goes by bands of
// degrees instead: the few hubs, which wait for each other, may suit another processor than the
// many leaves.

#include <bit>

#include "hybrid/dispatcher.hpp"
#include "hybrid/kernels.hpp"
#include "skerry/detail/greedy_kernels.hpp"

namespace skerry::detail::hybrid {
namespace {

GreedySetup with_shared_states(GreedySetup setup) {
  setup.shares_states = true;
  return setup;
}

class HybridGreedyKernels final : public GreedyKernels {
 public:
  HybridGreedyKernels(Processors& processors, const GreedySetup& setup)
      : processors_(processors), setup_(with_shared_states(setup)) {
    for (const DegreeClass& kind : setup.classes) {
      const int octave = static_cast<int>(std::bit_width(kind.degree));
      if (bands_.empty() || bands_.back().octave != octave)
        bands_.push_back({{kind.first, 0}, octave});
      bands_.back().priorities.count += kind.count;
      bands_.back().edges += static_cast<double>(kind.count) * kind.degree;
    }
  }

  void assign_priorities(std::uint64_t salt) override {
    Work whole = work_in({0, setup_.order.size()});
    whole.references += 8 * static_cast<double>(setup_.order.size());
    whole.steps += 3;
    dispatcher_.begin(seconds_for(whole));
    give_blank(dispatcher_.side(), setup_.order, setup_.states);
    active().assign_priorities(salt);
    std::ranges::fill(reported_, 0);
  }

  GreedyProgress choose(Extent priorities) override {
    if (!setup_.vertices.is_alone) {
      pick(priorities, [] {});
      return news_in(active().choose(priorities));
    }
    // Bands that stay on one side run together.
    std::size_t first = priorities.offset;
    for (const Band& band : bands_) {
      const Extent next = overlap(band.priorities, priorities);
      if (next.count > 0)
        pick(next, [&] { choose_all(std::exchange(first, next.offset), next.offset); });
    }
    choose_all(first, priorities.end());
    return {priorities.end(), {}};
  }

  void hear(std::span<const Choice> choices) override { active().hear(choices); }

  void finish() override {
    give_blank(dispatcher_.side(), setup_.choices);
    active().finish();
    dispatcher_.end();
  }

 private:
  struct Band {
    Extent priorities;
    int octave;
    double edges = 0;
  };

  static Extent overlap(Extent a, Extent b) {
    const std::size_t first = std::max(a.offset, b.offset);
    return {first, std::max(first, std::min(a.end(), b.end())) - first};
  }

  GreedyKernels& active() const { return *kernels_[dispatcher_.side()]; }

  Seconds seconds_for(const Work& work) const {
    return processors_.seconds_for(work, 4.0 * setup_.vertices.all);
  }

  Work work_in(Extent priorities) const {
    // Most vertices soon meet a member, and read no further.
    const double read = setup_.rule == GreedyRule::color ? 1 : 0.1;
    Work work{0, 0, setup_.vertices.is_alone ? 0.0 : 2.0};
    for (const Band& band : bands_) {
      const auto count = static_cast<double>(overlap(band.priorities, priorities).count);
      if (count == 0) continue;
      work.references +=
          count * (2 + read * band.edges / static_cast<double>(band.priorities.count));
      work.steps += 0.5;
    }
    return work;
  }

  template <class Conclude>
  void pick(Extent priorities, Conclude conclude) {
    const Extent left{priorities.offset, setup_.order.size() - priorities.offset};
    const double price = processors_.seconds_to_hand_over(
        4 * static_cast<double>(setup_.states.size() + left.count));
    dispatcher_.pick(seconds_for(work_in(priorities)), price, conclude, [&](Side to) {
      give(to, setup_.states);
      give_part(to, setup_.order, left);
      kernels_[to]->resume(priorities.offset);
    });
  }

  // A side that resumes reports some choices again, which the ranks would take for progress.
  GreedyProgress news_in(const GreedyProgress& progress) {
    news_.clear();
    for (const Choice& choice : progress.made) {
      if (test_bit(reported_.data(), choice.vertex)) continue;
      set_bit(reported_.data(), choice.vertex);
      news_.push_back(choice);
    }
    return {progress.first_open, news_};
  }

  // A device needs several goes where the rows lie in several panels.
  void choose_all(std::size_t first, std::size_t end) {
    while (first < end) first = active().choose({first, end - first}).first_open;
  }

  Processors& processors_;
  GreedySetup setup_;
  Both<std::unique_ptr<GreedyKernels>> kernels_{processors_.cpu().greedy_kernels(setup_),
                                                processors_.device().greedy_kernels(setup_)};
  Dispatcher dispatcher_{processors_, setup_.vertices.is_alone};
  std::vector<Band> bands_;
  Buffer<Word> reported_{setup_.vertices.is_alone ? 0 : words_for(setup_.vertices.own)};
  std::vector<Choice> news_;
};

}  // namespace

std::unique_ptr<GreedyKernels> make_greedy_kernels(Processors& processors,
                                                   const GreedySetup& setup) {
  return std::make_unique<HybridGreedyKernels>(processors, setup);
}

}  // namespace skerry::detail::hybrid
