// The operations that evaluate an expression. No device can tell of an overflow, so where integers
// could have one, the host first goes through two matrices of the expression's operands.

#include "algebra/blocks.hpp"
#include "algebra/entrywise/sides.hpp"
#include "skerry/detail/block_rows.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

// Both have one pattern.
void rehearse_pairs(const EntryOperation& f, const MatrixData& a, const MatrixData& b) {
  const std::size_t bytes = bytes_of(a.type);
  a.grid().world().together([&] {
    for_each_overlap(a.block().values, b.block().values, std::mem_fn(&Buffer<std::byte>::size),
                     [&](const auto& left, Extent some, const auto& right, std::size_t offset) {
                       parallel_chunks(a.grid().threads(), some.count / bytes, 1 << 14,
                                       [&](std::size_t begin, std::size_t end) {
                                         f.code.rehearse(&left[some.offset], &right[offset],
                                                         nullptr, f.s, {begin, end - begin});
                                       });
                     });
  });
}

void rehearse_entries(const SharedMatrix& a, const EntryOperation& f) {
  if (f.code.rehearse == nullptr) return;
  if (f.second == nullptr) return rehearse_pairs(f, *a, *a);
  rehearse_pairs(f, *a, *apply_to_entries(a, {second_operand(a->type), {}, f.second, f.along}, {}));
}

}  // namespace

NewMatrix apply_to_entries(SharedMatrix a, const EntryOperation& f, const MaskOptions& options) {
  a = operand_of(std::move(a), options);
  const SideValues second(*a, f.along, f.second);
  rehearse_entries(a, f);
  const Type type = f.code.result == f.code.type ? a->type : f.code.result;
  const bool is_spare = !a->grid().world().any(a.use_count() > 1) && type == a->type;
  if (!is_spare) require_room_for(*a, type);
  const EntryFunction function{f.code, f.s, second.input(), f.along};
  return matrix_like(*a, with_kernels(a->grid(), &f.code, [&](MatrixKernels& kernels) {
    if (!is_spare) return kernels.apply(*a->local, function, type, shard_limit_for(*a, type));
    kernels.apply_in_place(*a->local, function);
    return a->local;
  }));
}

NewMatrix select_entries(const SharedMatrix& matrix, const EntryOperation& f,
                         const MaskOptions& options) {
  const SharedMatrix a = operand_of(matrix, options);
  const SideValues second(*a, f.along, f.second);
  rehearse_entries(a, f);
  return matrix_like(*a, with_kernels(a->grid(), &f.code, [&](MatrixKernels& kernels) {
    return kernels.select(*a->local, EntryFunction{f.code, f.s, second.input(), f.along});
  }));
}

NewMatrix join_entries(SharedMatrix a, SharedMatrix b, Join which, const EntryOperation& f,
                       const MaskOptions& options) {
  require_same_shape(*a, *b, "B");
  a = operand_of(std::move(a), options);
  b = operand_of(std::move(b), which == Join::either ? options : MaskOptions());
  const auto side_for_both = [&](Along along) {
    const SharedDistribution& side = side_of(*a, along);
    return which == Join::both || side->is_like(*side_of(*b, along)) ? side : without_idle(side);
  };
  const SharedDistribution rows = side_for_both(Along::rows);
  const SharedDistribution columns = side_for_both(Along::columns);
  a = laid_as(a, rows, columns);
  b = laid_as(b, rows, columns);
  if (f.code.rehearse != nullptr) {
    const NewMatrix left = joined(*a, *b, Join::both);
    rehearse_pairs(f, *left, *joined(*b, *a, Join::both));
  }
  if (which == Join::either) require_room_for(a->entries < b->entries ? *b : *a, a->type);
  return joined(*a, *b, which, &f.code, f.s);
}

void replace_values(MatrixData& matrix, const SharedMatrix& values) {
  require(matrix.options.values, "this matrix keeps no values");
  require_same_shape(matrix, *values, "the matrix of new values");
  const SharedMatrix source = laid_as(operand_of(values), matrix.rows, matrix.columns);
  require(values->entries == matrix.entries &&
              joined(matrix, *source, Join::both)->entries == matrix.entries,
          "the new values have their entries in other places; only values can be replaced");
  if (source.get() == &matrix) return;
  with_kernels(matrix.grid(), nullptr,
               [&](MatrixKernels& kernels) { kernels.copy_values(*source->local, *matrix.local); });
  matrix.made_symmetric = values->made_symmetric;
  ++matrix.version;
}

}  // namespace skerry::detail
