#pragma once

#include "skerry/detail/operators/bound_step.hpp"
#include "skerry/detail/operators/row_calls.hpp"

// The CPU's loops of a KeyCall.
namespace skerry::detail {

template <class T>
T* items_of(VertexData* data) {
  return data != nullptr ? as<T>(data->values.data()) : nullptr;
}

/// One item's sums at a time.
template <class Sum, class KeyOf>
class KeySums {
 public:
  KeySums(const KeyOf& key_of, const KeyCall& call, const KeyTask& task)
      : key_of_(key_of.template bind<false>()),
        starts_(items_of<LocalIndex>(call.rows.starts)),
        lengths_(items_of<LocalIndex>(call.rows.lengths)),
        neighbors_(items_of<LocalIndex>(call.rows.neighbors)),
        weights_(items_of<Sum>(call.rows.weights)),
        sums_(as<Sum>(task.sums)),
        seen_(task.seen),
        spare_(call.keys) {
    sums_[spare_] = 1;  // What has no key goes there, and so is never seen.
  }
  KeySums(const KeySums&) = delete;
  KeySums& operator=(const KeySums&) = delete;
  ~KeySums() { sums_[spare_] = 0; }

  /// For the item i of some listed vertices.
  [[gnu::always_inline]] void look_ahead(const LocalIndex* list, std::size_t i,
                                         std::size_t end) const {
    constexpr std::size_t ahead = 4;
    if (i + 3 * ahead >= end) return;
    prefetch(starts_ + list[i + 3 * ahead]);
    prefetch(lengths_ + list[i + 3 * ahead]);
    const LocalIndex start = starts_[list[i + 2 * ahead]];
    prefetch(neighbors_ + start);
    if (weights_ != nullptr) prefetch(weights_ + start);
  }

  [[gnu::always_inline]] void add_row(LocalIndex to) {
    const std::size_t first = starts_[to];
    const std::size_t end = first + lengths_[to];
    std::size_t count = count_;
    const auto add = [&](std::size_t at, Sum weight) __attribute__((always_inline)) {
      const auto key =
          std::min<LocalIndex>(key_of_(neighbors_[at], to, NotGiven{}, NotGiven{}), spare_);
      const Sum old = sums_[key];
      seen_[count] = key;
      count += old == 0;
      sums_[key] = old + weight;
    };
    if (weights_ == nullptr) {
      for (std::size_t at = first; at < end; ++at) add(at, 1);
    } else {
      for (std::size_t at = first; at < end; ++at) add(at, weights_[at]);
    }
    sums_[spare_] = 1;
    count_ = count;
  }

  Sum sum_of(LocalIndex key) const { return sums_[key]; }

  /// Calls `visit(key, sum)` for each, and starts anew.
  template <class Visit>
  [[gnu::always_inline]] void take(Visit&& visit) {
    for (const LocalIndex key : std::span(seen_, std::exchange(count_, 0)))
      visit(key, std::exchange(sums_[key], 0));
  }

 private:
  typename KeyOf::template Bound<false> key_of_;
  const LocalIndex* starts_;
  const LocalIndex* lengths_;
  const LocalIndex* neighbors_;
  const Sum* weights_;
  Sum* sums_;
  LocalIndex* seen_;
  LocalIndex spare_;
  std::size_t count_ = 0;
};

template <class Sum, class KeyOf, class Score>
void choose_keys(const KeyOf& key_of, const Score& step, const KeyCall& call, const KeyTask& task) {
  KeySums<Sum, KeyOf> sums(key_of, call, task);
  auto score = step.template bind<false>();
  const LocalIndex* list = call.list->data();
  auto* best = items_of<LocalIndex>(call.best);
  for (std::size_t i = task.items.offset; i < task.items.end(); ++i) {
    sums.look_ahead(list, i, task.items.end());
    const LocalIndex vertex = list[i];
    sums.add_row(vertex);
    LocalIndex leader = best[vertex];
    auto highest = score(vertex, leader, sums.sum_of(leader));
    sums.take([&](LocalIndex key, Sum sum) {
      const auto own = score(vertex, key, sum);
      // Which wins cannot be foreseen, so none of this branches.
      const int wins = int{own > highest} | (int{own == highest} & int{key < leader});
      leader ^= (leader ^ key) & static_cast<LocalIndex>(-wins);
      highest = std::max(highest, own);
    });
    best[vertex] = leader;
  }
}

/// A task's rows lie back to back, so that the rest of its room takes no memory.
template <class Sum, class KeyOf>
void merge_keys(const KeyOf& key_of, const KeyCall& call, const KeyTask& task) {
  KeySums<Sum, KeyOf> sums(key_of, call, task);
  const auto* members = items_of<LocalIndex>(call.members);
  const auto* firsts = items_of<LocalIndex>(call.member_starts);
  auto* starts = items_of<LocalIndex>(call.merged.starts);
  auto* lengths = items_of<LocalIndex>(call.merged.lengths);
  auto* neighbors = items_of<LocalIndex>(call.merged.neighbors);
  auto* weights = items_of<Sum>(call.merged.weights);
  const std::size_t end = firsts[task.items.end()];
  LocalIndex next = starts[task.items.offset];
  for (std::size_t group = task.items.offset; group < task.items.end(); ++group) {
    for (std::size_t i = firsts[group]; i < firsts[group + 1]; ++i) {
      sums.look_ahead(members, i, end);
      sums.add_row(members[i]);
    }
    starts[group] = next;
    sums.take([&](LocalIndex key, Sum sum) {
      neighbors[next] = key;
      weights[next++] = sum;
    });
    lengths[group] = next - starts[group];
  }
}

}  // namespace skerry::detail
