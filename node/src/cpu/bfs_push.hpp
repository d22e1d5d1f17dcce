#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "cpu/bfs_recorder.hpp"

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
         bool shared)
      : search_(search),
        outgoing_(*search.graph.outgoing),
        recorder_(recorder),
        first_place_(first_place),
        shared_(shared) {}

  /// Pushes from each column, but hands those with more than `longest` edges to `defer`.
  template <class Defer>
  void from_columns(std::span<const LocalIndex> columns, std::size_t longest, Defer&& defer) {
    // Looking a batch up before using it lets the cache misses overlap.
    std::array<EdgeRun<Label>, 16> runs;
    for (std::size_t first = 0; first < columns.size(); first += runs.size()) {
      std::size_t count = 0;
      for (std::size_t i = first; i < std::min(columns.size(), first + runs.size()); ++i) {
        if (!outgoing_.stored.contains(columns[i])) continue;
        const LocalIndex slot = outgoing_.stored.slot(columns[i]);
        runs[count] = {outgoing_.row_at(slot), search_.labels[slot]};
        __builtin_prefetch(&runs[count++].rows.back());
      }
      for (const EdgeRun<Label>& run : std::span(runs.data(), count)) {
        if (run.rows.size() > longest) {
          defer(run);
        } else {
          along(run);
        }
      }
    }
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
      recorder_.count_examined(rows.size());
      const std::size_t count =
          Isa::keep_clear(rows.data(), rows.size(), search_.visited, fresh.data());
      for (const LocalIndex row : std::span(fresh.data(), count)) {
        if (!shared_) {
          set_bit(search_.visited, row);
        } else if (!claim_bit(search_.visited, row)) {
          continue;
        }
        recorder_.add(row, run.parent);
      }
    }
  }

 private:
  std::size_t count_before_first_place(std::span<const LocalIndex> rows) const {
    LocalIndex count = 0;
    for (const LocalIndex row : rows) count += outgoing_.columns.place_of(row) < first_place_;
    return count;
  }

  const Search<Label>& search_;
  const Pattern& outgoing_;
  Recorder<Label>& recorder_;
  LocalIndex first_place_;
  bool shared_;
};

}  // namespace skerry::detail::cpu
