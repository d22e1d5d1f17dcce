#include "skerry/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/numbers.hpp"

namespace skerry {
namespace {

// Apostrophes of its own are looked past, so that the mark can be told from them.
bool needs_mark(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('\''), name.size()));
  if (name.find_first_of("=+-@") == 0) return true;
  return name.find_first_not_of("0123456789") != name.npos && detail::whole_number(name);
}

}  // namespace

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
