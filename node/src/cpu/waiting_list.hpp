#pragma once

#include <span>
#include <vector>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/index.hpp"

namespace skerry::detail::cpu {

/// Vertices that cannot make their greedy choice yet. Each has read its row once, and kept what it
/// needs of it: the neighbours that it waits for, and its options.
class WaitingList {
 public:
  using Numbers = std::span<const LocalIndex>;

  /// Priorities must rise.
  void add(LocalIndex priority, Numbers awaited, Numbers options) {
    waiters_.push_back({notes_.size(), priority, static_cast<LocalIndex>(awaited.size()),
                        static_cast<LocalIndex>(options.size())});
    notes_.insert(notes_.end(), awaited.begin(), awaited.end());
    notes_.insert(notes_.end(), options.begin(), options.end());
  }

  /// Calls `choose(priority, awaited, options)` for each whose neighbours have chosen, and drops
  /// it.
  template <class States, class Choose>
  void release(States states, Choose&& choose) {
    std::size_t kept = 0;
    for (Waiter waiter : waiters_) {
      const Numbers notes = notes_of(waiter);
      while (waiter.heard < waiter.awaited && !states.is_open(notes[waiter.heard])) ++waiter.heard;
      if (waiter.heard < waiter.awaited) {
        waiters_[kept++] = waiter;
      } else {
        choose(waiter.priority, notes.first(waiter.awaited), notes.subspan(waiter.awaited));
      }
    }
    waiters_.resize(kept);
  }

  /// Frees the room of those that have gone.
  void close_gaps() {
    std::size_t used = 0;
    for (Waiter& waiter : waiters_) {
      const Numbers notes = notes_of(waiter);
      waiter.first = used;
      for (const LocalIndex note : notes) notes_[used++] = note;
    }
    notes_.resize(used);
  }

  std::size_t first_priority_or(std::size_t none) const {
    return waiters_.empty() ? none : waiters_.front().priority;
  }

 private:
  struct Waiter {
    std::size_t first;  // Its first note.
    LocalIndex priority;
    LocalIndex awaited;
    LocalIndex options;
    LocalIndex heard = 0;
  };

  Numbers notes_of(const Waiter& waiter) const {
    return {&notes_[waiter.first], to_size(waiter.awaited) + waiter.options};
  }

  std::vector<Waiter> waiters_;
  std::vector<LocalIndex> notes_;
};

}  // namespace skerry::detail::cpu
