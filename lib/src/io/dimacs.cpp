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

bool is_tagged(std::string_view line, char tag) {
  return lower_case(trim(line).substr(0, 1)).starts_with(tag);
}

std::optional<std::size_t> find_problem_line(const TextHead& head) {
  std::size_t i = skip_comments(head, 0);
  for (std::size_t title = 0; i < head.size() && title <= longest_title; ++title) {
    const std::string line = lower_case(head[i].substr(0, 200));
    Fields words(separator_in(line));
    words.try_split(line);
    const bool known =
        words[1] == "sp" || words[1] == "max" || words[1].starts_with("edge") || words[1] == "col";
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
  // The colouring and clique challenges list undirected edges, of which the first shows whether
  // they have weights.
  const bool has_arcs = lower_case(words[1]) == "sp" || lower_case(words[1]) == "max";
  layout.line_tag = has_arcs ? 'a' : 'e';
  layout.symmetry = has_arcs ? Symmetry::general : Symmetry::symmetric;
  std::size_t edge = line + 1;
  while (edge < head.size() && !is_tagged(head[edge], 'e')) ++edge;
  words.try_split(head[edge]).drop_comment();
  layout.value_kind = has_arcs || words.size() > 3 ? ValueKind::real : ValueKind::none;
  head.start_body(line + 1, layout);
}

}  // namespace skerry::detail
