#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace skerry::detail {

/// The CRC-32 of some bytes, as gzip has it.
struct Checksum {
  std::uint64_t bytes = 0;
  std::uint32_t crc = 0;

  void add(std::string_view more);

  /// The checksum of stretches that lie one after the other.
  static Checksum joined(std::span<const Checksum> stretches);
};

}  // namespace skerry::detail
