#include "algebra/entrywise/operands.hpp"

#include <fmt/format.h>

#include "algebra/blocks.hpp"
#include "skerry/detail/block_rows.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

SharedBlock ones_on(const MatrixData& matrix) {
  const auto fill = [&](const RowRun& run, void* values) {
    copy_values({}, {0, run.entries().count}, matrix.type, as<std::byte>(values));
  };
  return std::make_shared<LocalMatrix>(
      matrix.type, with_values(matrix.block(), matrix.type, matrix.panel_limit(),
                               matrix.grid().threads(), fill));
}

}  // namespace

SharedMatrix operand_of(SharedMatrix matrix) {
  matrix->bring_up_to_date();
  if (matrix->options.values) return matrix;
  require_room_for(*matrix, matrix->type);
  return matrix_like(*matrix, matrix->grid().world().together([&] { return ones_on(*matrix); }));
}

SharedMatrix operand_of(SharedMatrix matrix, const MaskOptions& options) {
  SharedMatrix a = operand_of(std::move(matrix));
  if (!options.mask.data()) {
    require(!options.complement, "there is no mask to complement");
    return a;
  }
  require_same_shape(*a, *options.mask.data(), "the mask");
  const SharedMatrix mask = laid_as(options.mask.data(), a->rows, a->columns);
  return joined(*a, *mask, options.complement ? Join::only_first : Join::both);
}

void require_same_grid(const MatrixData& a, const Grid& other, std::string_view name) {
  if (other.is_like(a.grid())) return;
  throw Error(Fault::bad_input, fmt::format("A lies on {}, but {} on {}", a.grid().description(),
                                            name, other.description_after(a.grid())));
}

void require_same_shape(const MatrixData& a, const MatrixData& other, std::string_view name) {
  if (a.rows->size() != other.rows->size() || a.columns->size() != other.columns->size()) {
    throw Error(Fault::bad_input,
                fmt::format("{} is {} x {}, but needs the shape {} x {}", name, other.rows->size(),
                            other.columns->size(), a.rows->size(), a.columns->size()));
  }
  require_same_grid(a, other.grid(), name);
}

SharedDistribution without_idle(const SharedDistribution& distribution) {
  const Grid& grid = distribution->grid();
  if (!grid.world().any(distribution->active_places() < distribution->piece_size()))
    return distribution;
  return std::make_shared<const Distribution>(grid, distribution->partition());
}

VectorData laid_as(const VectorData& vector, const SharedDistribution& distribution) {
  VectorData copy = VectorData::blank(distribution, vector.type());
  copy.set_piece(vector.values());
  return copy;
}

NewMatrix matrix_like(const MatrixData& like, SharedBlock block) {
  auto matrix = std::make_shared<MatrixData>(MatrixData{
      block->shape().type, like.rows, like.columns, {.shard_bytes = like.options.shard_bytes}});
  matrix->set_block(std::move(block));
  return matrix;
}

NewMatrix joined(const MatrixData& a, const MatrixData& b, Join which, const ExpressionCode* code,
                 Scalar s) {
  const void* program = code != nullptr ? static_cast<const void*>(code) : &bitwise_code(a.type);
  return matrix_like(a, with_kernels(a.grid(), program, [&](MatrixKernels& kernels) {
                       return kernels.join(*a.local, *b.local, {which, code, s, a.panel_limit()});
                     }));
}

std::size_t shard_limit_for(const MatrixData& like, Type type) {
  return MatrixData{type, like.rows, like.columns, like.options}.panel_limit();
}

void require_room_for(const MatrixData& like, Type type) {
  like.grid().context().require_memory(
      static_cast<double>(like.local->shape().entries * (bytes_of(type) + sizeof(LocalIndex))),
      "the new matrix");
}

}  // namespace skerry::detail
