#pragma once

#include <algorithm>

#include "algebra/solve/solver.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/linear_solver.hpp"

// The preconditioners that are two triangles, L with a unit diagonal and U. Each rank factorises
// the block of its own rows and columns, so applying them takes no messages.
namespace skerry::detail::krylov {

/// Gaussian elimination within the pattern, which is ILU(0). A zero pivot stays zero.
template <class T>
void eliminate(const OwnRows& lower, const OwnRows& upper, const Distribution& distribution,
               T* values) {
  // A row is spread out by its columns. What falls outside its pattern is never read.
  Buffer<T> spread(distribution.piece_size());
  std::vector<LocalIndex> order;
  for (LocalIndex position = 0; position < spread.size(); ++position) {
    const LocalIndex row = distribution.place_of(position);
    const auto for_each_entry = [&](auto visit) {
      if (upper.pivots[row] != padding) visit(spread[row], values[upper.pivots[row]]);
      for (const OwnRows* side : {&lower, &upper}) {
        for (LocalIndex at = side->offsets[row]; at < side->offsets[row + 1]; ++at)
          visit(spread[side->columns[at]], values[side->sources[at]]);
      }
    };
    std::span<const LocalIndex> earlier = lower.rows().row(row);
    const auto position_of = [&](LocalIndex place) { return distribution.position_at(place); };
    if (!std::ranges::is_sorted(earlier, {}, position_of)) {
      order.assign(earlier.begin(), earlier.end());
      std::ranges::sort(order, {}, position_of);
      earlier = order;
    }
    for_each_entry([](T& in_row, T value) { in_row = value; });
    for (const LocalIndex above : earlier) {
      if (upper.pivots[above] == padding) continue;
      const T multiplier = spread[above] /= values[upper.pivots[above]];
      for (LocalIndex k = upper.offsets[above]; k < upper.offsets[above + 1]; ++k)
        spread[upper.columns[k]] -= times(multiplier, values[upper.sources[k]]);
    }
    for_each_entry([](T in_row, T& value) { value = in_row; });
  }
}

/// Symmetric Gauss-Seidel has no updates, since (D + L)·D⁻¹·(D + U) = (I + L·D⁻¹)·(D + U).
template <class T>
void divide_by_pivots(const OwnRows& lower, const OwnRows& upper, int threads, T* values) {
  parallel_for(threads, lower.columns.size(), [&](std::size_t at) {
    const LocalIndex pivot = upper.pivots[lower.columns[at]];
    if (pivot != padding) values[lower.sources[at]] /= values[pivot];
  });
}

/// The factors of one matrix. All of it is collective.
template <class T>
class BlockFactors {
 public:
  /// For the matrix's present values, with the analysis of the first call. A zero pivot is an
  /// Error.
  void factorise(const Matrix<T>& a, Preconditioning kind, const std::optional<IdTable>& ids) {
    const MatrixData& matrix = *a.data();
    // The solvers take the first copy of the rows, so only new values cost a second.
    if (!lower_) {
      upper_.emplace(matrix, Triangle::upper, OwnRows::Reach::own_columns);
      lower_.emplace(matrix, Triangle::lower, OwnRows::Reach::own_columns);
    }
    Buffer<std::byte> room;
    const std::span given(as<T>(lower_->values_of(matrix, room)), lower_->source_count);
    const Buffer<T> factors = a.grid().world().together([&] {
      Buffer<T> values(given.size());
      parallel_copy(a.grid().threads(), std::as_bytes(given), values.data());
      if (kind == Preconditioning::ilu) {
        eliminate(*lower_, upper_.value(), *matrix.rows, values.data());
      } else {
        divide_by_pivots(*lower_, upper_.value(), a.grid().threads(), values.data());
      }
      return values;
    });
    const std::byte* values = as<std::byte>(factors.data());
    if (forward_) {
      backward_->load(values);
      return forward_->load(values);
    }
    const auto solver = [&](OwnRows& rows, bool unit_diagonal) {
      return prepare_solve(a.data(), code_of<PlusTimes<T>>(),
                           {.unit_diagonal = unit_diagonal, .ids = ids}, std::move(rows), values);
    };
    OwnRows lower = std::exchange(lower_, std::nullopt).value();
    backward_ = solver(upper_.value(), false);
    forward_ = solver(lower, true);
  }

  void operator()(const Vector<T>& x, Vector<T>& y) const {
    const std::array<const VectorData*, 2> in{&x.data(), &y.data()};
    VectorData* const out = &y.data();
    forward_->solve({in.data(), 1}, {&out, 1});
    backward_->solve({&in.back(), 1}, {&out, 1});
  }

 private:
  std::optional<OwnRows> lower_;
  std::optional<OwnRows> upper_;
  std::unique_ptr<SolveEngine> forward_;
  std::unique_ptr<SolveEngine> backward_;
};

}  // namespace skerry::detail::krylov
