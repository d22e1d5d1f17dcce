#include "descriptors.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <bitset>
#include <cstdlib>

namespace skerry::app {
namespace {

constexpr int watched_descriptors = 256;

const auto open_at_start = []() noexcept {
  std::bitset<watched_descriptors> is_open;
  for (int descriptor = 0; descriptor < watched_descriptors; ++descriptor)
    is_open[static_cast<std::size_t>(descriptor)] = fcntl(descriptor, F_GETFD) >= 0;
  return is_open;
}();

}  // namespace

std::string shells_descriptor(int descriptor) {
  const bool is_launched =
      std::getenv("OMPI_COMM_WORLD_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr;
  return fmt::format("/proc/{}/fd/{}", is_launched ? getppid() : getpid(), descriptor);
}

bool is_inherited(int descriptor) {
  return descriptor >= watched_descriptors ||
         (descriptor >= 0 && open_at_start[static_cast<std::size_t>(descriptor)]);
}

}  // namespace skerry::app
