#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "skerry/error.hpp"

namespace skerry::detail {

/// The spellings of an enumeration, in its order.
using Names = std::span<const char* const>;

/// Any other name is an Error that begins with `complaint` and lists the choices.
template <class Choice>
Choice choice_named(Names names, std::string_view name, std::string_view complaint) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  throw Error(Fault::bad_input,
              fmt::format("{} '{}'; choose {} or {}", complaint, name,
                          fmt::join(names.first(names.size() - 1), ", "), names.back()));
}

}  // namespace skerry::detail
