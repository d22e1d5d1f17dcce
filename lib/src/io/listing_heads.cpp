// Edge lists and adjacency lists have no standard, so their first lines have to show how they are
// built: the separator, a title, a header, and whether the vertices are numbers or names.

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "io/formats.hpp"
#include "io/header_row.hpp"
#include "io/numbers.hpp"

namespace skerry::detail {
namespace {

constexpr std::string_view separators = "\t;,| ";
constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

// Calls `visit(i, fields)` on each line from `first` on that has any fields.
template <class Visit>
void for_each_row(const TextHead& head, std::size_t first, char separator, Visit&& visit) {
  Fields fields(separator);
  for (std::size_t i = head.skip_remarks(first); i < head.size(); i = head.skip_remarks(i + 1)) {
    if (!fields.try_split(head[i]).empty()) visit(i, fields);
  }
}

template <class Test>
std::size_t count_rows(const TextHead& head, std::size_t first, char separator, Test&& test) {
  std::size_t count = 0;
  for_each_row(head, first, separator,
               [&](std::size_t, const Fields& row) { count += test(row) ? 1U : 0U; });
  return count;
}

std::size_t numeric_ends(const Fields& row, const FieldRoles& table) {
  return (whole_number(row[table.source]) ? 1U : 0U) + (whole_number(row[table.target]) ? 1U : 0U);
}

// Blanks would do for a table of numbers with tabs too, but would close the gap of an empty cell.
bool is_tabbed_table(const TextHead& head, std::size_t first, const FieldRoles& table) {
  const auto is_numeric = [&](const Fields& row) { return numeric_ends(row, table) == 2; };
  std::size_t width = 0;
  for_each_row(head, first, '\t', [&](std::size_t, const Fields& row) {
    if (is_numeric(row)) width = row.size();
  });
  const auto is_as_wide = [&](const Fields& row) { return row.size() == width; };
  const auto has_comment = [](Fields& row) {
    const std::size_t fields = row.size();
    row.drop_comment();
    return row.size() < fields;
  };
  bool commented = false;
  for_each_row(head, first, ' ', [&](std::size_t, Fields& row) { commented |= has_comment(row); });
  return width >= 3 && !commented &&
         count_rows(head, first, '\t', is_as_wide) >= count_rows(head, first, ' ', is_numeric);
}

// The separator that leaves the most pairs of numbers, or else the first that splits most lines.
char guess_separator(const TextHead& head, std::size_t first, const FieldRoles& table) {
  const std::size_t rows = count_rows(head, first, '\n', [](const Fields&) { return true; });
  if (is_tabbed_table(head, first, table)) return '\t';
  for (const char separator : {' ', ';', ',', '|'}) {
    const auto is_numeric = [&](const Fields& row) { return numeric_ends(row, table) == 2; };
    if (2 * count_rows(head, first, separator, is_numeric) > rows) return separator;
  }
  for (const char separator : separators) {
    const auto is_split = [](const Fields& row) { return row.size() > 1; };
    if (2 * count_rows(head, first, separator, is_split) > rows) return separator;
  }
  // The last line is the least likely to be a title.
  std::size_t last = first;
  for_each_row(head, first, '\n', [&](std::size_t i, const Fields&) { last = i; });
  return separator_in(head[last]);
}

// A few words among numbers are more likely mistakes than names, and are then reported.
bool has_names(const TextHead& head, std::size_t first, const ReadOptions& options,
               const Layout& layout) {
  if (!options.ids.empty()) return options.ids == "names";
  std::size_t ends = 0;
  std::size_t numbers = 0;
  for_each_row(head, first, layout.separator, [&](std::size_t, const Fields& row) {
    for (const std::size_t column : {layout.table.source, layout.table.target}) {
      std::string_view text = row[column];
      if (text.ends_with(':')) text.remove_suffix(1);
      ends += text.empty() ? 0U : 1U;
      numbers += whole_number(text) ? 1U : 0U;
    }
  });
  return layout.named || 2 * numbers < ends;
}

// KONECT opens with `% sym unweighted` and `% EDGES ROWS COLUMNS`, and SNAP remarks on its size.
// Returns whether this is KONECT's.
bool read_comments(const TextHead& head, Layout& layout) {
  bool konect = false;
  Fields words(' ');
  std::size_t end = head.skip_remarks(0);
  for (std::size_t title = 0; title < longest_title && is_title(head[end]); ++title) {
    end = head.skip_remarks(end + 1);
  }
  for (std::size_t i = 0; i < end; ++i) {
    const std::string line = lower_case(trim(head[i]));
    if (line.empty() || !is_remark(line)) continue;
    words.try_split(std::string_view(line).substr(1, line.find_first_of(",;") - 1));
    const auto count = whole_number(words[konect ? 0 : 3]);
    if (line.front() == '%' && (words[0] == "sym" || words[0] == "asym" || words[0] == "bip")) {
      konect = true;
      layout.symmetry = words[0] == "sym" ? Symmetry::symmetric : Symmetry::general;
      layout.bipartite = words[0] == "bip";
    } else if (line.front() == '%' && words.size() == 1 && words[0] == "names") {
      layout.named = true;
    } else if (count && !layout.claim && (konect ? words.size() == 3 : words[2] == "edges:")) {
      layout.claim = {count->bits, i + 1, konect};
    }
  }
  return konect;
}

// A sentence such as "Ferries from port to port" is not as wide as the rows below it.
bool is_prose(const TextHead& head, std::size_t i, std::size_t words) {
  const auto fits = [&](const Fields& row) { return row.size() == words; };
  return words > 3 && count_rows(head, i + 1, ' ', fits) == 0;
}

// Finds the line that names both a source and a target, and with it the separator.
std::optional<std::size_t> find_header(const TextHead& head, const ReadOptions& options,
                                       Layout& layout) {
  std::size_t i = head.skip_remarks(0);
  for (std::size_t title = 0; i < head.size() && title <= longest_title; ++title) {
    for (const char separator : separators) {
      Fields row(separator);
      const auto table = columns_named_by(row.try_split(head[i]), options.columns);
      if (!table || (separator == ' ' && is_prose(head, i, row.size()))) continue;
      // Below other lines, `source target 1` is one more edge among names.
      if (title > 0 && row.size() > 2 && is_real(row[2])) continue;
      layout.separator = separator;
      layout.table = *table;
      return i;
    }
    i = head.skip_remarks(i + 1);
  }
  return std::nullopt;
}

// The first line that looks like the edges below it. A line that is only half right counts, so
// that a mistake in it is reported and not skipped.
std::size_t find_first_edge(const TextHead& head, const Layout& layout) {
  const FieldRoles& table = layout.table;
  const auto has_weight = [&](const Fields& row) {
    return table.weight && is_real(row[*table.weight]);
  };
  const bool weighted = count_rows(head, 0, layout.separator, has_weight) > 0;
  const std::size_t first = head.skip_remarks(0);
  Fields row(layout.separator);
  std::size_t i = first;
  for (std::size_t title = 0; i < head.size() && title <= longest_title; ++title) {
    row.try_split(head[i]);
    const bool heads_weights =
        weighted && table.weight && !row[*table.weight].empty() && !has_weight(row);
    if (layout.named ? row.size() > 1 && !heads_weights : numeric_ends(row, table) > 0) return i;
    i = head.skip_remarks(i + 1);
  }
  return first;
}

// Returns the first line of the body.
std::size_t describe_without_known_header(const TextHead& head, const ReadOptions& options,
                                          bool konect, Layout& layout) {
  if (!options.columns.empty()) {
    head.blame(head.skip_remarks(0), [&] { layout.table = numbered_columns(options.columns); });
  }
  layout.separator = guess_separator(head, 0, layout.table);
  const bool declared_names = layout.named;
  layout.named =
      has_names(head, head.skip_remarks(0) + 1, options, layout) ||
      (options.ids.empty() && head.skip_remarks(head.skip_remarks(0) + 1) == head.size() &&
       has_names(head, 0, options, layout));
  const std::size_t first = find_first_edge(head, layout);

  std::size_t fewest = any_number;
  std::size_t most = 0;
  for_each_row(head, first, layout.separator, [&](std::size_t, Fields& row) {
    if (!layout.named) row.drop_comment();
    fewest = std::min(fewest, row.size());
    most = std::max(most, row.size());
  });

  std::size_t above = first;
  while (above > 0 && is_remark(head[above - 1])) --above;
  Fields header(layout.separator);
  const std::size_t width = above > 0 ? header.try_split(head[above - 1]).size() : 0;
  if (width >= 2 && (layout.separator == ' ' ? width == most : width >= most)) {
    layout.header_row = trim(head[--above]);
    head.warn_of_title(above, layout);
    if (!options.columns.empty()) {
      if (layout.named) head.warn(above, "skipped this line as a header", layout);
      return first;
    }
    head.blame(above, [&] { layout.table = columns_guessed_from(header); });
    head.warn(above,
              fmt::format("took {} for the sources, {} for the targets and {} for the weights; "
                          "--columns says otherwise",
                          shown(header[layout.table.source]), shown(header[layout.table.target]),
                          shown(header[layout.table.weight.value_or(any_number)])),
              layout);
    return first;
  }

  head.warn_of_title(first, layout);
  if (!options.columns.empty()) return first;
  if (most > 3 && fewest < most && !konect && options.format.empty()) {
    throw head.error(first,
                     fmt::format("the lines from here on have {} to {} fields, so this is "
                                 "no plain edge list; give --format adjacency, metis or edges",
                                 fewest, most));
  }
  layout.table.most = std::max<std::size_t>(most, konect ? 4 : 3);
  if (most > 3 && !konect) {
    head.warn(first,
              "took the third column for the weights, and ignored those after it; "
              "--columns says otherwise",
              layout);
  } else if (layout.named && !declared_names && options.ids.empty() && first < head.size()) {
    head.warn(first,
              fmt::format("took {} for an edge; if it is a header, give its words as --columns",
                          shown(trim(head[first]))),
              layout);
  }
  return first;
}

// NumPy writes its header as a comment. That matters only if it gives the columns another order.
void read_commented_header(const TextHead& head, std::size_t first, Layout& layout) {
  const std::string_view comment = first > 0 ? trim(head[first - 1]) : "";
  if (!comment.starts_with('#')) return;
  Fields words(layout.separator);
  const auto table = columns_named_by(words.try_split(comment.substr(1)), "");
  const bool fits = words.size() == Fields(layout.separator).try_split(head[first]).size();
  if (!table || !fits || (table->source == 0 && table->target == 1)) return;
  layout.table = *table;
  head.warn(first - 1, "took this comment for the header; --columns says otherwise", layout);
}

// Further down, such a line would be data.
void warn_of_hashtag(const TextHead& head, Layout& layout) {
  for (std::size_t i = 0; layout.named && i < head.skip_remarks(0); ++i) {
    const std::string_view line = trim(head[i]);
    if (line.size() < 2 || is_blank(line[1]) || line[1] == line[0] ||
        Fields(layout.separator).try_split(line).size() < 2) {
      continue;
    }
    return head.warn(i, "took this line for a comment; if it is data, quote its first name",
                     layout);
  }
}

// A square matrix that has lost its banner and its name opens with a loop at the largest id.
void warn_of_size_line(const TextHead& head, std::size_t first, Layout& layout) {
  Fields size(' ');
  const auto side = whole_number(size.try_split(head[first])[0]);
  if (!side || size.size() != 3 || size[1] != size[0] || !whole_number(size[2])) return;
  const auto is_inside = [&](std::string_view id) {
    const auto number = whole_number(id);
    return number && number->bits >= 1 && number->bits <= side->bits;
  };
  const auto strays = [&](const Fields& row) { return !is_inside(row[0]) || !is_inside(row[1]); };
  if (side->bits == 1 || count_rows(head, first, ' ', strays) > 0) return;
  head.warn(first, "took this line for an edge; if it is a matrix's size, give --format mtx",
            layout);
}

// A comma is the decimal mark if some weight can mean nothing else, or if semicolons separate.
void guess_decimal(const TextHead& head, std::size_t first, Layout& layout) {
  if (layout.decimal.stated || !layout.table.weight) return;
  const std::size_t column = *layout.table.weight;
  const auto count_marked = [&](char mark, bool surely) {
    return count_rows(head, first, layout.separator, [&](const Fields& row) {
      return row[column].find(mark) != std::string_view::npos &&
             !(surely && may_group_thousands(row[column], mark));
    });
  };
  if (count_marked('.', true) > 0) return;
  if (count_marked(',', layout.separator != ';') > 0) layout.decimal.mark = ',';
}

// A column called `Type` is Gephi's only if it speaks of direction.
void read_directions(const TextHead& head, std::size_t first, const ReadOptions& options,
                     Layout& layout) {
  if (!layout.table.direction) return;
  const std::size_t column = *layout.table.direction;
  const auto count = [&](std::string_view word) {
    return count_rows(head, first, layout.separator,
                      [&](const Fields& row) { return lower_case(row[column]) == word; });
  };
  const bool directed = count("directed") > 0;
  const bool undirected = count("undirected") > 0;
  if (options.undirected || (!directed && !undirected)) layout.table.direction.reset();
  if (undirected && !directed) layout.symmetry = Symmetry::symmetric;
}

}  // namespace

void describe_edges(const TextHead& head, const ReadOptions& options, Layout& layout) {
  const bool konect = read_comments(head, layout);
  std::size_t first = 0;
  if (const auto header = find_header(head, options, layout)) {
    const bool only_excel_hint = *header == 1 && lower_case(trim(head[0])).starts_with("sep=");
    if (!only_excel_hint) head.warn_of_title(*header, layout);
    layout.header_row = trim(head[*header]);
    first = *header + 1;
    layout.named = has_names(head, first, options, layout);
  } else {
    first = describe_without_known_header(head, options, konect, layout);
    if (options.columns.empty()) read_commented_header(head, first, layout);
    warn_of_hashtag(head, layout);
    if (options.format.empty() && !konect) warn_of_size_line(head, first, layout);
  }
  guess_decimal(head, first, layout);
  read_directions(head, first, options, layout);
  head.start_body(first, layout);
  layout.is_header_alone = !layout.header_row.empty() && head.skip_remarks(first) == head.size();
  if (layout.bipartite && layout.named) {
    throw head.error(first, "found names, but a bipartite KONECT graph numbers its vertices");
  }
}

void describe_more_edges(const TextHead& head, const ReadOptions& options, Layout& layout) {
  Layout own;
  const bool konect = read_comments(head, own);
  layout.claim = own.claim;
  if (konect && (own.symmetry != layout.symmetry || own.bipartite != layout.bipartite)) {
    throw head.error(0, "found another kind of graph than in the first part");
  }
  if (layout.header_row.empty()) return;
  const std::size_t header = find_header(head, options, own).value_or(any_number);
  // The body's parser deals with a header further down, so that no edge above it is lost.
  Fields row(layout.separator);
  row.try_split(head[head.skip_remarks(0)]);
  const bool opens_with_edge = layout.named ? row.size() > 1 : numeric_ends(row, layout.table) > 0;
  if (header == any_number && lower_case(row[0]) == "id") {
    throw head.error(head.skip_remarks(0), "found a table of nodes, expected more edges");
  }
  if (header == any_number || (header != head.skip_remarks(0) && opens_with_edge)) return;
  if (!layout.table.direction) own.table.direction.reset();
  layout.separator = own.separator;
  layout.table = own.table;
  head.start_body(header + 1, layout);
}

void describe_adjacency(const TextHead& head, const ReadOptions& options, Layout& layout) {
  read_comments(head, layout);
  layout.claim.reset();
  layout.bipartite = false;
  layout.value_kind = ValueKind::none;
  // Many lines may hold a lone vertex, so one that is split settles it.
  for (const char separator : {'\t', ',', ';'}) {
    const auto is_split = [](const Fields& row) { return row.size() > 1; };
    if (count_rows(head, 0, separator, is_split) > 0) layout.separator = separator;
  }
  Layout blank_separated = layout;
  blank_separated.separator = ' ';
  if (!has_names(head, 0, options, blank_separated)) layout.separator = ' ';
  layout.named = has_names(head, 0, options, layout);

  std::size_t first = head.skip_remarks(0);
  warn_of_hashtag(head, layout);
  if (!layout.named && is_title(head[first])) head.warn_of_title(++first, layout);
  head.start_body(first, layout);
}

}  // namespace skerry::detail
