#include "skerry/detail/schedule/settings.hpp"

#include <fmt/format.h>

#include "schedule/tile.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {

void require_valid_schedule(const Tuning& tuning, std::size_t value_bytes) {
  if (tuning.partitioner) require_partitioner(*tuning.partitioner);
  require(tuning.part_capacity.value_or(2 * value_bytes) >= 2 * value_bytes,
          fmt::format("a part needs a capacity of at least {} bytes, for one entry of x and of y",
                      2 * value_bytes));
}

double partitioning_bytes(const Tuning& tuning, double value_bytes, double entries, double cells) {
  if (!is_scheduled(tuning)) return 0;
  if (tuning.partitioner == Partitioner::metis) return 200 * entries;
  const auto side = static_cast<double>(square_side(part_bytes(tuning) / to_size(value_bytes)));
  return 6 * entries + 160 * std::min(entries, cells / side / side);
}

}  // namespace skerry::detail
