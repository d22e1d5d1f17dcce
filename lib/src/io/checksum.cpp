#include "skerry/detail/io/checksum.hpp"

#include <zlib.h>

#ifdef SKERRY_HAS_LIBDEFLATE
#include <libdeflate.h>
#endif

namespace skerry::detail {

void Checksum::add(std::string_view more) {
  if (more.empty()) return;
  bytes += more.size();
#ifdef SKERRY_HAS_LIBDEFLATE
  // It uses the processor's carry-less multiplication, which zlib does not.
  crc = libdeflate_crc32(crc, more.data(), more.size());
#else
  crc = static_cast<std::uint32_t>(
      crc32_z(crc, reinterpret_cast<const Bytef*>(more.data()), more.size()));
#endif
}

Checksum Checksum::joined(std::span<const Checksum> stretches) {
  Checksum all;
  for (const Checksum& next : stretches) {
    all.crc = static_cast<std::uint32_t>(
        crc32_combine(all.crc, next.crc, static_cast<z_off_t>(next.bytes)));
    all.bytes += next.bytes;
  }
  return all;
}

}  // namespace skerry::detail
