#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Text, eight characters at a time, so that a field's length costs no mispredicted branch. Two
// more words must be readable after the text.
namespace skerry::detail {

static_assert(std::endian::native == std::endian::little);

using TextWord = std::uint64_t;

inline constexpr TextWord each_byte = 0x0101010101010101;

inline TextWord word_at(const char* text) {
  TextWord word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// The top bit of the first byte that is below `bound`, which is at most 128. Later bytes may be
/// marked wrongly.
constexpr TextWord marks_below(TextWord word, char bound) {
  return (word - static_cast<unsigned char>(bound) * each_byte) & ~word & 0x80 * each_byte;
}

/// The same for the first byte that is `letter`.
constexpr TextWord marks_of(TextWord word, char letter) {
  return marks_below(word ^ static_cast<unsigned char>(letter) * each_byte, 1);
}

/// How many bytes come before the first that is marked; 8 if none is.
constexpr std::size_t before_mark(TextWord marks) {
  return static_cast<std::size_t>(std::countr_zero(marks)) / 8;
}

/// The word with zeros after its first marked byte.
constexpr TextWord up_to_mark(TextWord word, TextWord marks) {
  return word & (marks ^ (marks - 1));
}

}  // namespace skerry::detail
