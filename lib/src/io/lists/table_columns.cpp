// Which columns of a table are the ends of its edges, and which is the weight.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <numeric>

#include "io/lists/attributes.hpp"
#include "io/lists/table_top.hpp"
#include "io/numbers.hpp"
#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

using Columns = std::vector<std::size_t>;

constexpr std::size_t most_columns = 256;

std::optional<std::size_t> column_number(std::string_view word) {
  const auto number = whole_number(word);
  if (!number || number->as_signed() < 1 || number->bits > 1 << 20) return std::nullopt;
  return number->bits - 1;
}

// As `--columns` takes it.
std::string spelling(const Titles& titles, std::size_t column) {
  const bool is_plain = column < titles.size() && !titles[column].empty() &&
                        !is_real(titles[column]) &&
                        titles[column].find_first_of(" ,;|\"'()$#") == std::string::npos;
  return is_plain ? titles[column] : std::to_string(column + 1);
}

std::string described(const Titles& titles, const Columns& columns) {
  std::vector<std::string> names;
  for (const std::size_t column : columns) {
    const bool has_title = column < titles.size() && !titles[column].empty();
    names.push_back(has_title ? shown(titles[column]) : fmt::format("column {}", column + 1));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

bool may_hold_ids(CellKind kind) {
  return kind == CellKind::word || kind == CellKind::whole || kind == CellKind::amount;
}

// Whether the rows bear out the first two of some columns: they have vertices in common, or no
// other column could take the place of one.
bool are_borne_out(const TableTop& top, const Columns& columns) {
  const Sample& rows = top.rows;
  const std::size_t a = columns[0];
  const std::size_t b = columns[1];
  Columns rivals(columns.begin() + 2, columns.end());
  std::erase_if(rivals, [&](std::size_t c) {
    return names_a_measure(top.titles[c]) || !may_hold_ids(rows.kind(c));
  });
  const auto rivals_of_kind = [&](CellKind kind) {
    return std::ranges::count_if(rivals, [&](std::size_t c) { return rows.kind(c) == kind; });
  };
  if (!may_hold_ids(rows.kind(a)) || !may_hold_ids(rows.kind(b))) return rows.empty();
  const bool has_others = rivals_of_kind(rows.kind(a)) + rivals_of_kind(rows.kind(b)) > 0;
  if (!has_others && rivals_of_kind(CellKind::word) < 2) return true;
  const bool numbers_rows = has_others && rows.rows().size() > 2 && rows.counts_rows(a);
  return rows.shared(a, b) >= std::max<std::size_t>(rows.shared(b, rivals[0]), 1) && !numbers_rows;
}

// Under a header of other words they are the first two columns, after any of times or keys.
std::optional<EndColumns> ends_shown_by_rows(const TableTop& top, Columns free) {
  const Titles& titles = top.titles;
  const Sample& rows = top.rows;
  while (free.size() > 2 && (names_a_time(titles[free[0]]) || rows.kind(free[0]) == CellKind::date))
    free.erase(free.begin());
  if (free.size() > 2 && names_a_key(titles[free[0]]) && !names_a_measure(titles[free[2]])) {
    // The key may be a vertex, as in `id,parent,name`.
    const bool are_ids = ends_with_id(titles[free[1]]) && ends_with_id(titles[free[2]]);
    const bool are_alike = rows.kind(free[1]) == rows.kind(free[2]);
    if (are_alike && (are_ids || rows.shared(free[0], free[1]) == 0)) {
      free.erase(free.begin());
    } else if (are_alike) {
      return std::nullopt;
    }
  }
  if (free.size() < 2 || (free.size() > 2 && !are_borne_out(top, free))) return std::nullopt;
  return EndColumns{free[0], free[1]};
}

// In `employee,manager,from,to`, the pair that is named may be years.
bool has_rival(const TableTop& top, EndColumns named, const Columns& free) {
  const Sample& rows = top.rows;
  if (free.size() < 4 || std::min(named.source, named.target) <= free[1]) return false;
  const CellKind kind = rows.kind(named.source);
  if (kind == CellKind::date) return true;
  const Titles leading{top.titles[free[0]], top.titles[free[1]]};
  const bool is_weaker = rows.kind(free[0]) == CellKind::word
                             ? kind != CellKind::word
                             : kind == CellKind::whole && !named.is_certain();
  return is_weaker && rows.shared(free[0], free[1]) > 0 && ends_named_by(leading).empty() &&
         std::ranges::none_of(leading, names_a_measure);
}

EndColumns ends_under_header(const TextHead& head, const TableTop& top) {
  const Titles& titles = top.titles;
  if (titles.size() > 1 && is_same_title(titles[0], "id") && is_same_title(titles[1], "label") &&
      std::ranges::none_of(titles, names_an_end)) {
    throw head.error(top.line(), "found a table of nodes, expected edges; or give --columns");
  }
  const std::vector<EndColumns> opposites = ends_named_by(titles);
  Columns free;
  for (std::size_t column = 0; column < std::min(titles.size(), most_columns); ++column) {
    const bool is_index = titles.size() > 2 && names_an_index(titles[column]);
    const bool is_taken = names_a_weight(titles[column]) || is_same_title(titles[column], "type");
    if (!is_index && !is_taken) free.push_back(column);
  }
  const auto leads = [&](const EndColumns& pair) {
    return free.size() > 1 &&
           std::minmax(pair.source, pair.target) == std::minmax(free[0], free[1]);
  };
  const bool names_one_end = std::ranges::any_of(titles, names_an_end);
  if (opposites.size() == 1 && opposites[0].evidence != EndColumns::Evidence::faint &&
      (opposites[0].is_certain() || !names_one_end)) {
    if (!has_rival(top, opposites[0], free)) return opposites[0];
  } else if (!names_one_end) {
    const auto leading = std::ranges::find_if(opposites, leads);
    if (leading != opposites.end()) return *leading;
    if (const auto ends = ends_shown_by_rows(top, free)) return *ends;
  }
  throw head.error(top.line(),
                   fmt::format("cannot tell the source and the target among the columns {}; give "
                               "--columns SOURCE,TARGET",
                               described(titles, free)));
}

// From 1989 to 2033: seconds or milliseconds since 1970, or dates such as 20200131.
bool is_timestamp(std::string_view cell) {
  const std::uint64_t number = whole_number(cell.substr(0, cell.find('.'))).value_or(Whole{}).bits;
  const auto is_seconds = [](std::uint64_t n) { return n > 600'000'000 && n < 2'000'000'000; };
  const bool is_date = number > 19'890'000 && number < 20'340'000 && number / 100 % 100 - 1 < 12 &&
                       number % 100 - 1 < 31;
  return is_seconds(number) || is_seconds(number / 1000) || is_date;
}

// Round or equal numbers of that size are more likely capacities.
bool holds_times(const Sample& rows, std::size_t column) {
  const auto is_odd = [&](const SampledRow& row) {
    return !row[column].ends_with("00000") && row[column] != rows.rows().front()[column];
  };
  return rows.count([&](const SampledRow& row) { return is_timestamp(row[column]); }) ==
             rows.rows().size() &&
         rows.count(is_odd) > 0;
}

// Whether three columns without titles may be `Ada knows Ben`, `1 -> 2`, or R's `"1" 10 20`.
bool may_end_in_third(const Sample& rows) {
  if (rows.width() < 3) return false;
  const SampledRow& first = rows.rows().front();
  if (rows.kind(0) == CellKind::whole && rows.kind(1) == CellKind::whole)
    return first.cells.field(0).quoted && !first.cells.field(1).quoted;
  if (rows.kind(2) == CellKind::word)
    return rows.shared(0, 1) == 0 || rows.shared(0, 2) + rows.shared(1, 2) > 0;
  const auto has_other_middle = [&](const SampledRow& row) { return row[1] != first[1]; };
  return rows.kind(0) == rows.kind(2) && rows.shared(0, 2) > 0 && rows.count(has_other_middle) == 0;
}

// The candidates for the weight, and whether it is certain that a single one is it.
struct Candidates {
  Columns columns;
  bool are_named = false;
};

Candidates weights_among(const Titles& titles, const Columns& others,
                         const std::function<bool(std::size_t)>& holds_numbers) {
  Candidates named{.columns = {}, .are_named = true};
  Candidates numeric;
  for (const std::size_t column : others) {
    if (names_a_weight(titles[column])) named.columns.push_back(column);
    const bool is_id = names_an_index(titles[column]) || is_same_title(titles[column], "id");
    if (!is_id && holds_numbers(column)) numeric.columns.push_back(column);
  }
  return named.columns.empty() ? numeric : named;
}

// The keys of NetworkX's dictionaries stand in for titles.
Candidates weights_among_keys(const Sample& rows, Titles& keys) {
  std::vector<bool> is_number;
  for (const SampledRow& row : rows.rows()) {
    for (const auto& [key, value] : attributes_in(row.attributes)) {
      if (keys.size() == most_columns || std::ranges::count(keys, key) > 0) continue;
      keys.emplace_back(key);
      is_number.push_back(is_numeric(kind_of(value)));
    }
  }
  Columns all(keys.size());
  std::iota(all.begin(), all.end(), 0);
  return weights_among(keys, all, [&](std::size_t key) { return is_number[key]; });
}

}  // namespace

WantedColumns::WantedColumns(std::string_view option) {
  Fields words(',');
  words.try_split(option);
  for (std::size_t i = 0; i < words.size(); ++i) words_.push_back(words.field(i).unquoted());
  if (option.empty() || size() == 2 || size() == 3) return;
  throw Error(
      Fault::bad_input,
      fmt::format("--columns must be SOURCE,TARGET or SOURCE,TARGET,WEIGHT, not '{}'", option));
}

bool WantedColumns::names_the_ends() const {
  return !empty() && !(column_number(words_[0]) && column_number(words_[1]));
}

std::optional<std::size_t> WantedColumns::find(std::size_t i, const Titles& titles) const {
  const auto number = column_number(words_[i]);
  return number ? number : column_titled(titles, words_[i]);
}

void refuse_dense_matrix(const TextHead& head, const TableTop& top) {
  const std::vector<SampledRow>& rows = top.rows.rows();
  const std::size_t width = top.rows.width();
  if (rows.size() < 2 || width < 3) return;
  const auto is_square = [&](std::size_t side) {
    return head.is_whole() ? rows.size() == side : rows.size() <= side;
  };
  const auto is_zero = [](std::string_view cell) {
    return whole_number(cell).value_or(Whole{1}).bits == 0;
  };
  const std::size_t index =
      !top.titles.empty() && names_an_index(top.titles[0]) && width > 3 ? 1 : 0;
  const auto on_diagonal = [&](auto&& holds) {
    return top.rows.count([&](const SampledRow& row) {
      return holds(row, to_size(&row - rows.data()));
    }) == rows.size();
  };
  const bool is_labelled = top.titles.size() == width && is_square(width - 1) &&
                           (width > 3 || !is_real(rows[0][0])) &&
                           on_diagonal([&](const SampledRow& row, std::size_t i) {
                             return row[0] == top.titles[i + 1];
                           });
  const auto is_binary = [&](const SampledRow& row, std::size_t /*i*/) {
    for (std::size_t column = index; column < width; ++column) {
      if (whole_number(row[column]).value_or(Whole{2}).bits > 1) return false;
    }
    return true;
  };
  const bool is_bare =
      is_square(width - index) && std::ranges::none_of(top.titles, names_an_end) &&
      (on_diagonal(is_binary) || top.rows.kind(0) == CellKind::real ||
       on_diagonal([&](const SampledRow& row, std::size_t i) { return is_zero(row[index + i]); }));
  if (!is_labelled && !is_bare) return;
  throw head.error(
      top.line(),
      "this looks like a dense adjacency matrix, and not like a list of edges; save it "
      "with scipy.io.mmwrite or as rows of source,target,weight, or give --columns");
}

EndColumns find_ends(const TextHead& head, const TableTop& top, const WantedColumns& wanted) {
  if (!wanted.empty()) {
    const auto source = wanted.find(0, top.titles);
    const auto target = wanted.find(1, top.titles);
    if (source && target && source != target) return {*source, *target};
    throw head.error(top.line(), fmt::format("found no header with the words of --columns {},{}, "
                                             "each for a column of its own",
                                             wanted[0], wanted[1]));
  }
  if (top.header) return ends_under_header(head, top);
  const std::string_view start = top.rows.empty() ? "" : top.rows.rows().front()[0];
  const bool is_tuple = start.find_first_of("([") == 0 && start.find_first_of(")]") == start.npos;
  if (!is_tuple && !may_end_in_third(top.rows)) return {};
  throw head.error(top.line(),
                   "cannot tell which two of these columns are the ends of an edge; give --columns "
                   "SOURCE,TARGET or --format adjacency, or quote names that hold a separator");
}

void find_weight(const TextHead& head, const TableTop& top, const WantedColumns& wanted,
                 bool insists, Table& table) {
  const Sample& rows = top.rows;
  Columns others;
  for (std::size_t column = 0; column < std::min(table.most, most_columns); ++column) {
    if (column != table.source && column != table.target) others.push_back(column);
  }
  const bool is_in_keys = table.has_attributes && others.empty();
  Titles titles = is_in_keys ? Titles{} : table.titles;
  Candidates found;
  if (is_in_keys) {
    found = weights_among_keys(rows, titles);
  } else if (!titles.empty()) {
    titles.resize(std::max(titles.size(), std::min(table.most, most_columns)));
    found = weights_among(titles, others,
                          [&](std::size_t column) { return is_numeric(rows.kind(column)); });
  } else {
    const bool is_text = rows.kind(2) == CellKind::word || rows.kind(2) == CellKind::date;
    const bool has_number = rows.count([](const SampledRow& row) { return is_real(row[2]); }) > 0;
    if (others.size() > 1 || !is_text || has_number) found.columns = others;
    found.are_named =
        others.size() == 1 && !is_text && !holds_times(rows, 2) && !table.has_attributes;
  }

  if (wanted.size() == 3) {
    const auto column = is_in_keys ? column_titled(titles, wanted[2]) : wanted.find(2, titles);
    if (!column) throw head.error(top.line(), fmt::format("found no column '{}'", wanted[2]));
    found = {{*column}, true};
  }
  if (wanted.size() == 2) return;
  if (found.columns.empty()) {
    std::ranges::copy_if(others, std::back_inserter(table.unfilled), [&](std::size_t column) {
      return insists && rows.kind(column) == CellKind::empty;
    });
  } else if (found.columns.size() == 1 && found.are_named) {
    if (is_in_keys) table.weight_key = titles[found.columns[0]];
    if (!is_in_keys) table.weight = found.columns[0];
  } else if (insists) {
    throw head.error(
        top.line(),
        fmt::format("cannot tell {} {} holds the weights; give --columns {},{},{} or the like to "
                    "choose, or --unweighted to do without",
                    found.columns.size() == 1 ? "whether" : "which of",
                    described(titles, found.columns), spelling(table.titles, table.source),
                    spelling(table.titles, table.target), spelling(titles, found.columns[0])));
  }
}

}  // namespace skerry::detail
