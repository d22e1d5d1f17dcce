#pragma once

#include <numeric>

#include "algebra/solve/solver.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/linear_solver.hpp"

// The preconditioners that are two triangles, L with a unit diagonal and U. Each rank factorises
// the block of its own rows and columns, so applying them takes no messages.
namespace skerry::detail::krylov {

/// Gaussian elimination within the pattern is ILU(0). Symmetric Gauss-Seidel is the same without
/// the updates, since (D + L)·D⁻¹·(D + U) = (I + L·D⁻¹)·(D + U). A zero pivot stays zero.
template <class T>
void eliminate(const OwnRows& lower, const OwnRows& upper, const Distribution& distribution,
               bool updates, std::span<T> values) {
  std::vector<LocalIndex> source_in_row(distribution.piece_size(), padding);
  std::vector<LocalIndex> order;
  for (LocalIndex position = 0; position < source_in_row.size(); ++position) {
    const LocalIndex row = distribution.place_of(position);
    const auto mark = [&](bool is_on) {
      source_in_row[row] = is_on ? upper.pivots[row] : padding;
      for (const OwnRows* side : {&lower, &upper}) {
        for (LocalIndex at = side->offsets[row]; at < side->offsets[row + 1]; ++at)
          source_in_row[side->columns[at]] = is_on ? side->sources[at] : padding;
      }
    };
    order.resize(lower.offsets[row + 1] - lower.offsets[row]);
    std::iota(order.begin(), order.end(), lower.offsets[row]);
    std::ranges::sort(order, {},
                      [&](LocalIndex at) { return distribution.position_at(lower.columns[at]); });
    if (updates) mark(true);
    for (const LocalIndex at : order) {
      const LocalIndex above = lower.columns[at];
      if (upper.pivots[above] == padding) continue;
      const T multiplier = values[lower.sources[at]] /= values[upper.pivots[above]];
      for (LocalIndex k = upper.offsets[above]; updates && k < upper.offsets[above + 1]; ++k) {
        const LocalIndex target = source_in_row[upper.columns[k]];
        if (target != padding) values[target] -= multiplier * values[upper.sources[k]];
      }
    }
    if (updates) mark(false);
  }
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
      eliminate<T>(*lower_, upper_.value(), *matrix.rows, kind == Preconditioning::ilu, values);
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
