// The body of an edge list. A line that fits the table is an edge, and any other is a fault, unless
// it is blank, a comment, or the header once more.

#include <fmt/format.h>

#include <cmath>

#include "io/lists/attributes.hpp"
#include "io/lists/sample.hpp"
#include "io/lists/titles.hpp"
#include "io/lists/vertex_ids.hpp"
#include "io/numbers.hpp"
#include "io/scanner.hpp"

namespace skerry::detail {
namespace {

// From here on, doubles skip whole numbers.
constexpr double exact_limit = 0x1p53;

// The slow way, for any line.
class RowParser {
 public:
  RowParser(const Layout& layout, Chunk& chunk)
      : layout_(layout), table_(layout.table), chunk_(chunk), fields_(layout.separator) {}

  void operator()(std::string_view line) {
    const std::string_view text = trim(line);
    if (text.empty() || text == table_.header_row || is_decoration(text)) return;
    if (text.starts_with(isolated_mark)) {
      fields_.split(text.substr(isolated_mark.size()));
      return add_vertex(fields_.field(0), layout_, chunk_);
    }
    attributes_ = table_.has_attributes ? take_attributes(line) : "";
    if (starts_comment(text) && is_comment(line)) return;
    fields_.split(line);
    if (!layout_.named) fields_.drop_comment();
    if (fields_.empty() || repeats_header()) return;
    require_width();
    if (table_.is_like_ours() && fields_[1].empty() && text.find(",\"\"") != text.npos)
      return add_vertex(fields_.field(0), layout_, chunk_);
    require_both_ends();

    const bool is_loop = add_edge(table_.source, table_.target);
    ++chunk_.tally.records;
    const bool undirected = says_undirected();
    (undirected ? chunk_.tally.undirected_rows : chunk_.tally.directed_rows) = true;
    if (undirected && layout_.symmetry == Symmetry::general && !is_loop) {
      add_edge(table_.target, table_.source);
    }
  }

 private:
  bool is_comment(std::string_view line) {
    // Lines are not joined from within a comment, so the rest of the field would become rows.
    if (layout_.named && leaves_field_open(line, layout_.separator)) {
      throw BadLine(
          fmt::format("{} may be a comment, or a row that goes on in the next line; "
                      "delete it, or put its first field in quotes",
                      shown(trim(line))));
    }
    fields_.try_split(line);
    const auto is_end = [&](std::size_t column) {
      return layout_.named ? !fields_[column].empty() : whole_number(fields_[column]).has_value();
    };
    const std::string_view weight = weight_cell();
    const bool fits = may_be_row(fields_) && fields_.width() >= table_.fewest &&
                      fields_.size() <= table_.most && is_end(table_.source) &&
                      is_end(table_.target) && (weight.empty() || is_real(weight));
    return !fits && (!layout_.named || is_plain_comment(line));
  }

  // Files that were joined end to end repeat their header, perhaps in another spelling.
  bool repeats_header() const {
    if (table_.titles.empty() || fields_.field(table_.source).quoted || is_real(weight_cell()))
      return false;
    const auto has_titles = [&](std::size_t source, std::size_t target) {
      return !is_real(fields_[source]) &&
             is_same_title(fields_[source], table_.titles[table_.source]) &&
             is_same_title(fields_[target], table_.titles[table_.target]);
    };
    if (has_titles(table_.target, table_.source)) {
      throw BadLine(
          "found the header with its columns in another order; give the files that were joined "
          "here as a folder, or quote these names if they are an edge");
    }
    return has_titles(table_.source, table_.target);
  }

  void require_width() const {
    if (fields_.size() > table_.most) {
      throw BadLine(
          fmt::format("found {} fields, expected at most {}; quote a field that holds a "
                      "separator, or give --columns or --format adjacency",
                      fields_.size(), table_.most));
    }
    if (fields_.width() < table_.fewest && !fields_[table_.target].empty()) {
      throw BadLine(
          fmt::format("found {} fields, where the other rows have {}; if that is right, give "
                      "--columns 1,2 or --format adjacency",
                      fields_.width(), table_.fewest));
    }
  }

  // Databases and R have words for a gap, which would all become one vertex.
  void require_both_ends() const {
    if (!layout_.named || layout_.ids_are_stated) return;
    const Field source = fields_.field(table_.source);
    const Field target = fields_.field(table_.target);
    for (const Field end : {source, target}) {
      const bool is_gap = end.text == "NULL" || end.text == "\\N" ||
                          (end.text == "NA" && (source.quoted || target.quoted));
      if (end.quoted || !is_gap) continue;
      throw BadLine(
          fmt::format("found {}, which may stand for a missing vertex; delete the row, "
                      "or give --ids names if it is a name",
                      shown(end.text)));
    }
  }

  std::string_view weight_cell() const {
    if (table_.weight) return fields_[*table_.weight];
    for (const std::size_t column : table_.unfilled) {
      if (is_numeric(kind_of(fields_[column]))) return fields_[column];
    }
    for (const auto& [key, value] : attributes_in(attributes_)) {
      const bool may_be_it = names_a_weight(key) || (names_a_measure(key) && is_real(value));
      if (table_.weight_key.empty() ? may_be_it : key == table_.weight_key) return value;
    }
    return {};
  }

  bool add_edge(std::size_t source, std::size_t target) {
    const bool is_loop = add_ends(fields_.field(source), fields_.field(target), layout_, chunk_);
    if (layout_.keep_values) add_weight(weight_cell());
    ++chunk_.tally.edges;
    return is_loop;
  }

  void add_weight(std::string_view cell) {
    if (layout_.value_kind == ValueKind::none) {
      if (cell.empty() || !layout_.refuses_values) return;
      throw BadLine(
          fmt::format("found the weight {}, but the rows above have none; give them one, "
                      "or give --unweighted",
                      shown(cell)));
    }
    const double weight =
        read_real(cell, "the weight (--columns says which that is, and --unweighted does without)",
                  layout_.decimal);
    const auto whole = std::abs(weight) >= exact_limit ? whole_number(cell) : std::nullopt;
    const bool is_wide = whole && !whole->needs_unsigned();
    if (layout_.value_kind == ValueKind::integer) {
      chunk_.integers.push_back(is_wide ? whole->as_signed() : static_cast<std::int64_t>(weight));
      return;
    }
    chunk_.reals.push_back(weight);
    chunk_.tally.rounded_weights |=
        is_wide && weight < 0x1p63 && static_cast<std::int64_t>(weight) != whole->as_signed();
  }

  bool says_undirected() const {
    const std::string type = table_.direction ? lower_case(fields_[*table_.direction]) : "";
    if (type.empty()) return table_.says_undirected;
    if (type == "undirected" || type == "mutual" || type == "directed") return type != "directed";
    throw BadLine(fmt::format("found {}, expected the type: Directed or Undirected", shown(type)));
  }

  const Layout& layout_;
  const Table& table_;
  Chunk& chunk_;
  Fields fields_;
  std::string_view attributes_;
};

// The fast way, for the rows that programs write. `End` is an id or a name.
template <class End>
class RowScanner {
 public:
  RowScanner(const Layout& layout, Chunk& chunk)
      : table_(layout.table),
        chunk_(chunk),
        keeps_weights_(layout.keep_values && layout.value_kind == ValueKind::real),
        is_undirected_(layout.symmetry != Symmetry::general),
        weight_column_(layout.keep_values ? table_.weight.value_or(none) : none),
        direction_column_(table_.direction.value_or(none)),
        opening_(table_.weight_key.empty() ? "{" : fmt::format("{{'{}': ", table_.weight_key)),
        header_ends_(table_.titles.empty()
                         ? Titles{"", ""}
                         : Titles{table_.titles[table_.source], table_.titles[table_.target]}) {}

  /// Whether the lines are just the two ends and perhaps a weight.
  bool is_plain() const {
    return table_.source == 0 && table_.target == 1 && !table_.has_attributes &&
           table_.fewest == table_.most && table_.most == (keeps_weights_ ? 3 : 2) &&
           table_.says_undirected == is_undirected_;
  }

  bool scan_plain(Scanner& line) {
    Row row;
    return end(line, row.source) && line.separator() && end(line, row.target) &&
           (!keeps_weights_ || (line.separator() && weight(line, row))) && line.line_end() &&
           add(row);
  }

  bool scan(Scanner& line) {
    Row row;
    bool undirected = table_.says_undirected;
    std::size_t column = 0;
    for (; column < table_.most; ++column) {
      if (column > 0 && !line.separator()) break;
      bool found = false;
      if (column == table_.source || column == table_.target) {
        found = end(line, column == table_.source ? row.source : row.target);
      } else if (column == weight_column_) {
        found = keeps_weights_ && weight(line, row);
      } else if (column == direction_column_) {
        undirected = line.literal("Undirected") || (!line.literal("Directed") && undirected);
        found = true;
      } else {
        found = std::ranges::count(table_.unfilled, column) > 0 || line.skip_field();
      }
      if (!found) return false;
    }
    const bool is_whole =
        column >= table_.fewest && column > std::max(table_.source, table_.target);
    if (!is_whole || undirected != is_undirected_) return false;
    if (table_.has_attributes && !attributes(line, row)) return false;
    return (row.has_weight || !keeps_weights_) && line.line_end() && add(row);
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  struct Row {
    End source{};
    End target{};
    double weight = 0;
    bool has_weight = false;
  };

  static bool end(Scanner& line, std::uint64_t& id) { return line.id(id); }
  static bool end(Scanner& line, std::string_view& name) { return line.name(name); }

  static bool weight(Scanner& line, Row& row) {
    row.has_weight = true;
    return line.number(row.weight) && std::abs(row.weight) < exact_limit;
  }

  bool attributes(Scanner& line, Row& row) const {
    return line.separator() && line.literal(opening_) &&
           (table_.weight_key.empty() || weight(line, row)) && line.letter('}');
  }

  bool add(const Row& row) {
    if (!add(row.source, row.target)) return false;
    if (keeps_weights_) chunk_.reals.push_back(row.weight);
    ++chunk_.tally.edges;
    ++chunk_.tally.records;
    (is_undirected_ ? chunk_.tally.undirected_rows : chunk_.tally.directed_rows) = true;
    return true;
  }

  bool add(std::uint64_t source, std::uint64_t target) {
    add_ids({source, target}, chunk_);
    return true;
  }

  // Both lie on one line, and each takes the byte after it along, to become its line feed.
  bool add(std::string_view source, std::string_view target) {
    const auto may_be = [&](const std::string& title) {
      return source.size() == title.size() && (source[0] | ' ') == (title[0] | ' ') &&
             (source.back() | ' ') == (title.back() | ' ');
    };
    const auto may_be_gap = [](std::string_view name) {
      return name[0] == 'N' ? name == "NA" || name == "NULL"
                            : name[0] == '-' || name[0] == '\\' || name[0] == '(' || name[0] == ':';
    };
    if (may_be(header_ends_[0]) || may_be(header_ends_[1]) || may_be_gap(source) ||
        may_be_gap(target))
      return false;
    std::vector<char>& names = chunk_.end_names;
    const char* source_end = source.data() + source.size() + 1;
    const bool are_adjacent = source_end == target.data();
    if (!are_adjacent) names.insert(names.end(), source.data(), source_end);
    names.insert(names.end(), are_adjacent ? source.data() : target.data(),
                 target.data() + target.size() + 1);
    char* last = &names.back();
    *last = *(last - target.size() - 1) = '\n';
    return true;
  }

  const Table& table_;
  Chunk& chunk_;
  bool keeps_weights_;
  bool is_undirected_;
  std::size_t weight_column_;
  std::size_t direction_column_;
  std::string opening_;
  Titles header_ends_;
};

template <class End>
void parse_rows(std::string_view block, const Layout& layout, Chunk& chunk) {
  RowScanner<End> rows(layout, chunk);
  RowParser parse(layout, chunk);
  if (layout.value_kind == ValueKind::integer) {
    for_each_line(
        block, layout, chunk, [](Scanner&) { return false; }, parse);
  } else if (rows.is_plain()) {
    for_each_line(
        block, layout, chunk, [&](Scanner& line) { return rows.scan_plain(line); }, parse);
  } else {
    for_each_line(
        block, layout, chunk, [&](Scanner& line) { return rows.scan(line); }, parse);
  }
}

}  // namespace

void parse_edges(std::string_view block, const Layout& layout, Chunk& chunk) {
  (layout.named ? parse_rows<std::string_view> : parse_rows<std::uint64_t>)(block, layout, chunk);
}

}  // namespace skerry::detail
