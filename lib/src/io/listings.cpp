// The bodies of edge lists, adjacency lists and vertex lists, whose vertices are any ids or names.

#include <fmt/format.h>

#include <algorithm>

#include "io/numbers.hpp"
#include "io/scanner.hpp"
#include "skerry/detail/io/id_pair.hpp"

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

// Both lie on one line, and each takes the byte after it along, to become its line feed.
inline void add_names(std::string_view source, std::string_view target, std::vector<char>& names) {
  const char* source_end = source.data() + source.size() + 1;
  const bool are_adjacent = source_end == target.data();
  if (!are_adjacent) names.insert(names.end(), source.data(), source_end);
  names.insert(names.end(), are_adjacent ? source.data() : target.data(),
               target.data() + target.size() + 1);
  char* last = &names.back();
  *last = *(last - target.size() - 1) = '\n';
}

std::uint64_t read_id(Field field, std::string_view what, Tally& tally) {
  const auto id = whole_number(field.text);
  if (!id) {
    throw BadLine(fmt::format(
        "found {}, expected {}: a whole number of at most 64 bits{}", shown(field.text), what,
        field.text.empty() ? ""
                           : "; if the vertices have names, give --ids names, and if this is a "
                             "title, put a # before it"));
  }
  tally.negative_ids |= id->negative;
  tally.unsigned_ids |= id->needs_unsigned();
  return id->bits;
}

// Sets the item of the next edge in an array that earlier edges may have done without.
template <class T>
void put(std::vector<T>& items, const Tally& tally, T item, T filler) {
  if (items.size() < tally.edges) items.resize(tally.edges, filler);
  items.push_back(item);
}

inline void add_ids(IdPair ids, Chunk& chunk) {
  chunk.tuples.push_back(ids.low());
  if (ids.high() != 0) put(chunk.high_bits, chunk.tally, ids.high(), 0U);
}

// Returns whether the two are one vertex.
bool add_ends(Field source, Field target, const Layout& layout, Chunk& chunk) {
  if (layout.named) {
    add_name(source, "the source", chunk.end_names);
    add_name(target, "the target", chunk.end_names);
    return source.text == target.text;
  }
  const IdPair ids{read_id(source, "the source", chunk.tally),
                   read_id(target, "the target", chunk.tally)};
  add_ids(ids, chunk);
  return ids.source == ids.target;
}

// Completes an edge whose ends have been added.
inline void end_edge(const std::optional<double>& weight, const Layout& layout, Chunk& chunk) {
  if (weight && layout.keep_values) put(chunk.reals, chunk.tally, *weight, 1.0);
  ++chunk.tally.edges;
}

bool says_undirected(std::string_view type) {
  const std::string word = lower_case(type);
  if (word == "undirected" || word == "mutual") return true;
  if (word == "directed" || word.empty()) return false;
  throw BadLine(fmt::format("found {}, expected the type: Directed or Undirected", shown(type)));
}

void parse_edge(const Fields& fields, const Layout& layout, Chunk& chunk) {
  const FieldRoles& table = layout.table;
  if (fields.size() > table.most) {
    throw BadLine(
        fmt::format("found {} fields, expected at most {}; quote a field that holds a "
                    "separator, or give --columns or --format adjacency",
                    fields.size(), table.most));
  }
  const Field source = fields.field(table.source);
  const Field target = fields.field(table.target);
  const bool is_loop = add_ends(source, target, layout, chunk);
  std::optional<double> weight;
  if (table.weight && !fields[*table.weight].empty()) {
    weight = read_real(fields[*table.weight], "the weight (--columns says which column that is)",
                       layout.decimal);
  }
  end_edge(weight, layout, chunk);
  ++chunk.tally.records;

  if (!table.direction) return;
  if (!says_undirected(fields[*table.direction])) {
    chunk.tally.directed_rows = true;
  } else if (layout.symmetry == Symmetry::general && !is_loop) {
    add_ends(fields.field(table.target), fields.field(table.source), layout, chunk);
    end_edge(weight, layout, chunk);
  }
}

// False if the line holds no data.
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

// Scans what follows an edge's two ends, to the end of the line.
inline bool scan_weight(Scanner& line, const FieldRoles& table, std::optional<double>& weight) {
  for (std::size_t field = 2; !line.line_end(); ++field) {
    double number = 0;
    if (field == table.most || !line.separator() || !line.number(number)) return false;
    if (field == table.weight) weight = number;
  }
  return true;
}

}  // namespace

void parse_edges(std::string_view block, const Layout& layout, Chunk& chunk) {
  const FieldRoles& table = layout.table;
  const bool in_order =
      table.source == 0 && table.target == 1 && table.weight.value_or(2) == 2 && !table.direction;
  const auto scan_numbers = [&](Scanner& line) {
    IdPair ids;
    std::optional<double> weight;
    if (!in_order || !line.natural(ids.source) || !line.separator() || !line.natural(ids.target) ||
        !scan_weight(line, table, weight)) {
      return false;
    }
    add_ids(ids, chunk);
    end_edge(weight, layout, chunk);
    ++chunk.tally.records;
    return true;
  };
  const auto scan_names = [&](Scanner& line) {
    std::string_view source;
    std::string_view target;
    std::optional<double> weight;
    if (!in_order || !line.name(source) || layout.header_row.starts_with(source) ||
        !line.separator() || !line.name(target) || !scan_weight(line, table, weight)) {
      return false;
    }
    add_names(source, target, chunk.end_names);
    end_edge(weight, layout, chunk);
    ++chunk.tally.records;
    return true;
  };
  Fields fields(layout.separator);
  const auto parse = [&](std::string_view line) {
    // Files that were joined end to end repeat their header.
    const bool is_header = !layout.header_row.empty() && trim(line) == layout.header_row;
    if (!is_header && split_listing(line, layout, fields)) parse_edge(fields, layout, chunk);
  };
  if (layout.named) {
    for_each_line(block, layout, chunk, scan_names, parse);
  } else {
    for_each_line(block, layout, chunk, scan_numbers, parse);
  }
}

void parse_adjacency(std::string_view block, const Layout& layout, Chunk& chunk) {
  // In a list of vertices, their properties may follow.
  const bool has_neighbors = layout.format == Format::adjacency;
  std::vector<std::uint64_t> neighbors;
  const auto scan = [&](Scanner& line) {
    std::uint64_t vertex = 0;
    if (layout.named || !line.natural(vertex)) return false;
    for (neighbors.clear(); !line.line_end();) {
      if (!has_neighbors || !line.separator() || !line.natural(neighbors.emplace_back()))
        return false;
    }
    if (neighbors.empty()) chunk.lone.push_back(vertex);
    for (const std::uint64_t neighbor : neighbors) {
      add_ids({vertex, neighbor}, chunk);
      end_edge(std::nullopt, layout, chunk);
    }
    ++chunk.tally.records;
    return true;
  };
  Fields fields(layout.separator);
  for_each_line(block, layout, chunk, scan, [&](std::string_view line) {
    if (!split_listing(line, layout, fields)) return;
    Field vertex = fields.field(0);
    if (!vertex.quoted && vertex.text.ends_with(':')) {
      vertex.text = trim(vertex.text.substr(0, vertex.text.size() - 1));
    }
    if (layout.named) {
      add_name(vertex, "a vertex", chunk.lone_names);
    } else {
      chunk.lone.push_back(read_id(vertex, "a vertex", chunk.tally));
    }
    for (std::size_t i = 1; has_neighbors && i < fields.size(); ++i) {
      add_ends(vertex, fields.field(i), layout, chunk);
      end_edge(std::nullopt, layout, chunk);
    }
    ++chunk.tally.records;
  });
}

}  // namespace skerry::detail
