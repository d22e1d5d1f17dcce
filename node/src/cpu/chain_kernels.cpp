#include <array>

#include "cpu/cpu_device.hpp"
#include "skerry/detail/chain_table.hpp"

namespace skerry::detail::cpu {

void fill_chain_table(std::span<const Index> dimensions, ChainTable& table, Resources resources) {
  if (!never_overflows(dimensions))
    return table.fill_by_steps(resources.threads, DenseStep{dimensions});

  table.fill(resources.threads, [&](std::size_t first, std::size_t last) {
    const std::uint64_t* lefts = table.lefts(first);
    const std::uint64_t* rights = table.rights(last);
    const Index* inner = dimensions.data() + 1;
    const std::uint64_t outer = to_size(dimensions[first]) * to_size(dimensions[last + 1]);
    const auto cost = [&](std::size_t k) {
      return lefts[k] + rights[k] + outer * to_size(inner[k]);
    };
    std::array<std::uint64_t, 4> least{too_costly, too_costly, too_costly, too_costly};
    std::size_t split = first;
    for (; split + least.size() <= last; split += least.size()) {
      for (std::size_t k = 0; k < least.size(); ++k) least[k] = std::min(least[k], cost(split + k));
    }
    for (; split < last; ++split) least[0] = std::min(least[0], cost(split));
    return std::ranges::min(least);
  });
}

}  // namespace skerry::detail::cpu
