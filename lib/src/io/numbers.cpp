#include "io/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "io/fields.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/line_blocks.hpp"

namespace skerry::detail {
namespace {

constexpr std::string_view digits = "0123456789";

bool all_digits(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= '0' && c <= '9'; });
}

// Removes a sign, and says whether it was a minus. Typesetters have one of their own.
bool take_sign(std::string_view& text) {
  for (const std::string_view minus : {"-", "\xE2\x88\x92"}) {
    if (!text.starts_with(minus)) continue;
    text.remove_prefix(minus.size());
    return true;
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  return false;
}

template <class T>
std::errc convert(std::string_view text, T& value) {
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, value);
  return stop == end ? failure : std::errc::invalid_argument;
}

// The digits of a whole number that is spelt with a point or an exponent, or else nothing.
std::string whole_digits(std::string_view text) {
  const std::size_t letter = std::min(text.find_first_of("eEdD"), text.size());
  const std::size_t point = std::min(text.find('.'), letter);
  std::size_t shift = 0;
  if (letter < text.size()) {
    std::string_view exponent = text.substr(letter + 1);
    if (take_sign(exponent) || convert(exponent, shift) != std::errc()) return {};
  }
  const std::string_view fraction = text.substr(point, letter - point).substr(point < letter);
  const std::string_view whole = text.substr(0, point);
  if (shift > fraction.size()) {
    // R writes 100000 as 1e+05. Excel's 1.2E+11 and the six digits of printf's %g may be rounded.
    const bool is_round = text.substr(letter).starts_with("e+") && whole.size() == 1 &&
                          fraction.size() < 5 && shift < 16;
    return is_round ? fmt::format("{}{:0<{}}", whole, fraction, shift) : "";
  }
  const bool exact = fraction.find_first_not_of('0', shift) == fraction.npos;
  if (!exact || may_group_thousands(text, '.')) return {};
  return fmt::format("{}{}", whole, fraction.substr(0, shift));
}

// Whether a number that is out of range is so because it is too close to zero.
bool is_tiny(std::string_view text) {
  const std::size_t letter = std::min(text.find_first_of("eE"), text.size());
  const auto point = static_cast<double>(std::min(text.find('.'), letter));
  const auto first_digit = static_cast<double>(text.find_first_not_of("0."));
  std::string_view exponent = text.substr(std::min(letter + 1, text.size()));
  const double sign = take_sign(exponent) ? -1 : 1;
  double size = exponent.empty() ? 0 : HUGE_VAL;
  convert(exponent, size);
  return point - first_digit + sign * size < 0;
}

// Reads a number with a decimal point. Fortran writes 1.0D+00, and 1.0+100 when room is short.
std::errc convert_real(std::string spelling, double& value) {
  const std::size_t end = spelling.find_first_not_of("0123456789.");
  if (end == 0 && spelling[0] == '-') return std::errc::invalid_argument;
  if (end != spelling.npos && end > 0) {
    const char next = spelling[end];
    const bool bare_exponent = (next == '+' || next == '-') && spelling.size() == end + 4 &&
                               spelling.find('.') != spelling.npos;
    if (next == 'd' || next == 'D') spelling[end] = 'e';
    if (bare_exponent) spelling.insert(end, 1, 'e');
  }
  const std::errc failure = convert(spelling, value);
  if (failure != std::errc::result_out_of_range || !is_tiny(spelling)) return failure;
  value = 0;
  return {};
}

std::string with_point(std::string_view text) {
  std::string spelling(text);
  std::replace(spelling.begin(), spelling.end(), ',', '.');
  return spelling;
}

}  // namespace

bool may_group_thousands(std::string_view text, char mark) {
  take_sign(text);
  text = text.substr(0, text.find(mark == ',' ? '.' : ','));
  const std::size_t lead = text.find_first_not_of(digits);
  if (lead == 0 || lead > 3 || text.front() == '0') return false;
  for (text.remove_prefix(lead); !text.empty(); text.remove_prefix(4)) {
    if (text.size() < 4 || text.front() != mark || !all_digits(text.substr(1, 3))) return false;
  }
  return true;
}

std::optional<Whole> whole_number(std::string_view text) {
  const bool minus = take_sign(text);
  if (text.empty() || !all_digits(text.substr(0, 1))) return std::nullopt;
  std::uint64_t size = 0;
  if (convert(text, size) != std::errc() && convert(whole_digits(text), size) != std::errc()) {
    return std::nullopt;
  }
  if (minus && size > std::uint64_t{1} << 63) return std::nullopt;
  return Whole{minus ? 0 - size : size, minus && size > 0};
}

bool has_leading_zero(std::string_view text) {
  take_sign(text);
  return text.size() > 1 && text.front() == '0' && all_digits(text);
}

std::int64_t read_integer(std::string_view text, std::string_view what, std::int64_t least,
                          std::int64_t most) {
  const auto whole = whole_number(text);
  if (whole && !whole->needs_unsigned()) {
    if (whole->as_signed() >= least && whole->as_signed() <= most) return whole->as_signed();
  }
  const bool counts_from_zero = least == 1 && whole && whole->bits == 0;
  throw BadLine(fmt::format("found {}, expected {}: a whole number from {} to {}{}", shown(text),
                            what, least, most,
                            counts_from_zero ? " (this format counts from 1, not from 0)" : ""));
}

Index read_index(std::string_view text, std::string_view what, Index size) {
  return read_integer(text, what, 1, size) - 1;
}

double read_real(std::string_view text, std::string_view what, Decimal decimal) {
  std::string_view size = text;
  const bool minus = take_sign(size);
  std::string spelling(size);
  const char other_mark = decimal.mark == '.' ? ',' : '.';
  if (may_group_thousands(size, other_mark)) {
    if (!decimal.stated) {
      throw BadLine(
          fmt::format("found {}, in which '{}' may group thousands or start the "
                      "fraction; give --decimal point or --decimal comma",
                      shown(text), other_mark));
    }
    std::erase(spelling, other_mark);
  }
  if (decimal.doubtful && spelling.find(other_mark) != spelling.npos) {
    throw BadLine(
        fmt::format("found {}, so the '{}' of earlier weights may group thousands; give --decimal "
                    "point or --decimal comma",
                    shown(text), decimal.mark));
  }
  double value = 0;
  const bool wrong_mark = decimal.stated && spelling.find(other_mark) != spelling.npos;
  const std::errc failure =
      wrong_mark ? std::errc::invalid_argument : convert_real(with_point(spelling), value);
  if (failure == std::errc()) return minus ? -value : value;
  throw BadLine(fmt::format("found {}, expected {}: a number{}", shown(text), what,
                            failure == std::errc::result_out_of_range
                                ? " of at most 1.8e308, beyond which it overflows"
                                : ""));
}

bool is_real(std::string_view text) {
  take_sign(text);
  double value = 0;
  return may_group_thousands(text, ',') || may_group_thousands(text, '.') ||
         convert_real(with_point(text), value) != std::errc::invalid_argument;
}

}  // namespace skerry::detail
