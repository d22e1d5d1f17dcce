// Threads take short runs of priorities in order. On a rank that is alone, an earlier neighbour
// that is still open is in another thread's hands, and worth waiting for. Otherwise the vertex goes
// on a list for later rounds.

#include <thread>

#include "cpu/cpu_device.hpp"
#include "cpu/greedy_states.hpp"
#include "cpu/random_order.hpp"
#include "cpu/waiting_list.hpp"
#include "skerry/detail/greedy_kernels.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

template <bool is_brief>
class CpuGreedyKernels final : public GreedyKernels {
 public:
  CpuGreedyKernels(const GreedySetup& setup, int threads)
      : setup_(setup), threads_(threads), lanes_(to_size(threads)) {
    LocalIndex most = 0;
    for (const DegreeClass& kind : setup.classes) {
      most = std::max(most, kind.degree);
      const LocalIndex length =
          colors_ ? edges_per_run / (kind.degree + 8) + 1 : priorities_per_run;
      for (LocalIndex at = 0; at < kind.count; at += length) runs_.push_back(kind.first + at);
    }
    runs_.push_back(static_cast<LocalIndex>(order_.size()));
    for (Lane& lane : lanes_) lane.marks = Buffer<std::uint64_t>(colors_ ? most + 2 : 0);
    classes_by_size_.assign(setup.classes.begin(), setup.classes.end());
    std::ranges::sort(classes_by_size_, std::greater(), &DegreeClass::count);
  }

  void assign_priorities(std::uint64_t salt) override {
    const std::size_t team = to_size(threads_for(order_.size(), threads_));
    parallel_lanes(threads_, team, classes_by_size_.size(), [&](std::size_t t, std::size_t i) {
      assign_priorities(classes_by_size_[i], salt, lanes_[t]);
    });
    std::ranges::fill(briefs_, 0);
    resume(0);
  }

  void resume(std::size_t first_open) override {
    begun_ = first_open;
    for (Lane& lane : lanes_) lane.waiting = {};
  }

  GreedyProgress choose(Extent priorities) override {
    for (Lane& lane : lanes_) {
      release_waiting(lane);
      if (begun_ < priorities.end()) lane.waiting.close_gaps();
    }
    while (begun_ < priorities.end()) {
      const std::size_t first = begun_;
      begun_ = is_brief ? bring_near(priorities.end()) : priorities.end();
      choose_in_parallel(first, begun_);
    }
    return progress();
  }

  void hear(std::span<const Choice> choices) override {
    for (const Choice& choice : choices) states_.set(choice.vertex, choice.value);
  }

  void finish() override {
    LocalIndex* choices = setup_.choices.data();
    const LocalIndex* places = setup_.vertices.places.data();
    parallel_for(threads_, setup_.vertices.own, [=, states = states_](std::size_t position) {
      const LocalIndex state = states[places[position]];
      // One without neighbours has had no priority. Those lie at random, so a branch would be
      // costly.
      choices[position] = state & (LocalIndex{state == States::later} - 1);
    });
  }

 private:
  using States = GreedyStates<is_brief>;

  static constexpr LocalIndex edges_per_run = 4096;
  static constexpr LocalIndex priorities_per_run = 512;
  static constexpr LocalIndex member = 0;
  static constexpr LocalIndex excluded = 1;

  struct alignas(128) Lane {
    RandomOrder random_order;
    Buffer<std::uint64_t> marks;  // The last attempt that has met each colour.
    std::uint64_t attempts = 0;
    std::vector<LocalIndex> awaited;
    std::vector<LocalIndex> options;
    WaitingList waiting;
    std::vector<Choice> made;
  };

  void assign_priorities(const DegreeClass& kind, std::uint64_t salt, Lane& lane) {
    const std::span<const RandomOrder::Key> sorted = lane.random_order.draw(setup_, kind, salt);
    for (LocalIndex i = 0; i < kind.count; ++i) {
      order_[kind.first + i] = sorted[i].vertex;
      if (!is_brief) states_.set(sorted[i].vertex, open + kind.first + i);
    }
  }

  std::size_t run_at(std::size_t priority) const {
    return to_size(std::ranges::upper_bound(runs_, priority) - runs_.begin() - 1);
  }

  // Tells the next few their priorities, which take longer to read than a brief. Returns their end.
  std::size_t bring_near(std::size_t limit) {
    const std::size_t end_run = std::min(run_at(begun_) + 1 + runs_.size() / 64, runs_.size() - 1);
    const std::size_t end = std::min<std::size_t>(runs_[end_run], limit);
    const States states = states_;
    for (auto priority = static_cast<LocalIndex>(begun_); priority < end; ++priority) {
      if (states.is_open(order_[priority])) states.set(order_[priority], open + priority);
    }
    return end;
  }

  void choose_in_parallel(std::size_t first, std::size_t end) {
    const std::size_t first_run = run_at(first);
    const std::size_t count = run_at(end - 1) + 1 - first_run;
    parallel_lanes(threads_, std::min(lanes_.size(), count), count,
                   [&](std::size_t t, std::size_t i) {
                     choose_in(std::max<std::size_t>(runs_[first_run + i], first),
                               std::min<std::size_t>(runs_[first_run + i + 1], end), lanes_[t]);
                   });
  }

  // The own vertices of a word of priorities that must still choose. Members have chosen for the
  // others.
  Word open_ones_in(Extent priorities, Lane& lane) const {
    const LocalIndex* vertices = &order_[priorities.offset];
    const auto those_that = [&](auto holds) {
      Word bits = 0;
      for (std::size_t i = 0; i < priorities.count; ++i) bits |= Word{holds(vertices[i])} << i;
      return bits;
    };
    const Word open_ones =
        those_that([states = states_](LocalIndex v) { return states.is_open(v); });
    if (is_alone_) return open_ones;
    const Word own_ones = those_that([own = setup_.vertices.own](LocalIndex v) { return v < own; });
    for_each_bit(own_ones & ~open_ones, [&](LocalIndex bit) {
      lane.made.push_back({vertices[bit], states_[vertices[bit]]});
    });
    return own_ones & open_ones;
  }

  void choose_in(std::size_t first, std::size_t end, Lane& lane) {
    constexpr std::size_t ahead = 6;
    for (; first < end; first += word_bits) {
      const Word open_ones =
          open_ones_in({first, std::min<std::size_t>(word_bits, end - first)}, lane);
      std::array<LocalIndex, word_bits> priorities;
      std::size_t count = 0;
      for_each_bit(open_ones, [&](LocalIndex bit) {
        priorities[count++] = static_cast<LocalIndex>(first + bit);
        prefetch(neighbors_.bounds_of(order_[first + bit]));
      });
      for (std::size_t i = 0; i < count + ahead; ++i) {
        if (i < count) {
          const auto row = neighbors_.neighbors(order_[priorities[i]]);
          for (std::size_t at = 0; at < std::min<std::size_t>(row.size() + 15, 64); at += 16)
            prefetch(row.data() + at);
        }
        if (i >= ahead) attempt(priorities[i - ahead], lane);
      }
    }
  }

  static bool is_before(LocalIndex state, LocalIndex priority) { return state - open < priority; }

  // Meets the neighbours' states until `meet` has seen enough. Returns whether the vertex can
  // choose, and otherwise leaves those in the lane that it must wait for.
  template <bool backwards, class Meet>
  bool scan(std::span<const LocalIndex> row, LocalIndex priority, Lane& lane, Meet meet) const {
    const States states = states_;
    lane.awaited.clear();
    for (std::size_t at = 0; at < row.size(); ++at) {
      // Under degree order a row ends with the vertices that are likely to be members.
      const LocalIndex other = row[backwards ? row.size() - 1 - at : at];
      const LocalIndex state = states[other];
      if (!meet(state)) return true;
      if (is_before(state, priority)) [[unlikely]]
        lane.awaited.push_back(other);
    }
    if (!is_alone_) return lane.awaited.empty();
    for (const LocalIndex other : lane.awaited) {
      for (int tries = 0; states.is_open(other); ++tries) {
        if (tries > 4096) std::this_thread::yield();
      }
      if (!meet(states[other])) break;
    }
    return true;
  }

  // Starts an attempt. Returns a `meet` that marks the colours as taken.
  static auto marker(Lane& lane) {
    return [marks = lane.marks.data(), mark = ++lane.attempts,
            beyond = static_cast<LocalIndex>(lane.marks.size() - 1)](LocalIndex state) {
      marks[std::min(state, beyond)] = mark;
      return true;
    };
  }

  static bool is_free(LocalIndex color, const Lane& lane) {
    return lane.marks[color] != lane.attempts;
  }

  void attempt(LocalIndex priority, Lane& lane) {
    const LocalIndex vertex = order_[priority];
    if (!states_.is_open(vertex)) return settle(vertex, excluded, lane);
    const auto row = neighbors_.neighbors(vertex);
    LocalIndex choice = 0;
    const auto find_member = [&](LocalIndex state) { return (choice = state == member) == 0; };
    if (colors_ ? scan<false>(row, priority, lane, marker(lane))
                : scan<true>(row, priority, lane, find_member)) {
      while (colors_ && !is_free(choice, lane)) ++choice;
      return settle(vertex, choice, lane);
    }
    // Each awaited neighbour takes at most one of the colours that are free now.
    lane.options.clear();
    for (; colors_ && lane.options.size() <= lane.awaited.size(); ++choice) {
      if (is_free(choice, lane)) lane.options.push_back(choice);
    }
    lane.waiting.add(priority, lane.awaited, lane.options);
  }

  void release_waiting(Lane& lane) {
    const auto choose = [&](LocalIndex priority, auto awaited, auto options) {
      if (!colors_) {
        const auto is_member = [&](LocalIndex other) { return states_[other] == member; };
        return settle(order_[priority], std::ranges::any_of(awaited, is_member), lane);
      }
      const auto mark = marker(lane);
      for (const LocalIndex other : awaited) mark(states_[other]);
      const auto is_left = [&](LocalIndex color) { return is_free(color, lane); };
      settle(order_[priority], *std::ranges::find_if(options, is_left), lane);
    };
    lane.waiting.release(states_, choose);
  }

  void settle(LocalIndex vertex, LocalIndex choice, Lane& lane) {
    states_.set(vertex, choice);
    if (!is_alone_) lane.made.push_back({vertex, choice});
    if (colors_ || choice != member) return;
    // A member chooses for its neighbours, whose rows are then never read.
    // All threads meet the same hubs, and a write would take those from the others' caches.
    const States states = states_;
    for (const LocalIndex other : neighbors_.neighbors(vertex)) {
      if (states.is_open(other)) states.set(other, excluded);
    }
  }

  GreedyProgress progress() {
    made_.clear();
    std::size_t first_open = begun_;
    for (Lane& lane : lanes_) {
      first_open = std::min(first_open, lane.waiting.first_priority_or(begun_));
      made_.insert(made_.end(), lane.made.begin(), lane.made.end());
      lane.made.clear();
    }
    return {first_open, made_};
  }

  GreedySetup setup_;
  const Adjacency& neighbors_ = setup_.neighbors;
  bool is_alone_ = setup_.vertices.is_alone;
  bool colors_ = setup_.rule == GreedyRule::color;
  int threads_;
  std::vector<Lane> lanes_;
  std::vector<LocalIndex> runs_;  // Their first priorities.
  std::vector<DegreeClass> classes_by_size_;
  std::span<LocalIndex> order_{setup_.order.data(), setup_.order.size()};
  Buffer<std::uint8_t> briefs_{is_brief ? setup_.vertices.all : 0};
  States states_{briefs_.data(), setup_.states.data()};
  std::size_t begun_ = 0;  // The priorities that have had their first attempt.
  std::vector<Choice> made_;
};

}  // namespace

std::unique_ptr<GreedyKernels> make_greedy_kernels(const GreedySetup& setup, Resources resources) {
  if (resources.threads == 1 && !setup.shares_states)
    return std::make_unique<CpuGreedyKernels<true>>(setup, 1);
  return std::make_unique<CpuGreedyKernels<false>>(setup, resources.threads);
}

}  // namespace skerry::detail::cpu
