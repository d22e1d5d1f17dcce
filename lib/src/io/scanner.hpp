#pragma once

#include <array>
#include <charconv>
#include <complex>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "io/fields.hpp"
#include "io/formats.hpp"
#include "skerry/detail/io/text_words.hpp"

namespace skerry::detail {

/// The fast way through a line that is spelt as programs print it. Each step says whether it found
/// what it is named for. It never complains: whatever it does not know is left to Fields.
class Scanner {
 public:
  Scanner(const char* at, const char* block_end, const Layout& layout)
      : at_(at),
        block_end_(block_end),
        separator_(layout.separator),
        decimal_mark_(layout.decimal.mark) {}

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
  template <class Integer>
  bool natural(Integer& value) {
    std::uint64_t sum = 0;
    const std::ptrdiff_t digits = append_digits(sum);
    value = static_cast<Integer>(sum);
    return digits > 0 && digits <= most_digits && sum >> 63 == 0;
  }

  /// The same without a leading zero.
  bool id(std::uint64_t& value) {
    const char* start = at_;
    return natural(value) && (*start != '0' || at_ == start + 1);
  }

  bool literal(std::string_view expected) {
    if (!std::string_view(at_, block_end_).starts_with(expected)) return false;
    at_ += expected.size();
    return true;
  }

  /// A name that has nothing to trim or undo, and no look of a comment. It may stand in quotes.
  bool name(std::string_view& text) {
    const bool quoted = letter('"');
    text = plain_text(quoted ? '"' : separator_);
    if (text.empty() || text.back() == ' ' || (quoted && !letter('"'))) return false;
    const char first = text.front();
    return first > '\'' || (first != '#' && first != '%' && first != ' ' && first != '\'');
  }

  /// Any field without control characters or quotes within.
  bool skip_field() {
    const bool quoted = letter('"');
    const std::string_view text = plain_text(quoted ? '"' : separator_);
    if (quoted) return letter('"');
    return text.empty() ? separator_ != ' ' : text.front() != '#' && text.front() != '%';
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
    const char* start = at_;
    if (short_decimal(value)) return true;
    const auto [stop, failure] = std::from_chars(start, block_end_, value);
    at_ = stop;
    return failure == std::errc() && decimal_mark_ == '.';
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

  std::string_view plain_text(char end) {
    const char* start = at_;
    for (std::size_t length = 8; length == 8; at_ += length) {
      const TextWord word = word_at(at_);
      TextWord stops = marks_below(word, ' ') | marks_of(word, end) | marks_of(word, '"');
      // These two bytes may start an invisible character.
      if ((word & 0x80 * each_byte) != 0) stops |= marks_of(word, '\xC2') | marks_of(word, '\xEF');
      length = before_mark(stops);
    }
    return {start, at_};
  }

  // Up to 19 digits and a power of ten up to 27 are both exact in a 64-bit significand, so one
  // operation rounds them rightly. Rounding once more, to a double, can go wrong only from the
  // very middle between two doubles. Twice as fast as std::from_chars, which does the rest.
  bool short_decimal(double& value) {
    static constexpr auto powers = [] {
      std::array<long double, 28> table{1};
      for (std::size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] * 10;
      return table;
    }();
    if (std::numeric_limits<long double>::digits != 64) return false;
    const bool minus = letter('-');
    std::uint64_t sum = 0;
    const std::ptrdiff_t whole_digits = append_digits(sum);
    const bool below_one = whole_digits == 1 && sum == 0;
    const bool has_fraction = decimal_mark_ != separator_ && letter(decimal_mark_);
    std::ptrdiff_t power = has_fraction ? -append_digits(sum) : 0;
    const std::ptrdiff_t digits = (below_one ? 0 : whole_digits) - power;
    if (whole_digits - power == 0 || digits > most_digits) return false;
    if (letter('e') || letter('E')) {
      const bool falls = !letter('+') && letter('-');
      std::ptrdiff_t exponent = 0;
      if (!natural(exponent) || exponent > 100) return false;
      power += falls ? -exponent : exponent;
    }
    const auto step = static_cast<std::size_t>(std::abs(power));
    if (step >= powers.size()) return false;
    const auto exact = static_cast<long double>(sum);
    const long double wide = power < 0 ? exact / powers[step] : exact * powers[step];
    std::uint64_t significand = 0;
    std::memcpy(&significand, &wide, sizeof significand);
    value = static_cast<double>(wide) * (minus ? -1 : 1);
    return (significand & 0x7FF) != 0x400;
  }

  std::ptrdiff_t append_digits(std::uint64_t& sum) {
    static constexpr std::array<std::uint64_t, 9> powers{
        1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
    const char* start = at_;
    for (std::size_t length = 8; length == 8; at_ += length) {
      TextWord word = word_at(at_) ^ '0' * each_byte;
      length = before_mark(((word + 0x76 * each_byte) | word) & 0x80 * each_byte);
      if (length == 0) break;
      // Neighbouring digits join into pairs, the pairs into fours, and the fours into the number.
      word <<= 64 - 8 * length;
      word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
      word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
      sum = sum * powers[length] + (word * (1 + (10'000ULL << 32)) >> 32);
    }
    return at_ - start;
  }

  const char* at_;
  const char* block_end_;
  char separator_;
  char decimal_mark_;
};

template <class Parse>
[[gnu::noinline]] void out_of_line(Parse& parse, std::string_view line) {
  parse(line);
}

/// Offers each line of a block to `scan(Scanner&)`, and those that it declines to `parse(line)`.
/// A scan that declines must leave the chunk as it was. The scan is inlined whole, which keeps the
/// scanner in registers.
template <class Scan, class Parse>
[[gnu::flatten]] void for_each_line(std::string_view block, const Layout& layout, Chunk& chunk,
                                    Scan&& scan, Parse&& parse) {
  const char* end = block.data() + block.size();
  for (const char* at = block.data(); at != end; ++chunk.tally.lines) {
    Scanner scanner(at, end, layout);
    if (layout.separator != '\t') scanner.skip_blanks();
    if (scan(scanner)) {
      at = scanner.position();
    } else {
      const std::string_view line = take_line(at);
      out_of_line(parse, line);
      if (layout.has_quoted_lines) chunk.tally.lines += QuotedLines::breaks_in(line);
    }
  }
}

}  // namespace skerry::detail
