#pragma once

#include "skerry/detail/adjacency.hpp"
#include "skerry/detail/product_kernels.hpp"

// One rank's kernels for the distances between all pairs. Values are f32 or f64, and never
// negative. All that a setup refers to must outlive its kernels.
namespace skerry::detail {

/// A tile is a square of distances, stored by rows.
inline constexpr std::size_t tile_side = 128;
inline constexpr std::size_t tile_size = tile_side * tile_side;

/// A rectangle of a rank's tiles.
struct TileBlock {
  Extent rows;
  Extent columns;
};

/// The tiles of one factor of a product: some for each row, or each column, of the target.
struct TileFactor {
  const std::byte* foreign;  ///< Tiles in the host's memory, or null for the rank's own.
  std::size_t first;
  std::size_t along;  ///< The step to the target's next row or column.
  std::size_t deep;   ///< The step to the next term.

  std::size_t at(std::size_t line, std::size_t term) const {
    return first + line * along + term * deep;
  }
  TileFactor from(std::size_t line, std::size_t term) const {
    return {foreign, at(line, term), along, deep};
  }
};

struct TileSetup {
  Type type;
  std::size_t rows;
  std::size_t columns;
  Buffer<std::byte>& tiles;  ///< By rows. They are filled already.

  std::size_t tile_bytes() const { return tile_size * bytes_of(type); }
};

struct TileTallies {
  std::uint64_t products = 0;  ///< Of two tiles.
  bool has_fallen = false;     ///< Whether one of them has lowered a distance.
  double copy_seconds = 0;     ///< Between the host and the device.
};

class TileKernels {
 public:
  virtual ~TileKernels() = default;

  /// Whether the tiles stay on the host, and pass through the device in blocks.
  virtual bool streams() const = 0;
  /// For a HostView of the tiles.
  virtual DeviceMemory* memory() = 0;

  /// Floyd and Warshall's method within one tile.
  virtual void close(std::size_t tile) = 0;
  /// target = min(target, left ⊗ right), skipping tiles that are all infinite. A factor may overlap
  /// the target, and is then read as it was or with some of the new values.
  virtual void multiply(TileBlock target, TileFactor left, TileFactor right, std::size_t depth) = 0;
  /// Since the last call.
  virtual TileTallies tallies() = 0;
};

/// The sources of a batch are searched from together, each in a lane of its own.
inline constexpr std::size_t batch_lanes = 16;
inline constexpr LocalIndex no_vertex = ~LocalIndex{0};

/// The arrays go by batch, then by local vertex, and all but the marks then by lane.
struct BatchSetup {
  /// A vertex's marks: its edges wait to be relaxed, and it has fallen since the host last looked.
  static constexpr LocalIndex waits = 1;
  static constexpr LocalIndex fell = 2;

  const LocalVertices& vertices;
  const Adjacency& outgoing;  ///< With weights.
  const Adjacency& incoming;  ///< The same, but the CPU needs none.
  Type type;
  double width;  ///< Of the CPU's buckets of distance.
  std::size_t batches;
  Bytes& distances;
  Array<LocalIndex>* parents;  ///< Indices in the whole graph, if they are wanted.
  Array<LocalIndex>& marks;
};

/// A parent changes only when a distance strictly falls, so the parents of a lane form a tree.
class BatchKernels {
 public:
  virtual ~BatchKernels() = default;

  /// Forgets all. Each lane of each batch gets a source, or `no_vertex`.
  virtual void start(std::span<const LocalIndex> sources) = 0;
  /// Relaxes edges until no vertex waits.
  virtual void settle() = 0;
};

}  // namespace skerry::detail
