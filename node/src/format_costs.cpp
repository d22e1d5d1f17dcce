#include "skerry/detail/format_costs.hpp"

#include <algorithm>
#include <cmath>

#include "skerry/detail/formats/diagonals.hpp"

namespace skerry::detail {

double EntryCost::seconds(double value_bytes, const CostFigures& figures) const {
  return std::hypot((value_bytes + index_bytes) / figures.bandwidth,
                    operations * figures.operation);
}

EntryCost csr_cost(double row_length, double column_bytes, bool mirrored) {
  return {column_bytes + sizeof(LocalIndex) / row_length, (mirrored ? 4 : 1) + 4 / row_length};
}

EntryCost bitmask_cost(BlockShape shape, double blocks, double full, bool mirrored) {
  constexpr double misprediction = 8;
  const double per_row = std::lerp(1.5, 0.5, full) * (mirrored ? 1.6 : 1);
  const double per_block = (mirrored ? 4 : 1.5) + misprediction * full * (1 - full);
  return {blocks * (sizeof(LocalIndex) + sizeof(std::uint16_t)),
          blocks * (per_block + per_row * shape.rows)};
}

// Runs that are nearly empty belong to no mesh, so slices do not share them.
EntryCost diagonals_cost(double fill, bool mirrored) {
  const double share = fill / Diagonals::granule;
  const double per_run = std::lerp(11.0, 6.0, std::pow(share, 8)) * (mirrored ? 2.2 : 1);
  return {std::max(0.0, 1 - 2 * share) * sizeof(Diagonals::Run) / fill, per_run / fill};
}

}  // namespace skerry::detail
