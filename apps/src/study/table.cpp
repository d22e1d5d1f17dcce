#include "study/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <span>

#include "skerry/error.hpp"
#include "skerry/text.hpp"
#include "study/csv.hpp"

namespace skerry::app::study {
namespace {

constexpr int version = 1;

enum class Kind { plain, text, real };

struct Column {
  const char* name;
  Kind kind = Kind::plain;
  bool required = false;
};

// The version comes last, so that it also shows that a row is whole.
constexpr Column own_columns[] = {
    {"input", Kind::text, true},
    {"kernel", Kind::plain, true},
    {"device", Kind::plain, true},
    {"variant", Kind::plain, true},
    {"status", Kind::plain, true},
    {"seconds", Kind::real, true},
    {"gb_per_second", Kind::real},
    {"gteps", Kind::real},
    {"bandwidth_share", Kind::real},
    {"predicted_seconds", Kind::real},
    {"auto_device"},
    {"auto_variant"},
    {"grid"},
    {"threads"},
    {"order"},
    {"schedule"},
    {"device_name", Kind::text},
    {"rows"},
    {"columns"},
    {"entries"},
    {"row_length_variation", Kind::real},
    {"entries_per_column", Kind::real},
    {"locality", Kind::real},
    {"compression_rate", Kind::real},
    {"parallelism", Kind::real},
    {"iterations"},
    {"note", Kind::text},
    {"version", Kind::plain, true},
};

Kind kind_of(const std::string& column) {
  const auto* own = std::ranges::find(own_columns, column, &Column::name);
  return own == std::end(own_columns) ? Kind::plain : own->kind;
}

[[noreturn]] void refuse_table(const std::string& where, const std::string& reason) {
  throw Error(Fault::bad_input, fmt::format("{}: {}", where, reason));
}

// The user's own columns keep their spelling, and get a name if they have none.
std::vector<std::string> names_in(const CsvRow& header, const std::string& path) {
  std::vector<std::string> names;
  for (const std::string& cell : header.cells) {
    std::string name = cell;
    for (char& c : name)
      c = c == ' ' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (std::ranges::count(own_columns, name, &Column::name) == 0)
      name = name.empty() ? fmt::format("column {}", names.size() + 1) : cell;
    if (std::ranges::count(names, name) > 0)
      refuse_table(path, "has two columns '" + escaped(name) + "'");
    names.push_back(name);
  }
  for (const Column& column : own_columns) {
    if (!column.required || std::ranges::count(names, column.name) > 0) continue;
    refuse_table(
        path, fmt::format("is no study, since its first line names no column '{}'", column.name));
  }
  return names;
}

Record record_of(const CsvRow& row, const std::vector<std::string>& names, char separator) {
  Record record;
  for (std::size_t i = 0; i < std::min(row.cells.size(), names.size()); ++i) {
    std::string cell = row.cells[i];
    if (kind_of(names[i]) == Kind::text) cell = unescaped(cell);
    // Where commas do not separate cells, they may be decimal marks.
    if (kind_of(names[i]) == Kind::real && separator != ',') std::ranges::replace(cell, ',', '.');
    if (!cell.empty()) record[names[i]] = cell;
  }
  return record;
}

void require_sound(const Record& record, const std::string& where) {
  if (!record.contains("version")) refuse_table(where, "the row is not whole; mend or delete it");
  if (parse_real(where + ": the version", record.at("version")) > version)
    refuse_table(where, "the row is of a later version than this release reads");
  const std::string status = cell_of(record, "status");
  if (status != "ok" && status != "wrong" && status != "failed" && status != "skipped")
    refuse_table(where, fmt::format("there is no status '{}'", escaped(status)));
  if (status == "ok" && !(parse_real(where + ": seconds", cell_of(record, "seconds")) > 0))
    refuse_table(where, "seconds must be above 0; has a spreadsheet rounded them?");
}

}  // namespace

std::string cell_of(const Record& record, const std::string& column) {
  return record.contains(column) ? record.at(column) : "";
}

std::string to_cell(double number) {
  return std::isfinite(number) ? fmt::format("{:.6g}", number) : "";
}

Table Table::parse(std::string_view text, const std::string& path) {
  Table table;
  for (const Column& column : own_columns) table.columns.emplace_back(column.name);
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (table.text().starts_with(text)) return table;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    refuse_table(path, "is in UTF-16; save it as CSV in UTF-8");

  const std::size_t first_separator = text.find_first_of(",;\t");
  const char separator = first_separator == text.npos ? ',' : text[first_separator];
  std::vector<CsvRow> rows = parse_csv(text, separator);
  if (text.starts_with("sep=")) rows.erase(rows.begin());  // Excel's hint.
  if (rows.empty()) return table;
  const std::vector<std::string> names = names_in(rows.front(), path);
  for (const std::string& name : names) {
    if (std::ranges::count(table.columns, name) == 0) table.columns.push_back(name);
  }
  for (const CsvRow& row : std::span(rows).subspan(1)) {
    const std::string where = fmt::format("{}:{}", path, row.line);
    Record record = record_of(row, names, separator);
    if (row.is_last && !record.contains("version")) break;
    if (row.cells.size() > names.size())
      refuse_table(where, "the row has more cells than the header");
    require_sound(record, where);
    table.records.push_back(std::move(record));
  }
  return table;
}

std::string Table::line_of(const Record& record) const {
  std::vector<std::string> cells;
  for (const std::string& column : columns) {
    const std::string cell =
        column == "version" ? std::to_string(version) : cell_of(record, column);
    cells.push_back(kind_of(column) == Kind::text ? escaped(cell) : cell);
  }
  return csv_line(cells);
}

std::string Table::text() const {
  std::string text = csv_line(columns);
  for (const Record& record : records) text += line_of(record);
  return text;
}

}  // namespace skerry::app::study
