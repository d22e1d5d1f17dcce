#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "skerry/csv.hpp"

namespace skerry::app::study {

std::string csv_line(const std::vector<std::string>& cells);

/// Writes `%XX` for a percent sign, a control character, and a sign that could begin a formula.
std::string escaped(std::string_view text);
std::string unescaped(std::string_view cell);

}  // namespace skerry::app::study
