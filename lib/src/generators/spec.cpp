#include "generators/spec.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry {
namespace detail {

Spec::Spec(std::string_view text) : text_(text) {
  for (std::size_t begin = text.find(':') + 1; begin < text.size();) {
    const std::string_view setting = text.substr(begin, text.find(',', begin) - begin);
    const std::size_t equals = setting.find('=');
    const std::string key(equals == setting.npos ? "" : setting.substr(0, equals));
    if (!settings_.emplace(key, setting.substr(equals + 1)).second) {
      refuse(fmt::format("'{}' repeats a setting", setting));
    }
    begin += setting.size() + 1;
  }
}

std::string Spec::take(const std::string& key) {
  auto setting = settings_.extract(key);
  if (!setting) refuse(key.empty() ? "the size is missing" : key + "= is missing");
  if (!key.empty()) known_.push_back(key);
  return setting.mapped();
}

std::optional<std::string> Spec::take_if_given(const std::string& key) {
  if (settings_.contains(key)) return take(key);
  known_.push_back(key);
  return std::nullopt;
}

std::int64_t Spec::integer(const std::string& key, std::int64_t least, std::int64_t most,
                           std::optional<std::int64_t> fallback) {
  const std::optional<std::string> digits = fallback ? take_if_given(key) : take(key);
  if (!digits) return fallback.value();
  return parse_integer(fmt::format("{}: {}", text_, key), *digits, least, most);
}

double Spec::fraction(const std::string& key) {
  const std::string digits = take(key);
  const char* end = digits.data() + digits.size();
  double value = -1;
  if (std::from_chars(digits.data(), end, value).ptr != end || !(value >= 0 && value <= 1)) {
    refuse(fmt::format("{} must be a number from 0 to 1, not '{}'", key, digits));
  }
  return value;
}

int Spec::scale() {
  return static_cast<int>(integer("scale", 0, 48));
}

std::uint64_t Spec::seed() {
  return static_cast<std::uint64_t>(integer("seed", 0, std::numeric_limits<Index>::max(), 1));
}

void Spec::refuse_leftovers() const {
  if (settings_.empty()) return;
  const auto& [key, value] = *settings_.begin();
  refuse(fmt::format("there is no setting '{}'; there are: {}", key.empty() ? value : key,
                     fmt::join(known_, ", ")));
}

void Spec::refuse(std::string_view reason) const {
  throw Error(Fault::bad_input, fmt::format("{}: {}", text_, reason));
}

}  // namespace detail

namespace {

struct Family {
  std::string_view prefix;
  std::unique_ptr<Generator> (*make)(detail::Spec&);
};

constexpr std::array families{
    Family{"kronecker:", detail::make_kronecker}, Family{"uniform:", detail::make_uniform},
    Family{"ssca2:", detail::make_ssca2},         Family{"mesh:", detail::make_mesh},
    Family{"random:", detail::make_random},
};

const Family* family_of(std::string_view text) {
  const auto* found = std::find_if(families.begin(), families.end(), [&](const Family& family) {
    return text.starts_with(family.prefix);
  });
  return found == families.end() ? nullptr : found;
}

}  // namespace

bool Generator::is_spec(std::string_view text) {
  return family_of(text) != nullptr;
}

std::unique_ptr<Generator> Generator::from_spec(std::string_view spec) {
  const Family* family = family_of(spec);
  if (family == nullptr) {
    throw Error(Fault::bad_input,
                fmt::format("'{}' is no generator; one starts with kronecker:, uniform:, ssca2:, "
                            "mesh: or random:",
                            spec));
  }
  detail::Spec settings(spec);
  auto generator = detail::with_tail(family->make(settings), settings);
  settings.refuse_leftovers();
  return generator;
}

}  // namespace skerry
