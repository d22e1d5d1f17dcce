// The head of a DIMACS file: comments that start with `c`, and then `p sp VERTICES ARCS`.

#include <fmt/format.h>

#include <limits>

#include "io/formats.hpp"
#include "io/numbers.hpp"

namespace skerry::detail {
namespace {

bool is_comment(std::string_view line) {
  const std::string start = lower_case(trim(line).substr(0, 2));
  return is_remark(line) || start == "c" || start == "c " || start == "c\t";
}

std::size_t skip_comments(const TextHead& head, std::size_t i) {
  while (i < head.size() && is_comment(head[i])) ++i;
  return i;
}

}  // namespace

std::optional<std::size_t> find_problem_line(const TextHead& head) {
  std::size_t i = skip_comments(head, 0);
  for (std::size_t title = 0; i < head.size() && title <= longest_title; ++title) {
    const std::string line = lower_case(head[i].substr(0, 200));
    Fields words(separator_in(line));
    words.try_split(line);
    const bool known = words[1] == "sp" || words[1] == "edge" || words[1] == "col";
    if (words[0] == "p" && known && words.size() == 4) return i;
    i = skip_comments(head, i + 1);
  }
  return std::nullopt;
}

void describe_dimacs(const TextHead& head, Layout& layout) {
  const std::size_t first = skip_comments(head, 0);
  const auto found = find_problem_line(head);
  if (!found) {
    throw head.error(first, fmt::format("found {}, expected 'p sp VERTICES ARCS'; if this is no "
                                        "DIMACS file, give its --format",
                                        shown(head[first])));
  }
  const std::size_t line = *found;
  if (first < line)
    head.warn(first, fmt::format("skipped {} as a title", shown(head[first])), layout);

  layout.separator = separator_in(head[line]);
  Fields words(layout.separator);
  head.blame(line, [&] {
    words.split(head[line]);
    layout.rows = layout.columns =
        read_integer(words[2], "the number of vertices", 0, max_dimension);
    const Index arcs =
        read_integer(words[3], "the number of arcs", 0, std::numeric_limits<Index>::max());
    layout.claim = {static_cast<std::uint64_t>(arcs), line + 1};
  });
  // The colouring and clique challenges list plain undirected edges.
  const bool shortest_paths = lower_case(words[1]) == "sp";
  layout.line_tag = shortest_paths ? 'a' : 'e';
  layout.symmetry = shortest_paths ? Symmetry::general : Symmetry::symmetric;
  layout.value_kind = shortest_paths ? ValueKind::real : ValueKind::none;
  head.start_body(line + 1, layout);
}

}  // namespace skerry::detail
