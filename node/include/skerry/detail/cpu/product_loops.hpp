#pragma once

#include <array>

#include "skerry/detail/arithmetic_code.hpp"

// Products with one layout on one thread, over any semiring.
namespace skerry::detail::cpu {

template <class S>
struct ProductLoops {
  using T = typename S::Value;

  static void add_term(T& sum, T value, T x) { sum = S::add(sum, S::multiply(value, x)); }

  template <class AnyLayout>
  static void multiply(const AnyLayout& a, Extent rows, const T* values, const T* x, T* y) {
    std::fill_n(y + rows.offset, rows.count, S::zero());
    a.for_each(rows, [=](LocalIndex row, LocalIndex column, LocalIndex at) {
      add_term(y[row], values[at], x[column]);
    });
  }

  static void multiply(const Csr& a, Extent rows, const T* values, const T* x, T* y) {
    a.columns.with_steps([&](const auto* steps) {
      for (auto row = static_cast<LocalIndex>(rows.offset); row < rows.end(); ++row) {
        const LocalIndex origin = a.columns.origin(row);
        const std::size_t end = a.offsets[row + 1];
        std::size_t at = a.offsets[row];
        T even = S::zero();
        T odd = S::zero();
        for (; at + 1 < end; at += 2) {
          add_term(even, values[at], x[origin + steps[at]]);
          add_term(odd, values[at + 1], x[origin + steps[at + 1]]);
        }
        if (at < end) add_term(even, values[at], x[origin + steps[at]]);
        y[row] = S::add(even, odd);
      }
    });
  }

  static void multiply(const Slices& a, Extent /*rows*/, const T* values, const T* x, T* y) {
    a.columns.with_steps([&](const auto* steps) {
      for (LocalIndex lane = 0; lane < a.lanes.size(); ++lane) {
        std::size_t at = a.starts[lane / a.lanes_per_slice] + lane % a.lanes_per_slice;
        T sum = S::zero();
        for (LocalIndex k = 0; k < a.lanes[lane].length; ++k, at += a.lanes_per_slice) {
          add_term(sum, values[at], x[a.columns.base + steps[at]]);
        }
        deliver(a, a.lanes[lane], sum, y);
      }
    });
  }

  /// A row's first piece always comes before its later ones.
  static void deliver(const Slices& a, Slices::Lane lane, T sum, T* y) {
    if (lane.target < a.height) {
      y[lane.target] = sum;
    } else if (lane.target != padding) {
      y[a.row_of(lane)] = S::add(y[a.row_of(lane)], sum);
    }
  }

  static constexpr LocalIndex tile_lanes = 4;

  // The lanes sum their segments side by side without a branch, and are then stitched together.
  static void multiply(const Tiles& a, Extent /*rows*/, const T* values, const T* x, T* y) {
    if (a.rows.size() < a.height) std::fill_n(y, a.height, S::zero());
    for (std::size_t first_lane = 0; first_lane < a.lanes.size(); first_lane += tile_lanes) {
      const Tiles::Lane* lanes = &a.lanes[first_lane];
      const std::size_t first = first_lane * Tiles::depth;
      const std::size_t entries = a.entries - first;
      std::array<std::array<T, Tiles::depth + 1>, tile_lanes> segments;
      std::array<T, tile_lanes> sums;
      std::array<LocalIndex, tile_lanes> counts{};
      sums.fill(S::zero());
      for (auto& lane_segments : segments) lane_segments[0] = S::zero();
      for (std::size_t k = 0, at = first; k < Tiles::depth; ++k) {
        for (std::size_t lane = 0; lane < tile_lanes; ++lane, ++at) {
          if (lane * Tiles::depth + k >= entries) continue;
          const LocalIndex starts = lanes[lane].flags >> k & 1;
          const std::array<T, 2> before{sums[lane], S::zero()};
          sums[lane] = S::add(before[starts], S::multiply(values[at], x[a.columns[at]]));
          segments[lane][counts[lane] += starts] = sums[lane];
        }
      }
      for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
        const LocalIndex* rows = &a.rows[lanes[lane].started];
        if (lanes[lane].started > 0) y[rows[-1]] = S::add(y[rows[-1]], segments[lane][0]);
        for (LocalIndex i = 0; i < counts[lane]; ++i) y[rows[i]] = segments[lane][i + 1];
      }
    }
  }

  template <class AnyLayout>
  static void add_mirrored(const AnyLayout& a, Extent rows, const T* values,
                           MirroredVectors vectors) {
    a.for_each(rows, [=](LocalIndex row, LocalIndex column, LocalIndex at) {
      add_term(as<T>(vectors.y_by_row)[row], values[at], as<T>(vectors.x_by_column)[column]);
      add_term(as<T>(vectors.y_by_column)[column], values[at], as<T>(vectors.x_by_row)[row]);
    });
  }
};

/// Calls `Loops::multiply` for the layout.
template <class Loops, class T>
void multiply_with(const Laid& a, const T* x, T* y) {
  const T* values = as<T>(a.values.bytes().data());
  std::visit(
      [&](const auto& layout) {
        Loops::multiply(layout, {0, layout.height}, values, x, y);
      },
      a.layout);
}

/// Goes in stretches, so that the diagonal's product is still in the cache when the rest is added.
template <class Loops, class T>
void add_mirrored_with(const Laid* diagonal, const Laid& a, MirroredVectors vectors) {
  constexpr std::size_t stretch = std::size_t{2} * Diagonals::granule * Bitmasks::granule;
  const auto run = [&]<class AnyLayout>(const AnyLayout& layout) {
    if constexpr (requires { AnyLayout::granule; }) {
      for (std::size_t first = 0; first < layout.height; first += stretch) {
        const Extent rows{first, std::min(stretch, layout.height - first)};
        if (diagonal != nullptr) {
          Loops::multiply(std::get<Diagonals>(diagonal->layout), rows,
                          as<T>(diagonal->values.bytes().data()), as<T>(vectors.x_by_row),
                          as<T>(vectors.y_by_row));
        }
        Loops::add_mirrored(layout, rows, as<T>(a.values.bytes().data()), vectors);
      }
    }
  };
  std::visit(run, a.layout);
}

}  // namespace skerry::detail::cpu
