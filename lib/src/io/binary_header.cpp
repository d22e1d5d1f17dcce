#include "skerry/detail/io/binary_header.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstddef>
#include <limits>

#include "io/fields.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/checksum.hpp"

namespace skerry::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "the arrays are read as they lie");
static_assert(sizeof(BinaryHeader) == 80 && sizeof(Tuple) == 12);

std::uint32_t checksum_of(const BinaryHeader& header) {
  Checksum sum;
  sum.add({reinterpret_cast<const char*>(&header), offsetof(BinaryHeader, header_checksum)});
  return sum.crc;
}

void check_sum(const char* part, std::uint32_t found, std::uint32_t expected,
               const std::string& path) {
  if (found == expected) return;
  throw content_error(path, fmt::format("is damaged: found the checksum {:08x} for its {}, "
                                        "expected {:08x}",
                                        found, part, expected));
}

bool ids_make_sense(const BinaryHeader& header) {
  using Ids = BinaryHeader::Ids;
  const std::uint64_t bytes = header.bytes[BinaryHeader::ids];
  switch (static_cast<Ids>(header.id_kind)) {
    case Ids::consecutive: {
      const auto steps = static_cast<Index>(std::max<std::uint64_t>(header.rows, 1) - 1);
      return bytes == 0 && header.first_id <= std::numeric_limits<Index>::max() - steps;
    }
    case Ids::signed_numbers:
    case Ids::unsigned_numbers:
      return header.rows == header.columns && bytes == header.rows * sizeof(std::int64_t);
    case Ids::names:
      return header.rows == header.columns;
  }
  return false;
}

bool makes_sense(const BinaryHeader& header) {
  constexpr std::array<std::uint64_t, 4> value_bytes{0, 8, 8, 16};
  constexpr std::uint64_t longest_section = std::uint64_t{1} << 60;
  for (const std::uint64_t bytes : header.bytes) {
    if (bytes > longest_section) return false;
  }
  const std::uint64_t tuples = header.bytes[BinaryHeader::tuples] / sizeof(Tuple);
  return header.symmetry <= 3 && header.value_kind <= 3 && header.reserved == 0 &&
         header.rows <= to_size(max_dimension) && header.columns <= to_size(max_dimension) &&
         (header.symmetry == 0 || header.rows == header.columns) &&
         header.bytes[BinaryHeader::tuples] == tuples * sizeof(Tuple) &&
         header.bytes[BinaryHeader::values] == tuples * value_bytes[header.value_kind] &&
         ids_make_sense(header);
}

}  // namespace

BinaryHeader BinaryHeader::read(const File& file) {
  BinaryHeader header;
  const std::size_t got = file.read(0, &header, sizeof header);
  const std::string& path = file.name();
  if (header.magic != signature) {
    throw content_error(path, fmt::format("found {}, expected the signature of a .skb file",
                                          shown({header.magic.data(), header.magic.size()})));
  }
  if (header.version != current_version) {
    throw content_error(path, fmt::format("found version {} of the format, expected {}; a newer "
                                          "Skerry may read it",
                                          header.version, current_version));
  }
  if (got == sizeof header) {
    check_sum("header", checksum_of(header), header.header_checksum, path);
    if (!makes_sense(header)) throw content_error(path, "its header contradicts itself");
  }
  const std::uint64_t expected = header.offset(ids) + header.bytes[ids];
  if (got < sizeof header || file.size() != expected) {
    throw content_error(path, fmt::format("found {} bytes, expected {}{}", file.size(), expected,
                                          file.size() < expected ? "; the file is cut off" : ""));
  }
  return header;
}

void BinaryHeader::seal() {
  header_checksum = checksum_of(*this);
}

std::uint64_t BinaryHeader::offset(Section section) const {
  return sizeof(BinaryHeader) + (section > tuples ? bytes[tuples] : 0) +
         (section > values ? bytes[values] : 0);
}

bool BinaryHeader::contains(std::span<const Tuple> places) const {
  // An index that is too large makes a difference negative, and so sets the top bit.
  const Index last_row = static_cast<Index>(rows) - 1;
  const Index last_column = static_cast<Index>(columns) - 1;
  Index signs = 0;
  for (const Tuple& place : places)
    signs |= (last_row - place.row()) | (last_column - place.column());
  return signs >= 0;
}

void BinaryHeader::check(Section section, std::uint32_t found, const std::string& path) const {
  constexpr std::array names{"tuples", "values", "ids"};
  check_sum(names[section], found, checksums[section], path);
}

bool looks_binary(const Source& source) {
  std::array<char, 4> start{};
  File::for_reading(source).read(0, start.data(), start.size());
  return std::equal(start.begin(), start.end(), BinaryHeader::signature.begin()) ||
         lower_case(source.name).ends_with(".skb");
}

}  // namespace skerry::detail
