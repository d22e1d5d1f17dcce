// Each edge is kept in the row of its end of lower degree, which gives a matrix L with short rows.
// A triangle is then one term of L·L that falls on an entry of L. The masked product only counts
// its terms, so nothing is stored.

#include "skerry/triangles.hpp"

#include "algebra/spgemm/stages.hpp"
#include "communication/leader_first.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/spgemm_kernels.hpp"

namespace skerry {
namespace detail {
namespace {

// Vertices go by place and then by owner, as a row's entries do.
MatrixData lower_triangle(const MatrixData& matrix) {
  const Pattern& pattern = matrix.block().pattern;
  const Grid& grid = matrix.grid();
  const int rank = grid.world().rank();
  const auto kept = [&](LocalIndex row, LocalIndex slot) {
    const std::pair own(
        pattern.rows.place_of(row),
        grid.rank_at(grid.row_of(rank), static_cast<int>(pattern.rows.piece_of(row))));
    const auto columns = pattern.row_at(slot);
    const auto end = std::ranges::partition_point(columns, [&](LocalIndex column) {
      const auto piece = static_cast<int>(pattern.columns.piece_of(column));
      return std::pair(pattern.columns.place_of(column),
                       grid.rank_at(piece, grid.column_of(rank))) < own;
    });
    return to_size(end - columns.begin());
  };
  MatrixData lower = trimmed(matrix, kept, false);
  lower.type = Type::f32;  // Which every device has.
  return lower;
}

}  // namespace
}  // namespace detail

Index count_triangles(const Graph& graph) {
  using namespace detail;
  Plan by_degree = graph.plan();
  by_degree.order = Order::degree;
  const MatrixData lower = lower_triangle(*graph.undirected(by_degree).matrix().data());
  const Grid& grid = lower.grid();
  Stages stages(lower, lower, false, 0);
  std::unique_ptr<SpgemmKernels> kernels;
  std::vector<Extent> ranges;
  compile_leader_first(grid, [&] {
    kernels = grid.device().spgemm_kernels(
        {code_of<PlusTimes<float>>(), {}, {}, progress_on(grid, "counting triangles")});
    ranges = stages.ranges_for(lower.block().pattern);
  });
  std::size_t count = 0;
  stages.for_each([&](const Panel& a, const Panel& b) {
    const Loan loan(*kernels, a, b);
    for (const Extent rows : ranges) {
      stages.nudge();
      count += kernels->count_terms(stages.structure_of(lower.block().pattern, rows));
    }
  });
  return static_cast<Index>(grid.world().sum(count));
}

}  // namespace skerry
