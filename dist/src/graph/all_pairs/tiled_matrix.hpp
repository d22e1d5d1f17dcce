#pragma once

#include "graph/all_pairs/problem.hpp"
#include "operators/rounds.hpp"

namespace skerry::detail {

/// A dense matrix of distances. Tile (i, j) lies on the rank at (i mod R, j mod C), so that any
/// stretch of rows or columns keeps all ranks at work. All but `side` is collective, and a kernel's
/// failure shows in `tallies`.
class TiledMatrix {
 public:
  /// The edges' weights, with 0 on the diagonal. `problem` must outlive it.
  explicit TiledMatrix(const PairProblem& problem);

  /// What a rank needs for it.
  static double bytes_for(const PairProblem& problem);

  /// In tiles, as are all extents.
  std::size_t side() const { return side_; }
  bool streams() const { return grid_.world().any(kernels_->streams()); }

  /// Finds the shortest paths within a tile of the diagonal.
  void close(std::size_t tile);
  /// Lowers the distances from `rows` to `columns` to those by way of `inner`.
  void multiply(Extent rows, Extent inner, Extent columns);
  /// Of all ranks, since the last call.
  TileTallies tallies();

  /// Moves the distances into the rows of their owners, and lets go of the tiles as it does.
  void move_into(DistanceRows& rows) &&;

 private:
  template <class T>
  void fill();
  TileFactor share(const Communicator& line, TileFactor own, std::size_t count, Extent inner,
                   Buffer<std::byte>& panel);
  void move_band(std::size_t band, DistanceRows& rows);

  const PairProblem& problem_;
  const Grid& grid_ = problem_.grid();
  const Communicator& across_ = grid_.along_row();
  const Communicator& down_ = grid_.along_column();
  std::size_t side_;
  std::size_t rows_;
  std::size_t columns_;
  std::size_t tile_bytes_ = tile_size * bytes_of(problem_.type);
  Buffer<std::byte> tiles_;
  Buffer<std::byte> left_panel_;
  Buffer<std::byte> right_panel_;
  std::unique_ptr<TileKernels> kernels_;
  Rounds rounds_{grid_};
  double products_done_ = 0;
};

}  // namespace skerry::detail
