// The bodies of edge lists, adjacency lists and vertex lists, whose vertices are any ids or names.

#include <fmt/core.h>

#include <algorithm>

#include "io/numbers.hpp"
#include "io/scanner.hpp"

namespace skerry::detail {
namespace {

void add_name(Field field, std::string_view what, std::vector<char>& names) {
  const std::string_view name = field.text;
  if (name.empty()) throw BadLine(fmt::format("found nothing, expected {}", what));
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (static_cast<unsigned char>(name[i]) < ' ') {
      throw BadLine(fmt::format("found {}, expected {}: a name without tabs or control characters",
                                shown(name), what));
    }
    // A no-break space, as pasted from a web page, would make two vertices that look alike.
    const bool no_break = name.substr(i).starts_with("\xC2\xA0");
    names.push_back(no_break ? ' ' : name[i]);
    if (no_break || (field.quoted && name[i] == '"')) ++i;
  }
  names.push_back('\n');
}

// Counts an edge whose ends have been added.
void add_edge(std::optional<double> weight, const Layout& layout, Chunk& chunk) {
  if (weight && layout.keep_values) {
    if (chunk.reals.size() < chunk.tally.edges) chunk.reals.resize(chunk.tally.edges, 1.0);
    chunk.reals.push_back(*weight);
  }
  ++chunk.tally.edges;
}

void add_ends(Field source, Field target, const Layout& layout, Chunk& chunk) {
  add_vertex(source, "the source", layout, chunk.ends, chunk.end_names, chunk.tally);
  add_vertex(target, "the target", layout, chunk.ends, chunk.end_names, chunk.tally);
}

bool says_undirected(std::string_view type) {
  const std::string word = lower_case(type);
  if (word == "undirected" || word == "mutual") return true;
  if (word == "directed" || word.empty()) return false;
  throw BadLine(fmt::format("found {}, expected the type: Directed or Undirected", shown(type)));
}

bool is_loop(Field source, Field target, const Layout& layout, const Chunk& chunk) {
  return layout.named ? source.text == target.text : chunk.ends.back() == chunk.ends.end()[-2];
}

void parse_edge(const Fields& fields, const Layout& layout, Chunk& chunk) {
  const Columns& table = layout.table;
  if (fields.size() > table.most) {
    throw BadLine(
        fmt::format("found {} fields, expected at most {}; quote a field that holds a "
                    "separator, or give --columns or --format adjacency",
                    fields.size(), table.most));
  }
  const Field source = fields.field(table.source);
  const Field target = fields.field(table.target);
  add_ends(source, target, layout, chunk);
  std::optional<double> weight;
  if (table.weight && !fields[*table.weight].empty()) {
    weight = read_real(fields[*table.weight], "the weight (--columns says which column that is)",
                       layout.decimal);
  }
  add_edge(weight, layout, chunk);
  ++chunk.tally.records;

  if (!table.direction) return;
  if (!says_undirected(fields[*table.direction])) {
    chunk.tally.directed_rows = true;
  } else if (layout.symmetry == Symmetry::general && !is_loop(source, target, layout, chunk)) {
    add_ends(fields.field(table.target), fields.field(table.source), layout, chunk);
    add_edge(weight, layout, chunk);
  }
}

}  // namespace

bool split_listing(std::string_view line, const Layout& layout, Fields& fields) {
  const std::string_view text = trim(line);
  if (text.empty()) return false;
  if (starts_comment(text)) {
    // A name can be a #hashtag, whereas a comment has a space or a second mark.
    const bool may_be_name =
        layout.named && text.size() > 1 && !is_blank(text[1]) && text[1] != text[0];
    return may_be_name && fields.try_split(line).size() >= (layout.format == Format::edges ? 2 : 1);
  }
  fields.split(line);
  if (!layout.named) fields.drop_comment();
  return !fields.empty();
}

void add_vertex(Field field, std::string_view what, const Layout& layout,
                std::vector<std::int64_t>& ids, std::vector<char>& names, Tally& tally) {
  if (layout.named) return add_name(field, what, names);
  const auto id = whole_number(field.text);
  if (!id) {
    throw BadLine(fmt::format(
        "found {}, expected {}: a whole number of at most 64 bits{}", shown(field.text), what,
        field.text.empty() ? "" : "; if the vertices have names, give --ids names"));
  }
  tally.negative_ids |= id->negative;
  tally.unsigned_ids |= id->needs_unsigned();
  ids.push_back(id->as_signed());
}

void parse_edges(std::string_view block, const Layout& layout, Chunk& chunk) {
  const Columns& table = layout.table;
  const bool plain = !layout.named && table.source == 0 && table.target == 1 &&
                     table.weight.value_or(2) == 2 && !table.direction;
  const auto scan = [&](Scanner& line) {
    std::int64_t source = 0;
    std::int64_t target = 0;
    if (!plain || !line.natural(source) || !line.separator() || !line.natural(target)) return false;
    std::optional<double> weight;
    for (std::size_t field = 2; !line.line_end(); ++field) {
      double number = 0;
      if (field == table.most || !line.separator() || !line.number(number)) return false;
      if (field == table.weight) weight = number;
    }
    chunk.ends.push_back(source);
    chunk.ends.push_back(target);
    add_edge(weight, layout, chunk);
    ++chunk.tally.records;
    return true;
  };
  Fields fields(layout.separator);
  for_each_line(block, layout, chunk, scan, [&](std::string_view line) {
    // Files that were joined end to end repeat their header.
    const bool is_header = !layout.header_row.empty() && trim(line) == layout.header_row;
    if (!is_header && split_listing(line, layout, fields)) parse_edge(fields, layout, chunk);
  });
}

void parse_adjacency(std::string_view block, const Layout& layout, Chunk& chunk) {
  // In a list of vertices, their properties may follow.
  const bool has_neighbors = layout.format == Format::adjacency;
  const auto scan = [&](Scanner& line) {
    std::int64_t vertex = 0;
    if (layout.named || !line.natural(vertex)) return false;
    const std::size_t before = chunk.ends.size();
    while (!line.line_end()) {
      std::int64_t neighbor = 0;
      if (!has_neighbors || !line.separator() || !line.natural(neighbor)) {
        chunk.ends.resize(before);
        return false;
      }
      chunk.ends.push_back(vertex);
      chunk.ends.push_back(neighbor);
    }
    if (chunk.ends.size() == before) chunk.lone.push_back(vertex);
    chunk.tally.edges = chunk.ends.size() / 2;
    ++chunk.tally.records;
    return true;
  };
  Fields fields(layout.separator);
  for_each_line(block, layout, chunk, scan, [&](std::string_view line) {
    if (!split_listing(line, layout, fields)) return;
    Field vertex = fields.field(0);
    if (!vertex.quoted && vertex.text.ends_with(':')) vertex.text.remove_suffix(1);
    add_vertex(vertex, "a vertex", layout, chunk.lone, chunk.lone_names, chunk.tally);
    for (std::size_t i = 1; has_neighbors && i < fields.size(); ++i) {
      add_ends(vertex, fields.field(i), layout, chunk);
      add_edge(std::nullopt, layout, chunk);
    }
    ++chunk.tally.records;
  });
}

}  // namespace skerry::detail
