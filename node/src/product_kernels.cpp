#include "skerry/detail/product_kernels.hpp"

#include <fmt/format.h>

#include <bit>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry::detail {

void require_valid(const Tuning& tuning, ProductVariant variant, Type type) {
  require_valid_schedule(tuning, bytes_of(type));
  require(!is_scheduled(tuning) || variant == ProductVariant::csr,
          "a schedule is for the variant csr, not " + to_string(variant));
  const BlockShape block = tuning.block.value_or(BlockShape{});
  require(block.rows >= 1 && block.rows <= BlockShape::most && block.columns >= 3 &&
              block.columns <= BlockShape::most,
          "a register block has 1 to 4 rows and 3 or 4 columns");
  const int group_size = tuning.group_size.value_or(32);
  require(group_size >= 32 && std::has_single_bit(to_size(group_size)),
          "a work-group's size is a power of two from 32 up");
  const int near = tuning.near_diagonals.value_or(0);
  require(near >= 0 && near <= Tuning::most_near_diagonals,
          fmt::format("the near diagonals number from 0 to {}", Tuning::most_near_diagonals));
}

void TermBin::grow() {
  Buffer<std::byte> larger(2 * bytes_.size() + 4096);
  std::copy_n(bytes_.data(), used_, larger.data());
  bytes_ = std::move(larger);
}

std::size_t TwoWayPanels::terms(std::span<const LocalIndex> places, bool transposed,
                                std::size_t step) const {
  std::size_t count = 0;
  for (const Panel& panel : pushed(transposed)) {
    const Rows rows = panel.rows();
    for (std::size_t i = 0; i < places.size(); i += step) {
      const LocalIndex row = places[i] - panel.first_row;
      if (row < rows.height()) count += rows.length(row);
    }
  }
  return count * step;
}

}  // namespace skerry::detail
