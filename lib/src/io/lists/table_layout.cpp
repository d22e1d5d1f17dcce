// Edge lists have no standard, so their first lines have to show how they are built. This is the
// one place that decides it.

#include <fmt/format.h>

#include <limits>

#include "io/formats.hpp"
#include "io/lists/declarations.hpp"
#include "io/lists/table_top.hpp"
#include "io/numbers.hpp"

namespace skerry::detail {
namespace {

// A later part has the first's header, unless it has one of its own.
void read_ends(const TextHead& head, const TableTop& top, const WantedColumns& wanted,
               const Layout* first, Table& table) {
  const bool has_first_header = first != nullptr && !first->table.titles.empty();
  if (has_first_header && !top.header) {
    const Table& model = first->table;
    table = {model.source, model.target};
    table.header_row = model.header_row;
    table.titles = model.titles;
    return;
  }
  std::optional<std::size_t> source;
  std::optional<std::size_t> target;
  if (has_first_header && wanted.empty() && ends_named_by(top.titles).size() != 1) {
    source = column_titled(top.titles, first->table.titles[first->table.source]);
    target = column_titled(top.titles, first->table.titles[first->table.target]);
    if (!source || !target) {
      throw head.error(top.line(),
                       fmt::format("found the header {}, but the first part has {}",
                                   shown(trim(head[top.line()])), shown(first->table.header_row)));
    }
  }
  const EndColumns ends =
      source && target ? EndColumns{*source, *target} : find_ends(head, top, wanted);
  table = {ends.source, ends.target};
  if (!top.header) return;
  table.header_row = trim(head[*top.header]);
  table.titles = top.titles;
  table.titles.resize(std::max({table.titles.size(), ends.source + 1, ends.target + 1}));
}

// Under a header, a row may stop short. Without one, all are alike.
void read_width(const Sample& rows, const WantedColumns& wanted, bool konect, Table& table) {
  table.has_attributes = rows.mostly([](const SampledRow& row) { return !row.attributes.empty(); });
  const std::size_t width = std::max<std::size_t>(rows.width(), 2);
  if (!table.titles.empty() && !table.has_attributes) {
    const bool by_number = !wanted.empty() && !wanted.names_the_ends();
    table.most = std::max(table.titles.size(), by_number ? width : 0);
  } else if (!wanted.empty() && !table.has_attributes) {
    table.most = std::numeric_limits<std::size_t>::max();
  } else {
    table.fewest = konect ? 2 : width;
    table.most = konect ? 4 : width;
  }
}

// A few words among numbers are more likely mistakes than names, and are then reported.
void read_ids(const Sample& rows, const ReadOptions& options, bool declared, Layout& layout) {
  Table& table = layout.table;
  table.quotes_names =
      table.is_like_ours() && !rows.empty() && rows.rows().front().cells.field(0).quoted;
  const auto has_names = [&](std::size_t column) {
    const auto is_rounded = [&](const SampledRow& row) {
      return is_real(row[column]) && row[column].find("E+") != std::string_view::npos;
    };
    return rows.kind(column) != CellKind::whole && rows.kind(column) != CellKind::empty &&
           rows.count(is_rounded) == 0;
  };
  layout.named = options.ids.empty()
                     ? declared || has_names(table.source) || has_names(table.target)
                     : options.ids == "names";
}

// The decimal mark is the one that some weight can mean nothing else by.
void read_decimal(const TextHead& head, const Sample& rows, std::size_t column, Layout& layout) {
  const auto find_marked = [&](char mark, bool may_group) {
    return std::ranges::find_if(rows.rows(), [&](const SampledRow& row) {
      return row[column].find(mark) != std::string_view::npos &&
             may_group_thousands(row[column], mark) == may_group;
    });
  };
  const auto none = rows.rows().end();
  if (find_marked('.', false) != none) return;
  const auto grouped = find_marked('.', true);
  // Spreadsheets write semicolons where the comma is the decimal mark.
  if (find_marked(',', false) != none || layout.separator == ';') {
    layout.decimal.mark = ',';
    if (grouped == none || !layout.refuses_values) return;
    head.blame(grouped->line, [&] { read_real((*grouped)[column], "a weight", layout.decimal); });
  }
  layout.decimal.doubtful = grouped != none;
}

// A column called `Type` is Gephi's only if it speaks of direction.
void read_direction(const Sample& rows, Layout& layout) {
  Table& table = layout.table;
  const auto column = column_titled(table.titles, "type");
  const auto says = [&](std::string_view word) {
    return column &&
           rows.count([&](const auto& row) { return lower_case(row[*column]) == word; }) > 0;
  };
  const bool directed = says("directed");
  const bool undirected = says("undirected") || says("mutual");
  if (directed || undirected || (column && rows.kind(*column) == CellKind::empty))
    table.direction = column;
  if (!directed && (undirected || table.says_undirected)) layout.symmetry = Symmetry::symmetric;
}

}  // namespace

void describe_table(TextHead& head, const ReadOptions& options, const Layout* first,
                    Layout& layout) {
  layout.has_quoted_lines = head.join_quoted_lines();
  const WantedColumns wanted(options.columns);
  const TableTop top = find_top(head, wanted, options, first);
  const Sample& rows = top.rows;
  const std::size_t first_row = rows.empty() ? head.size() : rows.rows().front().line;
  std::size_t body = top.header ? *top.header + 1 : 0;
  const auto may_hold_data = [&](std::string_view line) {
    return line.starts_with(isolated_mark) ||
           (is_remark(line) && leaves_field_open(line, rows.separator()));
  };
  while (body < first_row && !may_hold_data(head[body])) ++body;
  head.start_body(body, layout);
  layout.separator = rows.separator();

  const Declarations said = read_declarations(head, body);
  layout.konect = said.konect || (first != nullptr && first->konect);
  layout.bipartite = said.konect || first == nullptr ? said.bipartite : first->bipartite;
  layout.claim = said.claim ? said.claim : top.claim;
  if (!layout.konect && !said.named) layout.doubt = top.doubt;
  if (first != nullptr && layout.bipartite != first->bipartite) {
    throw head.error(0, "found another kind of graph than in the first part");
  }

  Table& table = layout.table;
  if (wanted.empty() && options.format.empty() && !layout.konect) refuse_dense_matrix(head, top);
  read_ends(head, top, wanted, first, table);
  read_width(rows, wanted, layout.konect, table);
  read_ids(rows, options, said.named, layout);
  table.has_rows = !rows.empty();

  if (wanted.size() == 2) layout.refuses_values = false;
  // KONECT's fourth column is the time.
  if (layout.konect && wanted.empty() && table.titles.empty() && !table.has_attributes) {
    table.weight = 2;
  } else {
    find_weight(head, top, wanted, layout.refuses_values, table);
  }
  const bool has_weights =
      table.weight ? rows.kind(*table.weight) != CellKind::empty : !table.weight_key.empty();
  layout.value_kind = has_weights ? ValueKind::real : ValueKind::none;
  if (table.weight && !layout.decimal.stated) read_decimal(head, rows, *table.weight, layout);

  table.says_undirected =
      options.undirected ||
      said.undirected.value_or(first != nullptr && first->table.says_undirected);
  if (options.undirected) layout.symmetry = Symmetry::symmetric;
  if (!options.undirected) read_direction(rows, layout);
}

}  // namespace skerry::detail
