#include "skerry/summary.hpp"

#include <algorithm>
#include <cmath>

#include "skerry/matrix.hpp"

namespace skerry {

Summary summarize(const Entries& entries) {
  // On a grid of one column, each row lies whole on one rank.
  const Communicator& world = entries.context.world();
  const Matrix<double> matrix(
      entries, {.grid = GridShape{world.size(), 1}, .order = Order::natural}, {.values = false});
  const detail::Pattern& pattern = matrix.block().pattern;
  Summary summary{.entries = matrix.entries()};
  summary.empty_rows = entries.rows - world.sum(static_cast<Index>(pattern.stored.size()));
  if (summary.entries == 0) return summary;

  const auto rows = static_cast<double>(entries.rows);
  const double mean = static_cast<double>(summary.entries) / rows;
  double squares = 0;
  for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot) {
    const auto length = static_cast<Index>(pattern.row_at(slot).size());
    summary.longest_row = std::max(summary.longest_row, length);
    squares += std::pow(static_cast<double>(length) - mean, 2);
  }
  summary.longest_row = world.max(summary.longest_row);
  squares = world.sum(squares) + static_cast<double>(summary.empty_rows) * mean * mean;
  summary.row_length_variation = std::sqrt(squares / rows) / mean;
  return summary;
}

}  // namespace skerry
