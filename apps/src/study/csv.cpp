#include "study/csv.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>

namespace skerry::app::study {
namespace {

bool is_among(char c, std::string_view characters) {
  return characters.find(c) != std::string_view::npos;
}

}  // namespace

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) {
    append_cell(cell, line);
    line += ',';
  }
  line.back() = '\n';
  return line;
}

std::string escaped(std::string_view text) {
  std::string cell;
  // A spreadsheet that expects another separator begins a cell after each of those.
  bool at_start = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const auto byte = static_cast<unsigned char>(c);
    const bool would_be_trimmed = c == ' ' && (i == 0 || i + 1 == text.size());
    const bool is_plain = c != '%' && std::iscntrl(byte) == 0 && !would_be_trimmed &&
                          !(at_start && is_among(c, "=+-@"));
    cell += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
    at_start = is_among(c, ",;") || (at_start && is_among(c, " \""));
  }
  return cell;
}

std::string unescaped(std::string_view cell) {
  std::string text;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const char* digits = cell.data() + i + 1;
    unsigned char byte = 0;
    const bool is_escape = cell[i] == '%' && i + 2 < cell.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    text += is_escape ? static_cast<char>(byte) : cell[i];
    if (is_escape) i += 2;
  }
  return text;
}

}  // namespace skerry::app::study
