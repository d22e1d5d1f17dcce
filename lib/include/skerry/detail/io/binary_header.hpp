#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "skerry/detail/io/file.hpp"
#include "skerry/index.hpp"

namespace skerry::detail {

/// The first bytes of a `.skb` file, exactly as docs/formats.md lays them out.
struct BinaryHeader {
  enum Section : std::uint8_t { tuples, values, ids };
  enum class Ids : std::uint8_t { consecutive, signed_numbers, unsigned_numbers, names };

  /// The line ends show whether the file was ever copied as text.
  static constexpr std::array<char, 8> signature{'\x89', 'S', 'K', 'B', '\r', '\n', '\x1A', '\n'};
  static constexpr std::uint32_t current_version = 1;

  std::array<char, 8> magic = signature;
  std::uint32_t version = current_version;
  std::uint8_t symmetry = 0;    ///< A Symmetry.
  std::uint8_t value_kind = 0;  ///< The index of the alternative of Values.
  std::uint8_t id_kind = 0;
  std::uint8_t reserved = 0;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::int64_t first_id = 0;
  std::array<std::uint64_t, 3> bytes{};  ///< By Section, like the checksums.
  std::array<std::uint32_t, 3> checksums{};
  std::uint32_t header_checksum = 0;

  /// Throws an Error unless the header is intact, makes sense, and fits the file's length.
  static BinaryHeader read(const File& file);

  void seal();
  std::uint64_t offset(Section section) const;
  bool contains(std::span<const Tuple> places) const;
  /// Throws an Error unless `found` is the section's checksum.
  void check(Section section, std::uint32_t found, const std::string& path) const;
};

/// Whether the file starts like a binary one, or is named like one.
bool looks_binary(const Source& source);

}  // namespace skerry::detail
