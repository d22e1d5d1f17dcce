#include "opencl/scan.hpp"

#include <fmt/format.h>

namespace skerry::detail::opencl {

Scan::Scan(OpenClDevice& device, std::size_t most)
    : device_(device), program_(device.build({"scan.cl"}, fmt::format("-DSCAN_DEPTH={}", depth))) {
  while (most > tile_) {
    most = divide_up(most, tile_);
    levels_.push_back(device.allocate(most * sizeof(cl_uint)));
  }
}

}  // namespace skerry::detail::opencl
