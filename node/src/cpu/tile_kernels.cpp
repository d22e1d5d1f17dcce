// A product first copies some terms of both factors, which frees the target from overlapping them.
// The right one goes into strips as wide as the registers hold, and a strip stays in the first
// cache while the rows of the left one pass.

#include "cpu/wide_vectors.hpp"
#include "skerry/detail/all_pairs_kernels.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

// The part of the target that lies in registers, of which AVX-512 has twice as many.
constexpr std::size_t patch_rows = 4;
template <class W>
constexpr std::size_t patch_vectors = sizeof(typename W::Vector) == 64 ? 4 : 2;
template <class W>
constexpr std::size_t strip_width = patch_vectors<W>* W::lanes;

// Leaves a finite lane in `fallen` if a distance falls.
template <class W, class T>
void multiply_patch(T* target, const T* left, const T* strip, typename W::Vector& fallen) {
  typename W::Vector least[patch_rows][patch_vectors<W>];
  for (std::size_t i = 0; i < patch_rows; ++i) {
    for (std::size_t j = 0; j < patch_vectors<W>; ++j)
      least[i][j] = W::at(target + i * tile_side)[j];
  }
  for (std::size_t k = 0; k < tile_side; ++k, strip += strip_width<W>) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < patch_rows; ++i) {
#pragma GCC unroll 4
      for (std::size_t j = 0; j < patch_vectors<W>; ++j)
        W::lower(least[i][j], left[i * tile_side + k] + W::at(strip)[j]);
    }
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < patch_rows; ++i) {
#pragma GCC unroll 4
    for (std::size_t j = 0; j < patch_vectors<W>; ++j) {
      typename W::Vector* known = W::at(target + i * tile_side) + j;
      fallen = least[i][j] < *known ? least[i][j] : fallen;
      *known = least[i][j];
    }
  }
}

// Returns whether any distance is finite.
template <class W, class T>
bool copy_in_strips(const T* tile, std::size_t width, T* copy) {
  typename W::Vector least = *W::at(tile);
  for (std::size_t row = 0; row < tile_side; ++row) {
    for (std::size_t first = 0; first < tile_side; first += width) {
      for (std::size_t at = 0; at < width; at += W::lanes) {
        const typename W::Vector values = *W::at(tile + row * tile_side + first + at);
        W::lower(least, values);
        *W::at(copy + first * tile_side + row * width + at) = values;
      }
    }
  }
  return W::least(least) < highest<T>;
}

template <class T>
class CpuTileKernels final : public TileKernels {
 public:
  CpuTileKernels(const TileSetup& setup, Resources resources)
      : setup_(setup), resources_(resources) {}

  bool streams() const override { return false; }
  DeviceMemory* memory() override { return nullptr; }

  void close(std::size_t tile) override {
    T* distances = tiles_ + tile * tile_size;
    with_wide_vectors<T>(resources_, [&]<class W>(W) {
      for (std::size_t k = 0; k < tile_side; ++k) {
        const T* pivots = distances + k * tile_side;
        for (T* row = distances; row < distances + tile_size; row += tile_side) {
          const T to_pivot = row[k];
          for (std::size_t j = 0; j < tile_side; j += W::lanes)
            W::lower(*W::at(row + j), to_pivot + *W::at(pivots + j));
        }
      }
    });
  }

  void multiply(TileBlock target, TileFactor left, TileFactor right, std::size_t depth) override {
    const std::size_t tiles = target.rows.count * target.columns.count;
    // Few tiles are cut between their rows, so that every thread has work.
    const std::size_t parts = tiles < to_size(8 * resources_.threads) ? 4 : 1;
    for (std::size_t done = 0; done < depth && tiles > 0; done += most_terms) {
      const std::size_t terms = std::min(most_terms, depth - done);
      copy(target, left.from(0, done), right.from(0, done), terms);
      parallel_tasks(resources_.threads, tiles * parts, [&](std::size_t task) {
        multiply_part(target, task / parts, {task % parts * tile_side / parts, tile_side / parts},
                      terms);
      });
    }
  }

  TileTallies tallies() override { return {products_.exchange(0), has_fallen_.exchange(false)}; }

 private:
  static constexpr std::size_t most_terms = 8;

  // The lines of the left factor, and then those of the right one.
  void copy(TileBlock target, TileFactor left, TileFactor right, std::size_t terms) {
    const std::size_t rows = target.rows.count;
    parallel_tasks(resources_.threads, (rows + target.columns.count) * terms, [&](std::size_t i) {
      const std::size_t line = i / terms;
      const TileFactor from = line < rows ? left.from(line, 0) : right.from(line - rows, 0);
      const T* tile = (from.foreign != nullptr ? as<T>(from.foreign) : tiles_) +
                      from.at(0, i % terms) * tile_size;
      with_wide_vectors<T>(resources_, [&]<class W>(W) {
        is_finite_[i] = copy_in_strips<W>(tile, line < rows ? tile_side : strip_width<W>,
                                          &copies_[i * tile_size]);
      });
    });
  }

  void multiply_part(TileBlock target, std::size_t number, Extent rows, std::size_t terms) {
    const std::size_t i = number / target.columns.count;
    const std::size_t j = number % target.columns.count;
    T* tile = tiles_ +
              ((target.rows.offset + i) * setup_.columns + target.columns.offset + j) * tile_size;
    with_wide_vectors<T>(resources_, [&]<class W>(W) {
      typename W::Vector fallen = highest<T> - typename W::Vector{};
      for (std::size_t term = 0; term < terms; ++term) {
        const std::size_t left = i * terms + term;
        const std::size_t right = (target.rows.count + j) * terms + term;
        if (!is_finite_[left] || !is_finite_[right]) continue;
        if (rows.offset == 0) ++products_;
        for (std::size_t column = 0; column < tile_side; column += strip_width<W>) {
          for (std::size_t row = rows.offset; row < rows.end(); row += patch_rows) {
            multiply_patch<W>(tile + row * tile_side + column,
                              &copies_[left * tile_size + row * tile_side],
                              &copies_[right * tile_size + column * tile_side], fallen);
          }
        }
      }
      if (W::least(fallen) < highest<T>) has_fallen_ = true;
    });
  }

  TileSetup setup_;
  Resources resources_;
  T* tiles_ = as<T>(setup_.tiles.data());
  Buffer<bool> is_finite_{(setup_.rows + setup_.columns) * most_terms};
  Buffer<T> copies_{is_finite_.size() * tile_size};
  std::atomic<std::uint64_t> products_ = 0;
  std::atomic<bool> has_fallen_ = false;
};

}  // namespace

std::unique_ptr<TileKernels> make_tile_kernels(const TileSetup& setup, Resources resources) {
  if (setup.type == Type::f32) return std::make_unique<CpuTileKernels<float>>(setup, resources);
  return std::make_unique<CpuTileKernels<double>>(setup, resources);
}

}  // namespace skerry::detail::cpu
