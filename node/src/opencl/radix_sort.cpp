#include "opencl/radix_sort.hpp"

#include <fmt/format.h>

#include <bit>

namespace skerry::detail::opencl {
namespace {

// The entries for each work-item: on a GPU, as many as local memory can stage beside the counters.
std::size_t depth_for(const OpenClDevice& device, std::size_t value_bytes) {
  constexpr std::size_t counters = 8 << 10;
  const std::size_t staged = std::max(value_bytes, sizeof(cl_uint2)) * device.group_size();
  const std::size_t room = std::max(device.local_memory(), 2 * counters) - counters;
  return std::min<std::size_t>(room / staged, device.info().gpu ? 16 : 4);
}

cl_uint key_bits(LocalIndex greatest) {
  return static_cast<cl_uint>(std::bit_width(greatest | 1));
}

}  // namespace

const char* item_of(std::size_t value_bytes) {
  if (value_bytes <= 1) return "uchar";
  return value_bytes == 4 ? "uint" : value_bytes == 8 ? "uint2" : "uint4";
}

RadixSort::RadixSort(OpenClDevice& device, std::size_t entries, std::size_t value_bytes)
    : device_(device),
      entries_(to_uint(entries)),
      depth_(depth_for(device, value_bytes)),
      program_(device.build({"radix_sort.cl"},
                            fmt::format("-DItem={} -DVALUES={:d} -DDEPTH={}", item_of(value_bytes),
                                        value_bytes > 0, depth_))) {}

cl_uint RadixSort::passes_for(LocalIndex greatest) {
  return divide_up(key_bits(greatest), digit_bits);
}

void RadixSort::pass(cl_uint number, LocalIndex greatest, const Arrays& from, const Arrays& to) {
  if (entries_ == 0) return;
  const cl_uint bits = divide_up(key_bits(greatest), passes_for(greatest));
  const std::tuple digit(from.keys, entries_, number * bits, (1U << bits) - 1);
  device_.launch(count_digits_, tiles_, digit, shares_);
  scan_.run(shares_, tiles_ << bits);
  device_.launch(scatter_digits_, tiles_, digit, shares_, from.companions, from.values, to.keys,
                 to.companions, to.values);
}

}  // namespace skerry::detail::opencl
