#include "algebra/entrywise/sides.hpp"

#include <fmt/format.h>

#include "skerry/detail/code_of.hpp"

namespace skerry::detail {

SideExchange::SideExchange(const MatrixData& matrix, Along along, const SemiringCode& code,
                           std::size_t width)
    : grid_(matrix.grid()), code_(code) {
  const bool by_row = along == Along::rows;
  const Axis& axis = by_row ? matrix.local->shape().rows : matrix.local->shape().columns;
  if (axis.pieces == 1) return;
  used_.emplace(with_kernels(grid_, &bitwise_code(matrix.type), [&](MatrixKernels& kernels) {
    return kernels.used(*matrix.local, along);
  }));
  halo_ = std::make_unique<Halo>(grid_, by_row ? grid_.along_row() : grid_.along_column(), axis,
                                 *used_, code, width);
}

SideInput SideExchange::expand(const Bytes& piece) {
  if (!halo_) return {&piece};
  halo_->start_expand(piece);
  halo_->finish_expand();
  return {&halo_->block(), &used_.value().set()};
}

SideOutput SideExchange::sums_for(Bytes& piece) {
  return halo_ ? SideOutput{&halo_->block(), &used_.value().set()} : SideOutput{&piece};
}

void SideExchange::fold(Bytes& piece) {
  if (!halo_) return;
  with_kernels(grid_, &code_, [&](MatrixKernels& kernels) { kernels.clear(code_, piece); });
  halo_->start_fold();
  halo_->finish_fold(piece);
}

std::string name_of_side(const MatrixData& matrix, Along along) {
  return fmt::format("the {} of a {} x {} matrix", along == Along::rows ? "rows" : "columns",
                     matrix.rows->size(), matrix.columns->size());
}

SideValues::SideValues(const MatrixData& matrix, Along along, const VectorData* vector) {
  if (vector == nullptr) return;
  require_layout("the vector", *vector, *side_of(matrix, along),
                 [&] { return name_of_side(matrix, along); });
  expand(matrix, along, *vector);
}

SideValues::SideValues(const MatrixData& matrix, Along along) {
  const SharedDistribution& side = side_of(matrix, along);
  if (matrix.grid().world().size() == 1 && !side->is_reordered()) return;
  VectorData& indices = indices_.emplace(VectorData::blank(side, Type::i64));
  {
    const auto bytes = indices.output().values.write({0, side->piece_size() * sizeof(Index)});
    parallel_for(matrix.grid().threads(), side->piece_size(), [&](std::size_t place) {
      as<Index>(bytes.data())[place] = side->index_at(static_cast<LocalIndex>(place));
    });
  }
  expand(matrix, along, indices);
}

void SideValues::expand(const MatrixData& matrix, Along along, const VectorData& vector) {
  input_ = side_.emplace(matrix, along, bitwise_code(vector.type())).expand(vector.input().values);
}

}  // namespace skerry::detail
