#pragma once

#include <array>
#include <numeric>

#include "skerry/detail/operators/kernels.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {

/// Stretches of rows, each within one panel and with about as much work as the others.
struct RowRuns {
  RowRuns(const Adjacency& edges, const LocalVertices& vertices, int threads)
      : order(edges.vertices()) {
    constexpr std::size_t work_per_run = 16384;
    constexpr std::size_t work_per_row = 4;
    for (const Panel& panel : edges.panels) {
      const Rows rows = panel.rows();
      for (std::size_t row = 0; row < rows.height();) {
        const std::size_t first = row;
        for (std::size_t work = 0; row < rows.height() && work < work_per_run; ++row)
          work += work_per_row + rows.length(row);
        runs.push_back({panel.first_row + first, row - first});
      }
    }
    has_ghosts = Buffer<bool>(runs.size());
    parallel_tasks(threads, runs.size(), [&](std::size_t number) {
      const auto [first, count] = runs[number];
      const Panel& panel = edges.panel_of(static_cast<LocalIndex>(first));
      const Rows rows = panel.rows().part({first - panel.first_row, count});
      const LocalIndex* sources = rows.columns + rows.first();
      has_ghosts[number] =
          !vertices.is_alone && std::any_of(sources, sources + rows.entries(),
                                            [&](LocalIndex v) { return v >= vertices.own; });
      for (std::size_t row = 0; has_order(rows) && row < count; row += ReduceTask::window) {
        sort(rows.part({row, std::min<std::size_t>(ReduceTask::window, count - row)}),
             &order[first + row]);
      }
    });
  }

  static bool has_order(const Rows& run) { return run.entries() / 12 < run.height(); }

  std::vector<Extent> runs;
  Buffer<bool> has_ghosts;     ///< Among a run's sources.
  Buffer<std::uint8_t> order;  ///< As a ReduceTask has it.

 private:
  // Of short rows every other goes first, since in a mesh each would wait for the one before. The
  // shortest also go by length, so that their loops are foreseen.
  static void sort(const Rows& window, std::uint8_t* sorted) {
    constexpr LocalIndex lengths = 16;
    const LocalIndex longest = window.entries() / 6 < window.height() ? lengths - 1 : 0;
    const auto key = [&](std::size_t row) {
      return std::size_t{2} * std::min(window.length(row), longest) + row % 2;
    };
    std::array<LocalIndex, 2 * lengths + 1> next{};
    for (std::size_t row = 0; row < window.height(); ++row) ++next[key(row) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (std::size_t row = 0; row < window.height(); ++row)
      sorted[next[key(row)]++] = static_cast<std::uint8_t>(row);
  }
};

}  // namespace skerry::detail::cpu
