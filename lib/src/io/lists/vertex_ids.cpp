#include "io/lists/vertex_ids.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/numbers.hpp"
#include "skerry/csv.hpp"

namespace skerry::detail {

void add_name(Field field, std::string_view what, char separator, std::vector<char>& names) {
  const bool is_csv = separator == ',' || separator == ';';
  const std::string_view name = is_csv ? unmarked(field.text) : field.text;
  if (name.empty() || (!field.quoted && is_error_value(name))) {
    throw BadLine(fmt::format("found {}, expected {}", shown(name), what));
  }
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (static_cast<unsigned char>(name[i]) < ' ') {
      throw BadLine(
          fmt::format("found {}, expected {}: a name without tabs, line ends or control characters",
                      shown(name), what));
    }
    // A no-break space, as pasted from a web page, would make two vertices that look alike.
    const bool no_break = name.substr(i).starts_with("\xC2\xA0");
    names.push_back(no_break ? ' ' : name[i]);
    if (no_break || (field.quoted && name[i] == '"')) ++i;
  }
  names.push_back('\n');
}

std::uint64_t read_id(Field field, std::string_view what, const Layout& layout, Tally& tally) {
  const auto id = whole_number(field.text);
  const bool is_name =
      id ? has_leading_zero(field.text) : field.quoted && layout.table.quotes_names;
  if (is_name && !layout.ids_are_stated) {
    throw BadLine(fmt::format("found {} among numbers", shown(field.text)), Surprise::names);
  }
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

void add_vertex(Field vertex, const Layout& layout, Chunk& chunk) {
  if (layout.named) return add_name(vertex, "a vertex", layout.separator, chunk.lone_names);
  chunk.lone.push_back(read_id(vertex, "a vertex", layout, chunk.tally));
}

bool add_ends(Field source, Field target, const Layout& layout, Chunk& chunk) {
  if (layout.named) {
    std::vector<char>& names = chunk.end_names;
    const auto start = std::ssize(names);
    add_name(source, "the source", layout.separator, names);
    const auto middle = std::ssize(names);
    add_name(target, "the target", layout.separator, names);
    return std::equal(names.begin() + start, names.begin() + middle, names.begin() + middle,
                      names.end());
  }
  const IdPair ids{read_id(source, "the source", layout, chunk.tally),
                   read_id(target, "the target", layout, chunk.tally)};
  add_ids(ids, chunk);
  return ids.source == ids.target;
}

}  // namespace skerry::detail
