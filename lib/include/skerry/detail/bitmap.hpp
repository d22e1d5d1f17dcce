#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace skerry::detail {

/// Bitmaps are plain arrays of words: bit i is bit i % 64 of word i / 64.
using Word = std::uint64_t;
inline constexpr std::uint32_t word_bits = 64;

constexpr std::size_t words_for(std::size_t bits) {
  return (bits + word_bits - 1) / word_bits;
}

constexpr Word bit_of(std::size_t i) {
  return Word{1} << i % word_bits;
}

constexpr std::uint32_t count_bits(Word word) {
  // Compilers make this one instruction where they may; std::popcount is a call where they may not.
  word -= word >> 1 & 0x5555555555555555;
  word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
  return static_cast<std::uint32_t>(
      ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

/// Flags that a vectorised loop has set, as bits.
inline Word word_of(const std::array<bool, word_bits>& flags) {
  constexpr Word gathering =
      std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
  const auto eights = std::bit_cast<std::array<Word, 8>>(flags);
  Word word = 0;
  for (std::size_t k = 0; k < eights.size(); ++k) word |= eights[k] * gathering >> 56 << 8 * k;
  return word;
}

inline bool test_bit(const Word* bitmap, std::size_t i) {
  return (bitmap[i / word_bits] >> i % word_bits & 1) != 0;
}

inline void set_bit(Word* bitmap, std::size_t i) {
  bitmap[i / word_bits] |= bit_of(i);
}

/// Sets a bit that other threads may be setting too. True for the one call that changed it.
inline bool claim_bit(Word* bitmap, std::size_t i) {
  const std::atomic_ref<Word> word(bitmap[i / word_bits]);
  const Word bit = bit_of(i);
  return (word.load(std::memory_order_relaxed) & bit) == 0 &&
         (word.fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
}

/// Calls `visit(b)` for each set bit b of a word, from the lowest up.
template <class Visit>
inline void for_each_bit(Word word, Visit&& visit) {
  for (; word != 0; word &= word - 1) visit(static_cast<std::uint32_t>(std::countr_zero(word)));
}

}  // namespace skerry::detail
