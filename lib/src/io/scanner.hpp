#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <complex>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "io/fields.hpp"
#include "io/formats.hpp"

namespace skerry::detail {

/// The fast way through a line that is spelt as programs print it. Each step says whether it found
/// what it is named for. It never complains: whatever it does not know is left to Fields.
class Scanner {
 public:
  Scanner(const char* at, const char* block_end, const Layout& layout)
      : at_(at),
        block_end_(block_end),
        separator_(layout.separator),
        decimal_point_(layout.decimal.mark == '.') {}

  const char* position() const { return at_; }

  void skip_blanks() {
    while (is_blank(*at_)) ++at_;
  }

  bool letter(char expected) {
    if (*at_ != expected) return false;
    ++at_;
    return true;
  }

  bool separator() {
    if (separator_ == ' ' ? !is_blank(*at_) : *at_ != separator_) return false;
    for (++at_; *at_ == ' ' || (*at_ == '\t' && separator_ != '\t');) ++at_;
    return true;
  }

  /// Steps to the next line, if only blanks are left of this one.
  bool line_end() {
    if (letter('\n')) return true;
    const char* end = at_;
    while (is_blank(*end)) ++end;
    if (!is_line_end(*end)) return false;
    at_ = past_line_end(end);
    return true;
  }

  /// A number below 2^63, without a sign.
  bool natural(std::int64_t& value) {
    const char* start = at_;
    std::uint64_t sum = 0;
    append_digits(sum);
    value = static_cast<std::int64_t>(sum);
    return at_ != start && at_ - start <= most_digits && value >= 0;
  }

  /// One of 1..size, as counted from 0.
  bool index(Index size, Index& value) { return natural(value) && value >= 1 && value-- <= size; }

  bool number(std::int64_t& value) {
    const bool minus = letter('-');
    if (!natural(value)) return false;
    if (minus) value = -value;
    return true;
  }

  bool number(double& value) {
    // Most weights are small whole numbers, which need no rounding.
    const char* start = at_;
    std::int64_t whole = 0;
    if (natural(whole) && *at_ <= ' ') {
      value = static_cast<double>(whole);
      return true;
    }
    const auto [stop, failure] = std::from_chars(start, block_end_, value);
    at_ = stop;
    return failure == std::errc() && decimal_point_;
  }

  bool number(std::complex<double>& value) {
    double real = 0;
    double imaginary = 0;
    if (!number(real) || !separator() || !number(imaginary)) return false;
    value = {real, imaginary};
    return true;
  }

 private:
  static constexpr std::ptrdiff_t most_digits = 19;  // Any more may not fit in 64 bits.

  // Takes eight characters at a time, so that a number's length costs no mispredicted branch.
  void append_digits(std::uint64_t& sum) {
    static_assert(std::endian::native == std::endian::little);
    static constexpr std::array<std::uint64_t, 9> powers{
        1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    for (std::size_t length = 8; length == 8; at_ += length) {
      std::uint64_t word = 0;
      std::memcpy(&word, at_, sizeof word);
      word ^= '0' * each_byte;
      const std::uint64_t others = ((word + 0x76 * each_byte) | word) & 0x80 * each_byte;
      length = static_cast<std::size_t>(std::countr_zero(others)) / 8;
      if (length == 0) return;
      // Neighbouring digits join into pairs, the pairs into fours, and the fours into the number.
      word <<= 64 - 8 * length;
      word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
      word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
      sum = sum * powers[length] + (word * (1 + (10'000ULL << 32)) >> 32);
    }
  }

  const char* at_;
  const char* block_end_;
  char separator_;
  bool decimal_point_;
};

/// Offers each line of a block to `scan(Scanner&)`, and those that it declines to `parse(line)`.
/// A scan that declines must leave the chunk as it was.
template <class Scan, class Parse>
void for_each_line(std::string_view block, const Layout& layout, Chunk& chunk, Scan&& scan,
                   Parse&& parse) {
  const char* end = block.data() + block.size();
  for (const char* at = block.data(); at != end; ++chunk.tally.lines) {
    Scanner scanner(at, end, layout);
    if (layout.separator != '\t') scanner.skip_blanks();
    if (scan(scanner)) {
      at = scanner.position();
    } else {
      parse(take_line(at));
    }
  }
}

}  // namespace skerry::detail
