#include <fmt/format.h>

#include <bit>

#include "opencl/opencl_device.hpp"
#include "skerry/detail/chain_table.hpp"

namespace skerry::detail::opencl {

void OpenClDevice::fill_chain_table(std::span<const Index> dimensions, ChainTable& table) {
  constexpr std::size_t splits_per_lane = 4;
  Kernel fill_diagonal =
      kernel(build({"chain.cl"}, fmt::format("-DSATURATES={:d}", !never_overflows(dimensions))),
             "fill_diagonal");
  const Buffer<Index> host_dimensions(dimensions);
  const Resident on_device = upload(host_dimensions);
  const Resident cells = result_in(table.cells);
  for (std::size_t span = 0; span < table.factors; ++span) {
    const std::size_t lanes =
        std::clamp<std::size_t>(std::bit_floor(span / splits_per_lane), 1, group_size_);
    launch_over(*this, fill_diagonal, (table.factors - span) * lanes, cells, on_device,
                to_uint(table.factors), to_uint(span), to_uint(lanes));
  }
  cells->bring(table.cells.size() * sizeof(cl_ulong));
  wait();
}

}  // namespace skerry::detail::opencl
