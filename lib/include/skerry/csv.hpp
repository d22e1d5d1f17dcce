#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// The cells of a CSV file, as in RFC 4180. For the writers and the command; not promised.
namespace skerry {

struct CsvRow {
  std::vector<std::string> cells;  ///< Trimmed. A row whose quotes are broken is a single cell.
  std::size_t line;                ///< Where it begins, from 1.
  bool is_last;                    ///< The text ends within that line.
};

/// Lines end in any of the usual ways. Rows of blank cells are left out.
std::vector<CsvRow> parse_csv(std::string_view text, char separator);

/// Appends `cell` in quotes.
void append_quoted(std::string_view cell, std::string& text);

/// Appends `cell`, in quotes if it holds a separator, a quote or a line end.
void append_cell(std::string_view cell, std::string& text);

/// A vertex's name as a `.csv` holds it: after an apostrophe if a spreadsheet would take it for a
/// formula, or a reader for another spelling of a number.
std::string marked_as_text(std::string_view name);

/// The name that `marked_as_text` was given.
std::string_view unmarked(std::string_view cell);

}  // namespace skerry
