#include "io/header_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "io/numbers.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/line_blocks.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

using Titles = std::vector<std::string>;

// Each in the order of preference.
const Titles source_words{"source",     "src",      "from",       "sourceid", "srcid",
                          "fromid",     "fromnode", "fromnodeid", "origin",   "startid",
                          "sourcenode", "node1",    "vertex1",    "id1"};
const Titles target_words{"target",   "dst",        "to",    "dest",    "destination",
                          "targetid", "dstid",      "toid",  "tonode",  "tonodeid",
                          "endid",    "targetnode", "node2", "vertex2", "id2"};
const Titles weight_words{"weight", "weights", "value", "cost", "distance", "length", "w"};

// So that `From Node`, `from_node` and `FromNode` are one word.
std::string normalized(std::string_view word) {
  std::string result = lower_case(word);
  std::erase_if(result, [](char c) { return c == ' ' || c == '_' || c == '-' || c == ':'; });
  return result;
}

std::optional<std::size_t> find_column(const Fields& row, const Titles& words) {
  constexpr std::size_t widest = 4096;
  Titles cells;
  for (std::size_t i = 0; i < std::min(row.size(), widest); ++i) {
    // A unit may follow, as in `Distance (km)`.
    cells.push_back(normalized(row[i].substr(0, row[i].find_first_of("(["))));
  }
  for (const std::string& word : words) {
    const auto found = std::find(cells.begin(), cells.end(), word);
    if (found != cells.end()) return to_size(found - cells.begin());
  }
  return std::nullopt;
}

Fields split_wanted(std::string_view wanted) {
  Fields words(',');
  if (words.try_split(wanted).size() == 2 || words.size() == 3) return words;
  throw Error(
      Fault::bad_input,
      fmt::format("--columns must be SOURCE,TARGET or SOURCE,TARGET,WEIGHT, not '{}'", wanted));
}

std::optional<std::size_t> column_number(std::string_view word) {
  const auto number = whole_number(word);
  if (!number || number->as_signed() < 1) return std::nullopt;
  return number->bits - 1;
}

std::optional<FieldRoles> usual_columns(const Fields& row) {
  const auto source = find_column(row, source_words);
  const auto target = find_column(row, target_words);
  if (!source || !target) return std::nullopt;
  return FieldRoles{*source, *target, find_column(row, weight_words), find_column(row, {"type"}),
                    row.size()};
}

}  // namespace

std::optional<FieldRoles> columns_named_by(const Fields& row, std::string_view wanted) {
  if (wanted.empty()) return usual_columns(row);
  const Fields words = split_wanted(wanted);
  std::vector<std::size_t> places;
  bool is_header = usual_columns(row).has_value();
  for (std::size_t w = 0; w < words.size(); ++w) {
    std::optional<std::size_t> place = column_number(words[w]);
    for (std::size_t i = 0; !place && i < row.size(); ++i) {
      if (normalized(row[i]) != normalized(words[w])) continue;
      place = i;
      is_header = true;
    }
    if (!place) return std::nullopt;
    places.push_back(*place);
  }
  if (!is_header) return std::nullopt;
  return FieldRoles{places[0], places[1],
                    places.size() > 2 ? std::optional(places[2]) : std::nullopt,
                    find_column(row, {"type"}), row.size()};
}

FieldRoles columns_guessed_from(const Fields& header) {
  FieldRoles table{.weight = find_column(header, weight_words), .most = header.size()};
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < header.size() && others.size() < 2; ++i) {
    // A table's own row numbers come under no word, or under `id`.
    const bool numbers_rows =
        header.size() > 2 && (header[i].empty() || normalized(header[i]) == "id");
    if (i != table.weight && !numbers_rows) others.push_back(i);
  }
  // With a word for only one end, the other's column may be missing.
  if (others.size() < 2 || find_column(header, source_words) || find_column(header, target_words)) {
    throw BadLine("found a header that does not name both a source and a target; give --columns");
  }
  table.source = others[0];
  table.target = others[1];
  if (!table.weight && header.size() == 3 && table.target == 1) table.weight = 2;
  return table;
}

FieldRoles numbered_columns(std::string_view wanted) {
  const Fields words = split_wanted(wanted);
  const auto source = column_number(words[0]);
  const auto target = column_number(words[1]);
  const auto weight = column_number(words[2]);
  if (!source || !target || (words.size() > 2 && !weight)) {
    throw BadLine(fmt::format("found no header with the words of --columns {}", wanted));
  }
  return {*source, *target, weight, std::nullopt, std::numeric_limits<std::size_t>::max()};
}

}  // namespace skerry::detail
