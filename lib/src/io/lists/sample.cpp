#include "io/lists/sample.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <unordered_set>

#include "io/lists/attributes.hpp"
#include "io/numbers.hpp"

namespace skerry::detail {
namespace {

bool is_marked(const SampledRow& row) {
  return !row.cells.field(0).quoted && starts_comment(row[0]);
}

bool has_numeric_ends(const SampledRow& row) {
  return whole_number(row[0]) && whole_number(row[1]);
}

// Blanks would do for numbers with tabs too, but would close the gap of an empty cell.
bool tabs_keep_columns(const Sample& tabs, const Sample& blanks) {
  const std::size_t width = tabs.width();
  const auto is_as_wide = [&](const SampledRow& row) {
    return row.cells.width() >= width && row.cells.size() <= width;
  };
  const auto has_comment = [](const SampledRow& row) {
    const std::string_view last = row[row.cells.size() - 1];
    return row.cells.size() > 2 && (is_plain_comment(last) || last.find(" #") != last.npos);
  };
  return width > 2 && tabs.mostly(has_numeric_ends) && tabs.count(has_comment) == 0 &&
         tabs.count(is_as_wide) >= blanks.count(has_numeric_ends);
}

bool is_plainly_split(const SampledRow& row) {
  return row.cells.width() > 1 && !is_marked(row);
}

// The number of rows at the end that are split, and all equally wide.
std::size_t even_rows(const Sample& sample) {
  std::size_t count = 0;
  std::size_t width = 0;
  for (std::size_t i = sample.rows().size(); i-- > 0;) {
    const SampledRow& row = sample.rows()[i];
    if (is_marked(row)) continue;
    if (count == 0) width = row.cells.width();
    if (width < 2 || row.cells.width() != width) break;
    ++count;
  }
  return count;
}

// Lines that a separator leaves whole would pass for a title. If another makes rows of them too,
// the first may just be part of some names.
Sample best_reading(const TextHead& head, std::size_t first, Sample sample) {
  const auto has_numbers = [](const SampledRow& row) {
    return has_numeric_ends(row) || is_real(row[2]);
  };
  for (const char separator : {';', '|', ',', ' '}) {
    const std::size_t split = sample.count(is_plainly_split);
    if (split + sample.count(is_marked) == sample.rows().size()) break;
    if (2 * sample.count(has_numbers) > split) break;
    Sample rival(head, first, separator);
    const std::size_t even = even_rows(rival);
    if (even <= split) continue;
    const std::size_t links = sample.shared(0, 1);
    const std::size_t rival_links = rival.shared(0, 1);
    if (rival_links > links || (rival_links == links && separator != ' ' && even > 2 * split)) {
      sample = std::move(rival);
    } else if (links == 0) {
      const std::size_t line = std::ranges::find_if(sample.rows(), is_plainly_split)->line;
      throw head.error(
          line, fmt::format("cannot tell whether {} or {} separates the fields of {}; put a # and "
                            "a blank before a title, or quote names that hold a separator",
                            shown(std::string{sample.separator()}), shown(std::string{separator}),
                            shown(trim(head[line]))));
    }
  }
  return sample;
}

}  // namespace

CellKind kind_of(std::string_view cell) {
  if (cell.empty()) return CellKind::empty;
  if (whole_number(cell)) return CellKind::whole;
  if (is_real(cell)) return CellKind::real;
  constexpr std::array gaps{"na", "n/a", "null", "none", "\\n"};
  if (std::ranges::count(gaps, lower_case(cell)) > 0 || is_error_value(cell))
    return CellKind::empty;
  const std::size_t digit = cell.find_first_of("0123456789");
  const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
  if (digit == cell.npos || std::ranges::any_of(cell.substr(0, digit), is_letter))
    return CellKind::word;
  const bool is_date = std::ranges::any_of(
      std::array{'-', '/', '.'}, [&](char mark) { return std::ranges::count(cell, mark) == 2; });
  return is_date ? CellKind::date : CellKind::amount;
}

bool is_decoration(std::string_view line) {
  line = trim(line);
  if (line.starts_with("```")) return line.find_first_of(" \t,;|") == line.npos;
  if (line.starts_with('(') && line.ends_with(" rows)"))
    return whole_number(line.substr(1, line.find(' ') - 1)).has_value();
  return line.find_first_not_of("-+:|,; \t") == line.npos && line.find("---") != line.npos;
}

bool may_be_row(const Fields& cells) {
  return cells.size() > 1 && cells[0].find_first_not_of("#%") != std::string_view::npos;
}

bool leaves_field_open(std::string_view line, char separator) {
  return separator != ' ' && line.find(std::string{separator, '"'}) != line.npos &&
         Fields(separator).try_split(line).empty() &&
         !Fields(separator).try_split(std::string(line) + '"').empty();
}

Sample::Sample(const TextHead& head, std::size_t first, char separator) : separator_(separator) {
  constexpr std::size_t most_marked = 1000;
  std::size_t marked = 0;
  Fields cells(separator);
  for (std::size_t i = first; i < head.size(); ++i) {
    std::string_view line = head[i];
    if (is_decoration(line) || line.starts_with(isolated_mark)) continue;
    const bool remark = is_remark(line);
    if (remark && (marked == most_marked || trim(line).empty())) continue;
    // A dictionary follows both ends, so as the second field it is a name.
    std::string_view attributes = take_attributes(line);
    if (!attributes.empty() && cells.try_split(head[i])[1] == attributes && cells.size() == 2) {
      line = head[i];
      attributes = {};
    }
    cells.try_split(line);
    if (remark ? !may_be_row(cells) : cells.empty() && cells.width() > 0) continue;
    if (whole_number(cells[0])) cells.drop_comment();
    rows_.push_back({i, cells, attributes});
    marked += remark ? 1 : 0;
  }
  // No number starts with a mark.
  const auto is_numbered = [](const SampledRow& row) { return whole_number(row[0]).has_value(); };
  if (marked > 0 && 2 * count(is_numbered) > rows_.size() - marked) std::erase_if(rows_, is_marked);
}

SampledRow Sample::pop() {
  SampledRow row = std::move(rows_.front());
  rows_.erase(rows_.begin());
  return row;
}

Sample Sample::lower_part() const {
  Sample lower = *this;
  const auto upper = static_cast<std::ptrdiff_t>(std::min(rows_.size() / 2, longest_title));
  lower.rows_.erase(lower.rows_.begin(), lower.rows_.begin() + upper);
  return lower;
}

std::size_t Sample::width() const {
  std::map<std::size_t, std::size_t> votes{{0, 0}};
  const bool all_marked = count(is_marked) == rows_.size();
  for (const SampledRow& row : rows_) {
    if (all_marked || !is_marked(row)) ++votes[row.cells.width()];
  }
  const auto has_fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  std::size_t filled = 0;
  for (const SampledRow& row : rows_) filled = std::max(filled, row.cells.size());
  return std::min(std::max_element(votes.rbegin(), votes.rend(), has_fewer)->first, filled);
}

CellKind Sample::kind(std::size_t column) const {
  std::array<std::size_t, 6> votes{};
  for (const SampledRow& row : rows_) ++votes.at(static_cast<std::size_t>(kind_of(row[column])));
  votes[0] = 0;
  return static_cast<CellKind>(std::ranges::max_element(votes) - votes.begin());
}

bool Sample::has_vertex_of(const SampledRow& row, std::size_t source, std::size_t target) const {
  const auto is_end = [&](std::string_view cell) {
    return !cell.empty() && (cell == row[source] || cell == row[target]);
  };
  return std::ranges::any_of(rows_, [&](const SampledRow& other) {
    const bool is_same = other[source] == row[source] && other[target] == row[target];
    return !is_same && (is_end(other[source]) || is_end(other[target]));
  });
}

std::size_t Sample::shared(std::size_t first, std::size_t second) const {
  std::unordered_set<std::string_view> values;
  for (const SampledRow& row : rows_) values.insert(row[first]);
  values.erase("");
  return count([&](const SampledRow& row) { return values.erase(row[second]) > 0; });
}

std::uint64_t Sample::largest(std::size_t column) const {
  std::uint64_t most = 0;
  for (const SampledRow& row : rows_) {
    most = std::max(most, whole_number(row[column]).value_or(Whole{}).bits);
  }
  return most;
}

bool Sample::counts_rows(std::size_t column) const {
  const auto skips = [&](const SampledRow& row, const SampledRow& next) {
    const auto number = whole_number(row[column]);
    const auto successor = whole_number(next[column]);
    return !number || !successor || number->bits + 1 != successor->bits;
  };
  return rows_.size() > 1 && std::ranges::adjacent_find(rows_, skips) == rows_.end();
}

Sample sample_from(const TextHead& head, std::size_t first) {
  // Numbers between blanks come first, since a comma among them is a decimal mark.
  Sample blanks(head, first, ' ');
  const auto ends_with_fraction = [](const SampledRow& row) {
    const std::string pair = std::string(row[0]).append(row[1]);
    return row.cells.size() == 3 && is_real(row[2]) && row[2].find(',') != std::string_view::npos &&
           pair.find_first_of(",;|") == pair.npos;
  };
  Sample tabs(head, first, '\t');
  if (blanks.mostly(has_numeric_ends)) {
    return tabs_keep_columns(tabs, blanks) ? std::move(tabs) : std::move(blanks);
  }
  // Titles may outnumber the rows of a short table, but do not come last, nor match them in width.
  const auto is_odd = [width = blanks.width()](const SampledRow& row) {
    return row.cells.width() != width;
  };
  const bool may_have_titles =
      blanks.rows().size() < 3 || blanks.width() < 2 || blanks.count(is_odd) > 0;
  const auto splits = [&](const Sample& sample) {
    const std::size_t plain = sample.rows().size() - sample.count(is_marked);
    if (plain == 0) return !sample.empty() && head.skip_remarks(first) == head.size();
    return 2 * sample.count(is_plainly_split) > plain ||
           (may_have_titles && plain <= longest_title && is_plainly_split(sample.rows().back()));
  };
  if (splits(tabs)) return best_reading(head, first, std::move(tabs));
  // UniProt's names, for one, have bars in them.
  const auto has_bars_in_names = [](const SampledRow& row) {
    return row[0].find('|') != std::string_view::npos && row[1].find('|') != std::string_view::npos;
  };
  for (const char separator : {';', '|', ','}) {
    if (separator == '|' && Sample(head, first, ',').mostly(has_bars_in_names)) continue;
    if (separator == ',' && blanks.count(ends_with_fraction) > 0) break;
    if (Sample sample(head, first, separator); splits(sample))
      return best_reading(head, first, std::move(sample));
  }
  return blanks;
}

}  // namespace skerry::detail
