// The operations that keep entries by their places or their ranks, and the diagonal.

#include <numeric>

#include "algebra/blocks.hpp"
#include "algebra/entrywise/sides.hpp"
#include "skerry/detail/block_rows.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

struct Candidate {
  LocalIndex place;  // Of its row.
  std::uint64_t rank;
  Index column;
};

// Whether each is among the best of its row.
Buffer<bool> winners_among(std::span<const Candidate> all, std::size_t count) {
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::tuple(all[i].place, ~all[i].rank, all[i].column);
  });
  Buffer<bool> wins(all.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    wins[order[i]] = i < count || all[order[i - count]].place != all[order[i]].place;
  return wins;
}

// Where the ranks of a grid row share each row, its owner judges between the best of each.
NewMatrix best_across_ranks(const MatrixData& best, std::size_t count) {
  const Grid& grid = best.grid();
  const Block<std::byte>& block = best.block();
  const Pattern& pattern = block.pattern;
  const Numbering used = number_columns(best);
  const Buffer<Index> columns = global_columns(best, used);
  auto own = grid.world().together([&] {
    std::vector<Candidate> candidates;
    pattern.stored.for_each([&](LocalIndex index, LocalIndex slot) {
      const BlockRow row = row_at(best, slot);
      with_type(best.type, [&]<class T>(T) {
        for (std::size_t i = 0; i < row.columns.size(); ++i)
          candidates.push_back(
              {index, rank_by_size(as<T>(row.values)[i]), columns[used(row.columns[i])]});
      });
    });
    return candidates;
  });
  Router router(grid.along_row(), grid.threads());
  Buffer<bool> stays;
  grid.world().together([&] {
    const auto arrived = router.send(
        own.size(), [&](std::size_t i) { return pattern.rows.piece_of(own[i].place); },
        [&](std::size_t i, int) {
          return Candidate{pattern.rows.place_of(own[i].place), own[i].rank, own[i].column};
        });
    const Buffer<bool> wins = grid.along_row().together([&] {
      stays = Buffer<bool>(own.size());
      return winners_among(arrived, count);
    });
    router.reply([&](std::size_t k) { return wins[k]; },
                 [&](std::size_t i, bool won) { stays[i] = won; });
  });
  const auto choose = [&](const RowRun& run, bool* flags) {
    std::copy_n(&stays[pattern.entries_before(run.first_slot)], run.entries().count, flags);
  };
  return matrix_like(best, grid.world().together([&] {
    return std::make_shared<LocalMatrix>(best.type,
                                         filtered(block, best.type, grid.threads(), choose));
  }));
}

}  // namespace

NewMatrix entries_in_band(const MatrixData& matrix, const Band& band) {
  return matrix_like(
      matrix, with_kernels(matrix.grid(), &bitwise_code(matrix.type), [&](MatrixKernels& kernels) {
        return kernels.select(*matrix.local, band);
      }));
}

NewMatrix select_band(const SharedMatrix& matrix, Index least, Index most, bool outside,
                      const MaskOptions& options) {
  const SharedMatrix a = operand_of(matrix, options);
  const SideValues rows(*a, Along::rows);
  const SideValues columns(*a, Along::columns);
  return entries_in_band(*a, {least, most, outside, rows.input(), columns.input()});
}

NewMatrix largest_entries(const SharedMatrix& matrix, const SemiringCode& numbers, Index count,
                          const MaskOptions& options) {
  require(count >= 0, "a row cannot keep a negative number of its largest entries");
  const SharedMatrix a = operand_of(matrix, options);
  const SideValues columns(*a, Along::columns);
  const NewMatrix best =
      matrix_like(*a, with_kernels(a->grid(), &numbers, [&](MatrixKernels& kernels) {
        return kernels.largest(*a->local, numbers, to_size(count), columns.input());
      }));
  return a->grid().shape().columns == 1 ? best : best_across_ranks(*best, to_size(count));
}

// A rank's own piece of the diagonal lies in its own block.
NewMatrix diagonal_matrix(const VectorData& diagonal) {
  const SharedDistribution side = without_idle(diagonal.distribution());
  if (side != diagonal.distribution()) return diagonal_matrix(laid_as(diagonal, side));
  const Grid& grid = side->grid();
  const int rank = grid.world().rank();
  const std::size_t longest = grid.world().max(side->piece_size());
  const LocalMatrix::Shape shape{diagonal.type(), Axis::of(grid.shape().columns, longest),
                                 Axis::of(grid.shape().rows, longest), side->piece_size(), 1};
  const MatrixData like{diagonal.type(), side, side, {}};
  const Bytes& values = diagonal.input().values;
  NewMatrix result = matrix_like(
      like, with_kernels(grid, &bitwise_code(like.type), [&](MatrixKernels& kernels) {
        return kernels.diagonal(values, shape, shape.rows.start(grid.column_of(rank)),
                                shape.columns.start(grid.row_of(rank)), like.panel_limit());
      }));
  result->made_symmetric = true;
  return result;
}

}  // namespace skerry::detail
