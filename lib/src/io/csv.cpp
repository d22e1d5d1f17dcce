#include "skerry/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/fields.hpp"
#include "io/numbers.hpp"
#include "skerry/detail/arithmetic.hpp"

namespace skerry {
namespace {

// Apostrophes of its own are looked past, so that the mark can be told from them.
bool needs_mark(std::string_view name) {
  const bool has_apostrophe = name.starts_with('\'');
  name.remove_prefix(std::min(name.find_first_not_of('\''), name.size()));
  if (name.find_first_of("=+-@") == 0) return true;
  return (has_apostrophe || name.find_first_not_of("0123456789") != name.npos) &&
         detail::whole_number(name);
}

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text, char separator) {
  // The joined copy shows where rows end, and the text itself has their cells.
  std::string joined(text);
  detail::QuotedLines(false).join(joined);
  joined += '\n';

  std::vector<CsvRow> rows;
  detail::Fields fields(separator);
  std::size_t line = 1;
  for (const char* at = joined.data(); at != joined.data() + joined.size();) {
    const std::size_t start = detail::to_size(at - joined.data());
    const std::string_view whole = detail::take_line(at);
    const std::size_t breaks = detail::QuotedLines::breaks_in(whole);
    CsvRow row{{}, line, start + whole.size() == text.size() && breaks == 0};
    line += 1 + breaks;
    fields.try_split(text.substr(start, whole.size()));
    for (std::size_t i = 0; i < fields.width(); ++i)
      row.cells.push_back(fields.field(i).unquoted());
    if (fields.width() == 0) row.cells.emplace_back(whole);
    if (!fields.empty() || fields.width() == 0) rows.push_back(std::move(row));
  }
  return rows;
}

void append_quoted(std::string_view cell, std::string& text) {
  text += '"';
  for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
  text += '"';
}

void append_cell(std::string_view cell, std::string& text) {
  if (cell.find_first_of(",;\"\r\n") != cell.npos) return append_quoted(cell, text);
  text += cell;
}

std::string marked_as_text(std::string_view name) {
  return fmt::format("{}{}", needs_mark(name) ? "'" : "", name);
}

std::string_view unmarked(std::string_view cell) {
  return cell.starts_with('\'') && needs_mark(cell) ? cell.substr(1) : cell;
}

}  // namespace skerry
