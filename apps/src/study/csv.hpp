#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace skerry::app::study {

struct CsvRow {
  std::vector<std::string> cells;
  std::size_t line;  ///< Where it begins, from 1.
  bool is_last;      ///< The text ends within that line.
};

/// Cells are quoted as in RFC 4180, and lines end in any of the usual ways. Rows of blank cells are
/// left out.
std::vector<CsvRow> parse_csv(std::string_view text, char separator);

std::string csv_line(const std::vector<std::string>& cells);

/// Writes `%XX` for a percent sign, a control character, and a sign that could begin a formula.
std::string escaped(std::string_view text);
std::string unescaped(std::string_view cell);

}  // namespace skerry::app::study
