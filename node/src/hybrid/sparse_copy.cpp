#include "hybrid/sparse_copy.hpp"

#include <cstring>

namespace skerry::detail::hybrid {
namespace {

constexpr std::size_t largest_item = 8;
constexpr std::size_t largest_batch = 1 << 20;

}  // namespace

SparseCopy::SparseCopy(opencl::OpenClDevice& device, std::size_t items)
    : device_(device),
      kernel_(device.kernel(device.build({"sparse_copy.cl"}, ""), "carry")),
      words_(words_for(items)),
      chosen_(items),
      places_(device,
              std::min({items, largest_batch, device.info().largest_allocation / largest_item})),
      packed_(device, places_.size() * largest_item) {}

void SparseCopy::carry(Side to, const opencl::Memory& memory, std::byte* host,
                       std::size_t item_bytes, std::span<const LocalIndex> places) {
  const Extent bytes{0, places.size() * item_bytes};
  std::ranges::copy(places, places_.write({0, places.size()}).begin());
  if (to == Side::device) {
    const HostView<std::byte> packed = packed_.write(bytes);
    for (std::size_t i = 0; i < places.size(); ++i)
      std::memcpy(&packed[i * item_bytes], host + places[i] * item_bytes, item_bytes);
  }
  launch_over(device_, kernel_, places.size(), &memory, places_, opencl::to_uint(places.size()),
              opencl::to_uint(item_bytes / sizeof(cl_uint)), packed_, cl_uint{to == Side::device});
  if (to == Side::device) return;
  const HostView<const std::byte> packed = packed_.read(bytes);
  for (std::size_t i = 0; i < places.size(); ++i)
    std::memcpy(host + places[i] * item_bytes, &packed[i * item_bytes], item_bytes);
}

}  // namespace skerry::detail::hybrid
