#include "cpu/strips.hpp"

#include "skerry/detail/cpu/product_loops.hpp"
#include "skerry/detail/format_costs.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

std::size_t work_of(const Submatrix& matrix) {
  return matrix.entries() + matrix.height;
}

double seconds(EntryCost cost, const ProductSetup& setup) {
  return cost.seconds(static_cast<double>(bytes_of(setup.code.type)), setup.tuning.figures);
}

struct PricedShape {
  BlockShape shape;
  double seconds;
};

PricedShape cheapest_shape(const Rows& rows, const ProductSetup& setup, bool mirrored) {
  PricedShape best{{}, std::numeric_limits<double>::infinity()};
  for (int height = 1; height <= BlockShape::most; ++height) {
    for (const int width : {3, 4}) {
      const BlockShape shape{height, width};
      if (setup.tuning.block.value_or(shape) != shape) continue;
      const Bitmasks::Census census = Bitmasks::census(rows, shape);
      const double time = seconds(bitmask_cost(shape, census.blocks, census.full, mirrored), setup);
      if (time < best.seconds) best = {shape, time};
    }
  }
  return best;
}

}  // namespace

std::vector<Cut> cut_rows(const Submatrix& matrix, std::size_t parts, std::size_t granule,
                          std::size_t tallest) {
  const std::size_t share = divide_up(work_of(matrix), parts);
  std::vector<Cut> cuts;
  for (const Portion& portion : matrix.portions) {
    const std::size_t height = portion.rows().height();
    const auto work_before = [&](std::size_t row) { return portion.offsets[row] + row; };
    for (std::size_t begin = 0; begin < height; begin = cuts.back().rows.end()) {
      std::size_t count = granule;
      for (std::size_t step = granule << std::bit_width(height); step >= granule; step /= 2) {
        const std::size_t end = begin + count + step - granule;
        if (end < height && work_before(end) - work_before(begin) < share) count += step;
      }
      cuts.push_back({&portion, {begin, std::min({count, tallest, height - begin})}});
    }
  }
  return cuts;
}

int threads_for_product(const Submatrix& matrix, int threads) {
  return threads_for(work_of(matrix), threads);
}

std::size_t strips_for(const Submatrix& matrix, int threads) {
  constexpr std::size_t least_work = 1 << 20;
  if (threads == 1) return 1;
  return to_size(threads) *
         std::clamp<std::size_t>(work_of(matrix) / to_size(threads) / least_work, 1, 16);
}

Laid lay_out(const Portion& portion, const Rows& rows, ProductVariant variant,
             const ProductSetup& setup) {
  EntryOrder order;
  SparseLayout layout = [&]() -> SparseLayout {
    switch (variant) {
      case ProductVariant::csr5:
        return Tiles::of(rows, ProductLoops<OrAnd>::tile_lanes, order, 1);
      case ProductVariant::bitmask:
        return Bitmasks::of(
            rows, cheapest_shape(rows, setup, setup.variant == ProductVariant::symmetric).shape,
            order);
      case ProductVariant::diagonals:
        return Diagonals::of(rows, order, 1);
      case ProductVariant::sliced:
        return Slices::of(rows, {.lanes = slice_lanes, .longest_piece = 4096, .window = 2048},
                          order, 1);
      default:
        return Csr::of(rows, true, 1);
    }
  }();
  return {std::move(layout), LaidValues(setup.code.type, portion, rows, std::move(order), 1)};
}

ProductVariant cheapest_mirrored(const Rows& rows, const ProductSetup& setup) {
  if (setup.tuning.block) return ProductVariant::bitmask;
  const double row_length = (rows.entries() + 1.0) / (rows.height() + 1.0);
  const double by_rows = seconds(csr_cost(row_length, sizeof(LocalIndex), true), setup);
  const double by_blocks = cheapest_shape(rows, setup, true).seconds;
  const double by_diagonals = seconds(diagonals_cost(Diagonals::fill(rows), true), setup);
  if (by_diagonals <= std::min(by_rows, by_blocks)) return ProductVariant::diagonals;
  return by_blocks < by_rows ? ProductVariant::bitmask : ProductVariant::csr;
}

}  // namespace skerry::detail::cpu
