#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "cpu/bfs_recorder.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {

/// Some of a frontier vertex's edges.
template <class Label>
struct EdgeRun {
  std::span<const LocalIndex> rows;
  Label parent;
};

/// One thread's part of a top-down step.
template <class Isa, class Label>
class Pusher {
 public:
  /// `shared` says whether other threads set bits in `visited` too.
  Pusher(const Search<Label>& search, Recorder<Label>& recorder, LocalIndex first_place,
         Word* visited, bool shared)
      : search_(search),
        outgoing_(*search.graph.outgoing),
        recorder_(recorder),
        first_place_(first_place),
        visited_(visited),
        shared_(shared) {}

  /// Pushes from each column, but hands those with more than `longest` edges to `defer`.
  template <class Defer>
  void from_columns(std::span<const LocalIndex> columns, std::size_t longest, Defer&& defer) {
    if (outgoing_.shards.empty()) return;
    // Looking a batch up before using it lets the cache misses overlap.
    std::array<EdgeRun<Label>, 32> runs;
    for (std::size_t first = 0; first < columns.size(); first += runs.size()) {
      std::size_t count = 0;
      for (std::size_t i = first; i < std::min(columns.size(), first + runs.size()); ++i) {
        if (i + runs.size() < columns.size()) prefetch_bounds(columns[i + runs.size()]);
        if (!outgoing_.stored.contains(columns[i])) continue;
        const LocalIndex slot = outgoing_.stored.slot(columns[i]);
        runs[count] = {outgoing_.row_at(slot), search_.labels[slot]};
        prefetch(&runs[count++].rows.back());
      }
      for (std::size_t i = 0; i < count; ++i) {
        if (runs[i].rows.size() <= short_run && first_place_ == 0) {
          pool(runs[i]);
          continue;
        }
        if (i + 1 < count) prefetch_end(runs[i + 1].rows, lookahead);
        if (runs[i].rows.size() > longest) {
          defer(runs[i]);
        } else {
          along(runs[i]);
        }
      }
    }
    push_pooled();
  }

  /// The rows ascend by place, so going backwards reaches `first_place` without a search.
  void along(EdgeRun<Label> run) {
    constexpr std::size_t batch = 64;
    std::array<LocalIndex, batch + 8> fresh;
    while (!run.rows.empty()) {
      std::span<const LocalIndex> rows = run.rows.last(std::min(batch, run.rows.size()));
      run.rows = run.rows.first(run.rows.size() - rows.size());
      if (outgoing_.columns.place_of(rows.front()) < first_place_) {
        rows = rows.subspan(count_before_first_place(rows));
        run.rows = {};
      }
      if (run.rows.size() + batch > lookahead) {
        prefetch_end(run.rows.first(run.rows.size() + batch - lookahead), batch);
      }
      recorder_.count_examined(rows.size());
      const std::size_t count = Isa::keep_clear(rows.data(), rows.size(), visited_, fresh.data());
      for (const LocalIndex row : std::span(fresh.data(), count)) {
        if (!shared_) {
          set_bit(visited_, row);
        } else if (!claim_bit(visited_, row)) {
          continue;
        }
        recorder_.add(row, run.parent);
      }
    }
  }

 private:
  static constexpr std::size_t lookahead = 192;  // Edges.

  static constexpr std::size_t short_run = 32;
  static constexpr std::size_t at_once = 8;
  static_assert(at_once * sizeof(LocalIndex) <= Pages::slack);

  void prefetch_bounds(LocalIndex column) const {
    const LocalIndex slot = outgoing_.stored.slot(column);
    prefetch(outgoing_.shards.front().offsets.data() + slot);
    prefetch(search_.labels + slot);
  }

  // A loop over each short run would be mispredicted, so they are copied back to back, a few too
  // many at a time.
  void pool(const EdgeRun<Label>& run) {
    std::size_t at = 0;
    do {
      std::memcpy(&pooled_rows_[pooled_ + at], run.rows.data() + at, at_once * sizeof(LocalIndex));
      std::fill_n(&pooled_parents_[pooled_ + at], at_once, run.parent);
    } while ((at += at_once) < run.rows.size());
    pooled_ += run.rows.size();
    if (pooled_ > pooled_rows_.size() - short_run) push_pooled();
  }

  void push_pooled() {
    Word* visited = visited_;
    for (std::size_t first = 0; first < pooled_; first += word_bits) {
      const LocalIndex* rows = &pooled_rows_[first];
      Word fresh = 0;
      for (std::size_t i = std::min<std::size_t>(word_bits, pooled_ - first); i-- > 0;)
        fresh = 2 * fresh + (~peek(visited[rows[i] / word_bits]) >> rows[i] % word_bits & 1);
      Word claimed = 0;
      if (shared_) {
        for_each_bit(fresh,
                     [&](LocalIndex i) { claimed |= Word{claim_bit(visited, rows[i])} << i; });
      } else {
        for_each_bit(fresh, [&](LocalIndex i) {
          claimed |= Word{!test_bit(visited, rows[i])} << i;
          set_bit(visited, rows[i]);
        });
      }
      recorder_.add_some(claimed, rows, &pooled_parents_[first]);
    }
    recorder_.count_examined(std::exchange(pooled_, 0));
  }

  static void prefetch_end(std::span<const LocalIndex> rows, std::size_t count) {
    constexpr std::size_t per_line = 16;
    for (std::size_t back = 0; back < std::min(count, rows.size()); back += per_line) {
      prefetch(&rows.back() - back);
    }
  }

  std::size_t count_before_first_place(std::span<const LocalIndex> rows) const {
    LocalIndex count = 0;
    for (const LocalIndex row : rows) count += outgoing_.columns.place_of(row) < first_place_;
    return count;
  }

  const Search<Label>& search_;
  const Pattern& outgoing_;
  Recorder<Label>& recorder_;
  LocalIndex first_place_;
  Word* visited_;
  bool shared_;
  std::size_t pooled_ = 0;
  std::array<LocalIndex, 512> pooled_rows_;
  std::array<Label, 512> pooled_parents_;
};

}  // namespace skerry::detail::cpu
