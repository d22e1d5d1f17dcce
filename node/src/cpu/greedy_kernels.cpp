// Threads take short runs of turns in order. On a rank that is alone, an earlier neighbour that is
// still open is in another thread's hands, and worth waiting for. Otherwise the vertex is left for
// the next round.

#include <numeric>
#include <thread>

#include "cpu/cpu_device.hpp"
#include "cpu/relaxed.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

class CpuGreedyKernels final : public GreedyKernels {
 public:
  CpuGreedyKernels(const GreedySetup& setup, int threads)
      : setup_(setup), threads_(threads), lanes_(to_size(threads)) {
    LocalIndex most = 0;
    for (const DegreeClass& kind : setup.classes) {
      most = std::max(most, kind.degree);
      const LocalIndex length = colors_ ? edges_per_run / (kind.degree + 8) + 1 : turns_per_run;
      for (LocalIndex at = 0; at < kind.count; at += length) runs_.push_back(kind.first + at);
    }
    runs_.push_back(static_cast<LocalIndex>(order_.size()));
    for (Lane& lane : lanes_) lane.marks = Buffer<std::uint64_t>(colors_ ? most + 2 : 0);
    classes_by_size_.assign(setup.classes.begin(), setup.classes.end());
    std::ranges::sort(classes_by_size_, std::greater(), &DegreeClass::count);
  }

  void draw_turns(std::uint64_t salt) override {
    std::atomic<std::size_t> handed_out = 0;
    parallel_tasks(threads_, to_size(threads_for(order_.size(), threads_)), [&](std::size_t t) {
      for (std::size_t i = 0; (i = handed_out++) < classes_by_size_.size();)
        draw_turns(classes_by_size_[i], salt, lanes_[t]);
    });
    std::ranges::fill(resumes_, 0);
  }

  GreedyProgress choose(Extent turns) override {
    const auto run_at = [&](std::size_t turn) {
      return to_size(std::ranges::upper_bound(runs_, turn) - runs_.begin() - 1);
    };
    const std::size_t end_run = turns.count == 0 ? 0 : run_at(turns.end() - 1) + 1;
    std::atomic<std::size_t> handed_out = run_at(turns.offset);
    const std::size_t team = to_size(threads_for(16 * turns.count, threads_));
    parallel_tasks(threads_, team, [&](std::size_t t) {
      for (std::size_t run = 0; (run = handed_out++) < end_run;) {
        choose_in(std::max<std::size_t>(runs_[run], turns.offset),
                  std::min<std::size_t>(runs_[run + 1], turns.end()), lanes_[t]);
      }
    });
    return is_alone_ ? GreedyProgress{turns.end(), {}} : progress_in(turns);
  }

  void hear(std::span<const Choice> choices) override {
    for (const Choice& choice : choices) states_[choice.vertex] = choice.value;
  }

  void finish() override {
    LocalIndex* choices = setup_.choices.data();
    parallel_for(threads_, setup_.vertices.own, [&](std::size_t position) {
      choices[position] = states_[setup_.vertices.places[position]];
    });
  }

 private:
  static constexpr LocalIndex edges_per_run = 4096;
  static constexpr LocalIndex turns_per_run = 512;
  static constexpr LocalIndex reported = std::numeric_limits<LocalIndex>::max();

  struct Lot {
    std::uint64_t number;
    LocalIndex vertex;
  };

  struct alignas(128) Lane {
    std::vector<LocalIndex> starts;
    std::vector<Lot> drawn;
    std::vector<Lot> sorted;
    Buffer<std::uint64_t> marks;  // The last attempt that has met each colour.
    std::uint64_t attempts = 0;
    std::vector<LocalIndex> awaited;
  };

  // A counting sort by the guessed turn leaves an insertion sort next to nothing to do.
  void draw_turns(const DegreeClass& kind, std::uint64_t salt, Lane& lane) {
    lane.starts.assign(kind.count, 0);
    lane.drawn.resize(std::max<std::size_t>(kind.count, lane.drawn.size()));
    lane.sorted.resize(lane.drawn.size());
    const std::span<Lot> drawn(lane.drawn.data(), kind.count);
    const std::span<Lot> sorted(lane.sorted.data(), kind.count);
    for (std::size_t i = 0; i < kind.count; ++i) {
      const LocalIndex vertex = setup_.by_class[kind.first + i];
      drawn[i] = {mix(salt + to_size(setup_.vertices.indices[vertex])), vertex};
    }
    for (const Lot& lot : drawn) ++lane.starts[kind.guess_turn(lot.number)];
    std::exclusive_scan(lane.starts.begin(), lane.starts.end(), lane.starts.begin(), 0U);
    for (const Lot& lot : drawn) sorted[lane.starts[kind.guess_turn(lot.number)]++] = lot;
    for (std::size_t i = 1; i < sorted.size(); ++i) {
      for (std::size_t at = i; at > 0 && sorted[at].number < sorted[at - 1].number; --at)
        std::swap(sorted[at], sorted[at - 1]);
    }
    for (LocalIndex i = 0; i < kind.count; ++i) {
      order_[kind.first + i] = sorted[i].vertex;
      states_[sorted[i].vertex] = open + kind.first + i;
    }
  }

  void choose_in(std::size_t first, std::size_t end, Lane& lane) {
    constexpr std::size_t ahead = 6;
    for (; first < end; first += word_bits) {
      Word open_ones = 0;
      for (std::size_t i = 0; i < std::min<std::size_t>(word_bits, end - first); ++i) {
        const LocalIndex vertex = order_[first + i];
        open_ones |= Word{vertex < setup_.vertices.own && peek(states_[vertex]) >= open} << i;
      }
      std::array<LocalIndex, word_bits> turns;
      std::size_t count = 0;
      for_each_bit(open_ones, [&](LocalIndex bit) {
        turns[count++] = static_cast<LocalIndex>(first + bit);
        prefetch(neighbors_.bounds_of(order_[first + bit]));
      });
      for (std::size_t i = 0; i < count + ahead; ++i) {
        if (i < count) {
          const auto row = neighbors_.neighbors(order_[turns[i]]);
          for (std::size_t at = 0; at < std::min<std::size_t>(row.size() + 15, 64); at += 16)
            prefetch(row.data() + at);
        }
        if (i >= ahead) attempt(turns[i - ahead], lane);
      }
    }
  }

  static bool is_before(LocalIndex state, LocalIndex turn) { return state - open < turn; }

  // Returns the row's length, or where an earlier neighbour is open.
  template <class Meet>
  std::size_t scan(std::span<const LocalIndex> row, LocalIndex turn, Lane& lane, Meet meet) const {
    const LocalIndex* states = states_.data();
    lane.awaited.clear();
    for (std::size_t at = 0; at < row.size(); ++at) {
      const LocalIndex state = peek(states[row[at]]);
      if (!meet(state)) return row.size();
      if (is_before(state, turn)) [[unlikely]] {
        if (!is_alone_) return at;
        lane.awaited.push_back(row[at]);
      }
    }
    for (const LocalIndex other : lane.awaited) {
      for (int tries = 0; peek(states[other]) >= open; ++tries) {
        if (tries > 4096) std::this_thread::yield();
      }
      if (!meet(peek(states[other]))) break;
    }
    return row.size();
  }

  // Those that a vertex waits for tend to lie together, so it looks there before it starts over.
  bool is_still_held(std::span<const LocalIndex> row, LocalIndex turn) {
    LocalIndex& resume = resumes_[turn];
    for (std::size_t at = resume; at > 0 && at <= std::min<std::size_t>(row.size(), resume + 32);
         ++at) {
      if (!is_before(peek(states_[row[at - 1]]), turn)) continue;
      resume = static_cast<LocalIndex>(at);
      return true;
    }
    return false;
  }

  void attempt(LocalIndex turn, Lane& lane) {
    const LocalIndex vertex = order_[turn];
    const auto row = neighbors_.neighbors(vertex);
    if (peek(states_[vertex]) < open || (!is_alone_ && is_still_held(row, turn))) return;
    LocalIndex choice = 0;
    std::size_t end = 0;
    if (colors_) {
      std::uint64_t* marks = lane.marks.data();
      const std::uint64_t mark = ++lane.attempts;
      const auto beyond = static_cast<LocalIndex>(lane.marks.size() - 1);
      end = scan(row, turn, lane, [=](LocalIndex state) {
        marks[std::min(state, beyond)] = mark;
        return true;
      });
      while (marks[choice] == mark) ++choice;
    } else {
      end = scan(row, turn, lane, [&](LocalIndex state) { return (choice = state == 0) == 0; });
    }
    if (end < row.size()) {
      resumes_[turn] = static_cast<LocalIndex>(end + 1);
      return;
    }
    poke(states_[vertex], choice);
    if (colors_ || choice != 0) return;
    // A member chooses for its neighbours, whose rows are then never read.
    // All threads meet the same hubs, and a write would take those from the others' caches.
    for (const LocalIndex other : row) {
      if (peek(states_[other]) >= open) poke(states_[other], LocalIndex{1});
    }
  }

  GreedyProgress progress_in(Extent turns) {
    made_.clear();
    std::size_t first_open = turns.end();
    for (std::size_t turn = turns.offset; turn < turns.end(); ++turn) {
      const LocalIndex vertex = order_[turn];
      if (vertex >= setup_.vertices.own || resumes_[turn] == reported) continue;
      if (states_[vertex] >= open) {
        first_open = std::min(first_open, turn);
        continue;
      }
      resumes_[turn] = reported;
      made_.push_back({vertex, states_[vertex]});
    }
    return {first_open, made_};
  }

  GreedySetup setup_;
  const Adjacency& neighbors_ = setup_.neighbors;
  bool is_alone_ = setup_.vertices.is_alone;
  bool colors_ = setup_.rule == GreedyRule::color;
  int threads_;
  std::vector<Lane> lanes_;
  std::vector<LocalIndex> runs_;  // Their first turns.
  std::vector<DegreeClass> classes_by_size_;
  Buffer<LocalIndex> order_{setup_.by_class.size()};
  Buffer<LocalIndex> states_{setup_.vertices.all};
  // By turn: where in its row a vertex was held up, counted from 1.
  Buffer<LocalIndex> resumes_{is_alone_ ? 0 : order_.size()};
  std::vector<Choice> made_;
};

}  // namespace

std::unique_ptr<GreedyKernels> make_greedy_kernels(const GreedySetup& setup, Resources resources) {
  return std::make_unique<CpuGreedyKernels>(setup, resources.threads);
}

}  // namespace skerry::detail::cpu
