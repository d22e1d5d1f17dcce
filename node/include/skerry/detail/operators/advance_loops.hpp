#pragma once

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/operators/map_loops.hpp"

// The CPU's loops of an AdvanceCall.
namespace skerry::detail {

/// The condition that every vertex meets.
struct Always {
  template <bool MayWrite>
  auto bind() const {
    return [](LocalIndex, NotGiven) { return true; };
  }
};

template <Reduction How, class T, class Weight, class Term, class Condition>
class AdvanceLoops {
 public:
  AdvanceLoops(const Term& term, const Condition& condition, const AdvanceCall& call,
               const AdvanceTask& task)
      : term_(term.template bind<false>()),
        condition_(condition.template bind<false>()),
        call_(call),
        task_(task) {}

  void run() {
    if (task_.kind == AdvanceTask::Kind::push) push();
    if (task_.kind == AdvanceTask::Kind::pull) pull();
    if (task_.kind == AdvanceTask::Kind::accept) accept();
    changed_.flush();
    changed_ghosts_.flush();
  }

 private:
  static constexpr std::size_t ahead = 8;

  [[gnu::always_inline]] LocalIndex row_of(LocalIndex vertex) const { return vertex >> lane_bits_; }
  [[gnu::always_inline]] LocalIndex in_lane_of(LocalIndex vertex, LocalIndex row) const {
    return row << lane_bits_ | (vertex & ((LocalIndex{1} << lane_bits_) - 1));
  }

  // Only an owner knows whether its vertex meets the condition.
  [[gnu::always_inline]] bool is_open(LocalIndex vertex) {
    if (How == Reduction::first && peek(values_[vertex]) != blank_) return false;
    return vertex >= own_ || condition_(vertex, NotGiven{});
  }

  // Returns whether the vertex has taken the offer, as it does each of a sum.
  [[gnu::always_inline]] bool combine(T& value, T offer, bool is_shared) const {
    if (How == Reduction::sum) {
      is_shared ? add_to(value, offer) : value += offer;
      return true;
    }
    for (T old = peek(value);;) {
      const T next = How == Reduction::first ? offer : reduced(How, old, offer);
      if (How == Reduction::first ? old != blank_ : next == old) return How == Reduction::log_sum;
      if (!is_shared) value = next;
      if (!is_shared ||
          std::atomic_ref(value).compare_exchange_weak(old, next, std::memory_order_relaxed))
        return true;
    }
  }

  [[gnu::always_inline]] void list(LocalIndex vertex) {
    (vertex < own_ ? changed_ : changed_ghosts_).add_if(true, vertex);
  }

  [[gnu::always_inline]] void offer(LocalIndex vertex, T value) {
    if (!combine(values_[vertex], value, is_shared_)) return;
    if (How != Reduction::first) {
      if (is_shared_ ? !claim_bit(listed_, vertex) : test_bit(listed_, vertex)) return;
      if (!is_shared_) set_bit(listed_, vertex);
    }
    list(vertex);
  }

  void push() {
    const Adjacency& edges = *call_.outgoing;
    const std::span frontier(call_.frontier->items.data() + task_.items.offset, task_.items.count);
    for (std::size_t i = 0; i < frontier.size(); ++i) {
      if (i + 2 * ahead < frontier.size())
        prefetch(edges.bounds_of(row_of(frontier[i + 2 * ahead])));
      if (i + ahead < frontier.size())
        prefetch(edges.neighbors(row_of(frontier[i + ahead])).data());
      const LocalIndex from = frontier[i];
      const Panel& panel = edges.panel_of(row_of(from));
      LocalIndex at = edges.bounds_of(row_of(from))[0];
      LocalIndex end = edges.bounds_of(row_of(from))[1];
      if (task_.slices > 1) {
        const LocalIndex length = end - at;
        end = at + share_start(length, task_.slice + 1, task_.slices);
        at += share_start(length, task_.slice, task_.slices);
      }
      with_weights<Weight>(panel.values, [&](auto weight_at) {
        for (const LocalIndex* neighbors = panel.columns; at < end; ++at) {
          const LocalIndex to = in_lane_of(from, neighbors[at]);
          if (!is_open(to)) continue;
          const auto value = static_cast<T>(term_(from, to, weight_at(at), NotGiven{}));
          if (value != blank_) offer(to, value);
        }
      });
    }
  }

  // The open rows of a block are listed first, so that each can be asked for ahead of its time.
  void pull() {
    constexpr std::size_t block = 512;
    const Adjacency& edges = *call_.incoming;
    std::array<LocalIndex, block> open;
    for (std::size_t first = task_.items.offset; first < task_.items.end(); first += block) {
      const std::size_t end = std::min(first + block, task_.items.end());
      std::size_t count = 0;
      for (auto vertex = static_cast<LocalIndex>(first); vertex < end; ++vertex) {
        const LocalIndex* bounds = edges.bounds_of(row_of(vertex));
        open[count] = vertex;
        count += bounds[0] != bounds[1] && is_open(vertex);
      }
      for (std::size_t i = 0; i < count + 2 * ahead; ++i) {
        if (i < count) prefetch(edges.neighbors(row_of(open[i])).data());
        if (i >= 2 * ahead) pull_row(edges, open[i - 2 * ahead]);
      }
    }
  }

  [[gnu::always_inline]] void pull_row(const Adjacency& edges, LocalIndex to) {
    const Panel& panel = edges.panel_of(row_of(to));
    const LocalIndex* bounds = edges.bounds_of(row_of(to));
    const Word* members = task_.members;
    T all = blank_;
    bool has_offer = false;
    with_weights<Weight>(panel.values, [&](auto weight_at) {
      for (LocalIndex at = bounds[0], end = bounds[1]; at < end; ++at) {
        const LocalIndex from = in_lane_of(to, panel.columns[at]);
        if (members != nullptr && !test_bit(members, from)) continue;
        const auto value = static_cast<T>(term_(from, to, weight_at(at), NotGiven{}));
        has_offer |= value != blank_;
        all = How == Reduction::first ? value : reduced(How, all, value);
        if (How == Reduction::first && has_offer) break;
      }
    });
    if (has_offer && combine(values_[to], all, false)) list(to);
  }

  void accept() {
    const LocalIndex* vertices = task_.arrivals->vertices.items.data();
    const T* values = as<T>(task_.arrivals->values.values.data());
    for (std::size_t i = task_.items.offset; i < task_.items.end(); ++i) {
      if (is_open(vertices[i])) offer(vertices[i], values[i]);
    }
  }

  decltype(std::declval<Term>().template bind<false>()) term_;
  decltype(std::declval<Condition>().template bind<false>()) condition_;
  const AdvanceCall& call_;
  const AdvanceTask& task_;
  T* values_ = as<T>(call_.into->values.data());
  T blank_ = from_raw<T>(call_.blank);
  LocalIndex own_ = task_.own;
  std::uint16_t lane_bits_ = static_cast<std::uint16_t>(call_.lane_bits);
  bool is_shared_ = task_.is_shared;
  Word* listed_ = task_.changed;
  ListWriter changed_{call_.changed};
  ListWriter changed_ghosts_{call_.changed_ghosts};
};

/// For a call that has no array to go into.
template <class Weight, class Step, class Condition>
void visit_incoming(const Step& step, const Condition& condition, const AdvanceCall& call,
                    const AdvanceTask& task) {
  auto body = step.template bind<true>();
  auto is_wanted = condition.template bind<true>();
  const Adjacency& edges = *call.incoming;
  const std::size_t end = task.items.end();
  for (auto to = static_cast<LocalIndex>(task.items.offset); to < end; ++to) {
    if (!is_wanted(to, NotGiven{})) continue;
    const Panel& panel = edges.panel_of(to);
    const LocalIndex* bounds = edges.bounds_of(to);
    with_weights<Weight>(panel.values, [&](auto weight_at) {
      for (LocalIndex at = bounds[0]; at < bounds[1]; ++at)
        body(panel.columns[at], to, weight_at(at), NotGiven{});
    });
  }
}

}  // namespace skerry::detail
