#pragma once

#include <string_view>

#include "communication/leader_first.hpp"
#include "skerry/detail/matrix_operations.hpp"

// Gets matrices ready for the kernels that take whole blocks. All of it is collective.
namespace skerry::detail {

/// Up to date, and with ones if it has no values.
SharedMatrix operand_of(SharedMatrix matrix);
/// The same with just the entries that the mask allows.
SharedMatrix operand_of(SharedMatrix matrix, const MaskOptions& options);

/// These throw an Error that names both.
void require_same_grid(const MatrixData& a, const Grid& other, std::string_view name);
void require_same_shape(const MatrixData& a, const MatrixData& other, std::string_view name);

/// The distribution itself if a matrix on it can have an entry at any index, or else its partition
/// in natural order.
SharedDistribution without_idle(const SharedDistribution& distribution);
/// A copy of a dense vector on another distribution of the same partition.
VectorData laid_as(const VectorData& vector, const SharedDistribution& distribution);

/// Of a block that lies as another's.
NewMatrix matrix_like(const MatrixData& like, SharedBlock block);
/// Of two that lie alike. Without a `code`, an entry of both has A's value.
NewMatrix joined(const MatrixData& a, const MatrixData& b, Join which,
                 const ExpressionCode* code = nullptr, Scalar s = {});
/// The most entries in a shard of a result of this type.
std::size_t shard_limit_for(const MatrixData& like, Type type);
void require_room_for(const MatrixData& like, Type type);

/// Returns `work(kernels)`, which may throw, and compiles the first time that it has this `code`
/// and `width`.
template <class Work>
auto with_kernels(const Grid& grid, const void* code, Work work, std::size_t width = 1) {
  static constexpr char tag = 0;
  MatrixKernels& kernels = grid.device().matrix_kernels();
  const auto run = [&] {
    const Trace::Span span(grid.context().trace(), "block", Trace::Activity::compute);
    return work(kernels);
  };
  if (kernels.known.contains({&tag, code, width})) return grid.world().together(run);
  if constexpr (std::is_void_v<decltype(run())>) {
    compile_leader_first(grid, run);
    kernels.known.emplace(&tag, code, width);
  } else {
    std::optional<decltype(run())> result;
    compile_leader_first(grid, [&] { result.emplace(run()); });
    kernels.known.emplace(&tag, code, width);
    return std::move(*result);
  }
}

}  // namespace skerry::detail
