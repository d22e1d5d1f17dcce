#pragma once

#include "skerry/detail/block_builder.hpp"
#include "skerry/detail/device.hpp"

// What a device does with the tuples of a single rank.
namespace skerry::detail {

/// Fewer do not repay the kernels that would build a block of them.
inline constexpr std::size_t least_tuples_for_a_gpu = 1 << 22;

/// Which ends of a tuple to count.
enum class Ends { rows, columns, both };

/// How tuples become the entries of a block.
struct TupleLayout {
  BlockRecipe recipe;
  bool is_transposed;
  bool is_mirrored;
  /// By index. Empty where that is the place.
  std::span<const LocalIndex> row_places;
  std::span<const LocalIndex> column_places;
  std::size_t value_bytes;  ///< 0 without values.
  const void* values;       ///< These two are Buffers, or one.
  const void* mirrored_values;
};

/// A block with the first of each entry's values, and what `merge_repeats` needs for the others.
struct UnmergedBlock {
  Block<std::byte> block;
  Buffer<LocalIndex> repeat_places{};
  Buffer<std::byte> repeat_values{};
};

/// The result of a search, by index.
struct TreeArrays {
  Index source;
  const Array<Index>& parents;
  const Array<Index>& levels;
};

/// The same for shortest paths, with the tuples' weights or none.
struct PathArrays {
  Index source;
  const Array<Index>& parents;
  const Array<double>& distances;
  std::span<const double> weights;  ///< A Buffer, which must be the same for each tree.
  double epsilon;  ///< Of the search's arithmetic, and the least normal number there.
  double least;
};

/// For tuples whose indices have 31 bits. Every call waits for the device, and may throw.
class TupleKernels {
 public:
  virtual ~TupleKernels() = default;

  /// The greatest row and the greatest column. This alone takes any indices, and then gives 2^32.
  virtual Tuple greatest() = 0;

  virtual Buffer<LocalIndex> degrees(std::size_t size, Ends ends) = 0;

  /// Whether the device has room for `sort`.
  virtual bool can_sort(std::size_t size, std::size_t entries, std::size_t value_bytes) const = 0;
  /// Into one shard, whose columns stay on the device too.
  virtual UnmergedBlock sort(const TupleLayout& layout) = 0;

  /// These hold a tree to all of Graph500's rules. If it keeps them, they return how many tuples
  /// are no loops and start at a reached vertex.
  virtual std::optional<Index> check(const TreeArrays& tree, bool is_undirected) = 0;
  /// It needs double precision.
  virtual std::optional<Index> check(const PathArrays& tree, bool is_undirected) = 0;
};

}  // namespace skerry::detail
