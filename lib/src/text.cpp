#include "skerry/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "skerry/error.hpp"

namespace skerry {

std::int64_t parse_integer(std::string_view what, std::string_view text, std::int64_t least,
                           std::int64_t most) {
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, value);
  if (failure != std::errc() || stop != end || value < least || value > most) {
    throw Error(Fault::bad_input, fmt::format("{} must be a whole number from {} to {}, not '{}'",
                                              what, least, most, text));
  }
  return value;
}

double parse_real(std::string_view what, std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, value);
  if (failure == std::errc() && stop == end && !std::isnan(value)) return value;
  throw Error(Fault::bad_input, fmt::format("{} must be a number, not '{}'", what, text));
}

double parse_count(std::string_view what, std::string_view text, double most) {
  const bool power = text.starts_with("2^");
  const char* end = text.data() + text.size();
  double count = 0;
  const auto [rest, failure] = std::from_chars(text.data() + (power ? 2 : 0), end, count);
  if (power) count = std::exp2(count);
  if (failure == std::errc() && rest == end && count >= 1 && count <= most) return count;
  throw Error(Fault::bad_input, fmt::format("{} must be a count from 1 to {:.3g}, such as 5e9 or "
                                            "2^32, not '{}'",
                                            what, most, text));
}

std::size_t parse_bytes(std::string_view what, std::string_view text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, number);

  std::string unit(stop, end);
  std::erase(unit, ' ');
  std::transform(unit.begin(), unit.end(), unit.begin(),
                 [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  const std::size_t prefix = unit.empty() ? unit.npos : std::string_view("KMGT").find(unit[0]);
  if (prefix != unit.npos) {
    number *= std::pow(1024.0, static_cast<double>(prefix + 1));
    unit.erase(0, unit.ends_with("IB") ? 2 : 1);
  }
  if (failure != std::errc() || !(unit.empty() || unit == "B") || !(number >= 1 && number < 1e18)) {
    throw Error(Fault::bad_input,
                fmt::format("{} must be a size such as 512M or 16G, not '{}'", what, text));
  }
  return static_cast<std::size_t>(number);
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return fmt::format("{:.0f} bytes", bytes);
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024 && unit + 1 < units.size(); bytes /= 1024) ++unit;
  return fmt::format("{:.1f} {}", bytes, units[unit]);
}

std::string format_seconds(double seconds) {
  if (seconds == 0) return "0";
  if (seconds >= 100) return fmt::format("{:.0f} s", seconds);
  for (const char* unit : {"s", "ms", "µs"}) {
    if (seconds >= 0.9995) return fmt::format("{:.3g} {}", seconds, unit);
    seconds *= 1000;
  }
  return fmt::format("{:.3g} ns", seconds);
}

}  // namespace skerry
