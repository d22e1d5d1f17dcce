#include "algebra/entrywise/operands.hpp"

#include <fmt/format.h>

#include "algebra/blocks.hpp"
#include "skerry/detail/block_rows.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

SharedBlock ones_on(const MatrixData& matrix) {
  const Block<std::byte>& block = matrix.block();
  const Pattern& pattern = block.pattern;
  const auto write = [&](Extent words, ShardWriter& writer) {
    writer.expect(pattern.stored.slots_in(words).count, entries_in(pattern, words));
    const auto write_run = [&](const RowRun& run) {
      const std::size_t count = run.entries().count;
      writer.reserve(count);
      std::copy_n(run.columns + run.offsets[0], count, writer.columns());
      with_type(matrix.type, [&]<class T>(T) { std::fill_n(writer.values<T>(), count, T(1)); });
      for (std::size_t i = 0; i < run.rows.size(); ++i)
        writer.end_row(run.rows[i], run.row(i).count);
    };
    for_each_run(block, words, write_run, matrix.panel_limit());
  };
  return std::make_shared<LocalMatrix>(
      matrix.type, write_block({pattern.rows, pattern.columns, matrix.type, matrix.panel_limit()},
                               even_parts(pattern, matrix.grid().threads()), write));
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
  const JoinSetup setup{
      options.complement ? Join::only_first : Join::both, nullptr, {}, a->panel_limit()};
  return matrix_like(*a,
                     with_kernels(a->grid(), &bitwise_code(a->type), [&](MatrixKernels& kernels) {
                       return kernels.join(*a->local, *mask->local, setup);
                     }));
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
  VectorData copy = VectorData::dense(distribution, vector.type(), {});
  copy.set_piece(vector.values());
  return copy;
}

NewMatrix matrix_like(const MatrixData& like, SharedBlock block) {
  auto matrix = std::make_shared<MatrixData>(MatrixData{
      block->shape().type, like.rows, like.columns, {.shard_bytes = like.options.shard_bytes}});
  matrix->set_block(std::move(block));
  return matrix;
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
