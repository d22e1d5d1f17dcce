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

// Under a header of other words, the rows must show it: two columns of one kind that have vertices
// in common.
std::optional<Ends> ends_shown_by_rows(const TableTop& top, const Columns& free,
                                       const std::vector<Ends>& opposites) {
  const Sample& rows = top.rows;
  const auto named = [&](std::size_t a, std::size_t b) {
    return std::ranges::find_if(opposites, [&](const Ends& pair) {
      return std::minmax(pair.source, pair.target) == std::minmax(a, b);
    });
  };
  const auto ends = [&](std::size_t a, std::size_t b) {
    return named(a, b) != opposites.end() ? *named(a, b) : Ends{a, b};
  };
  if (free.size() < 2) return std::nullopt;
  const std::size_t a = free[0];
  const std::size_t b = free[1];
  if (free.size() == 2 || named(a, b) != opposites.end()) return ends(a, b);

  const std::size_t c = free[2];
  const auto columns_of = [&](CellKind kind) {
    return std::ranges::count_if(free,
                                 [&](std::size_t column) { return rows.kind(column) == kind; });
  };
  const CellKind kind = rows.kind(a);
  const bool is_only_pair =
      columns_of(kind) == 2 &&
      columns_of(kind == CellKind::word ? CellKind::whole : CellKind::word) < 2;
  const bool are_linked = rows.shared(a, b) >= std::max<std::size_t>(rows.shared(b, c), 1) &&
                          (rows.kind(c) != kind || rows.rows().size() < 3 || !rows.counts_rows(a));
  const bool may_be_ids = kind == CellKind::word || kind == CellKind::whole;
  if (rows.kind(b) == kind && may_be_ids && (is_only_pair || are_linked)) return ends(a, b);

  const bool next_are_linked = named(b, c) != opposites.end() || rows.shared(b, c) > 0;
  const bool first_stands_apart =
      (kind != rows.kind(b) || rows.counts_rows(a)) && rows.shared(a, b) == 0;
  if (rows.kind(b) == rows.kind(c) && next_are_linked && first_stands_apart) return ends(b, c);
  return std::nullopt;
}

Ends ends_under_header(const TextHead& head, const TableTop& top) {
  const Titles& titles = top.titles;
  if (titles.size() > 1 && is_same_title(titles[0], "id") && is_same_title(titles[1], "label") &&
      std::ranges::none_of(titles, names_an_end)) {
    throw head.error(top.line(), "found a table of nodes, expected edges; or give --columns");
  }
  const std::vector<Ends> opposites = ends_named_by(titles);
  Columns free;
  for (std::size_t column = 0; column < std::min(titles.size(), most_columns); ++column) {
    const bool is_index = titles.size() > 2 && names_an_index(titles[column]);
    const bool is_taken = names_a_weight(titles[column]) || is_same_title(titles[column], "type");
    if (!is_index && !is_taken) free.push_back(column);
  }
  if (opposites.size() == 1 && opposites[0].is_certain) {
    const bool are_dates = top.rows.kind(opposites[0].source) == CellKind::date;
    if (!are_dates || free.size() < 4) return opposites[0];
  } else if (std::ranges::none_of(titles, names_an_end)) {
    if (const auto ends = ends_shown_by_rows(top, free, opposites)) return *ends;
  }
  throw head.error(top.line(),
                   fmt::format("cannot tell the source and the target among the columns {}; give "
                               "--columns SOURCE,TARGET",
                               described(titles, free)));
}

// Seconds since 1970, from 1989 to 2033.
bool holds_times(const Sample& rows, std::size_t column) {
  const auto time_in = [&](const SampledRow& row) {
    const std::uint64_t number = whole_number(row[column]).value_or(Whole{}).bits;
    return number > 600'000'000 && number < 2'000'000'000 ? number : 0;
  };
  const auto is_odd = [&](const SampledRow& row) {
    return time_in(row) % 100 != 0 && time_in(row) != time_in(rows.rows().front());
  };
  return rows.count(time_in) == rows.rows().size() && rows.count(is_odd) > 0;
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
    for (std::size_t column = 0; column < width; ++column) {
      if (whole_number(row[column]).value_or(Whole{2}).bits > 1) return false;
    }
    return true;
  };
  const bool is_bare =
      is_square(width) && ends_named_by(top.titles).empty() &&
      (on_diagonal(is_binary) || top.rows.kind(0) == CellKind::real ||
       on_diagonal([&](const SampledRow& row, std::size_t i) { return is_zero(row[i]); }));
  if (!is_labelled && !is_bare) return;
  throw head.error(
      top.line(),
      "this looks like a dense adjacency matrix, and not like a list of edges; save it "
      "with scipy.io.mmwrite or as rows of source,target,weight, or give --columns");
}

Ends find_ends(const TextHead& head, const TableTop& top, const WantedColumns& wanted) {
  if (!wanted.empty()) {
    const auto source = wanted.find(0, top.titles);
    const auto target = wanted.find(1, top.titles);
    if (source && target && source != target) return {*source, *target};
    throw head.error(top.line(), fmt::format("found no header with the words of --columns {},{}, "
                                             "each for a column of its own",
                                             wanted[0], wanted[1]));
  }
  if (top.header) return ends_under_header(head, top);
  // A third column of names may be an end, as in `Ada knows Ben`.
  const Sample& rows = top.rows;
  const bool has_numeric_ends = rows.kind(0) == CellKind::whole && rows.kind(1) == CellKind::whole;
  if (rows.width() < 3 || has_numeric_ends || rows.kind(2) != CellKind::word ||
      (rows.shared(0, 1) > 0 && rows.shared(0, 2) + rows.shared(1, 2) == 0)) {
    return {};
  }
  throw head.error(top.line(),
                   "cannot tell which two of these columns are the ends of an edge; give --columns "
                   "SOURCE,TARGET or --format adjacency, or quote names that hold a separator");
}

void find_weight(const TextHead& head, const TableTop& top, const WantedColumns& wanted,
                 bool insists, Table& table) {
  Titles titles = table.has_attributes ? Titles{} : table.titles;
  Columns others;
  for (std::size_t column = 0; column < std::min(table.most, most_columns); ++column) {
    if (column != table.source && column != table.target) others.push_back(column);
  }
  Candidates found{others, others.size() == 1 && !holds_times(top.rows, 2)};
  if (table.has_attributes) {
    found = weights_among_keys(top.rows, titles);
  } else if (!titles.empty()) {
    titles.resize(std::max(titles.size(), std::min(table.most, most_columns)));
    found = weights_among(titles, others,
                          [&](std::size_t column) { return is_numeric(top.rows.kind(column)); });
  } else if (const CellKind kind = top.rows.kind(2);
             kind == CellKind::word || kind == CellKind::date) {
    found.are_named = false;
  }

  if (wanted.size() == 3) {
    const auto column =
        table.has_attributes ? column_titled(titles, wanted[2]) : wanted.find(2, titles);
    if (!column) throw head.error(top.line(), fmt::format("found no column '{}'", wanted[2]));
    found = {{*column}, true};
  }
  if (wanted.size() == 2 || found.columns.empty()) return;
  if (found.columns.size() == 1 && found.are_named) {
    if (table.has_attributes) table.weight_key = titles[found.columns[0]];
    if (!table.has_attributes) table.weight = found.columns[0];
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
