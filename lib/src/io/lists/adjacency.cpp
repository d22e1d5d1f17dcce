// Adjacency lists, with a vertex and then its neighbours on each line, and lists of vertices.

#include <fmt/format.h>

#include "io/lists/declarations.hpp"
#include "io/lists/sample.hpp"
#include "io/lists/vertex_ids.hpp"
#include "io/numbers.hpp"
#include "io/scanner.hpp"

namespace skerry::detail {
namespace {

// As in `30: 1 2`.
Field without_colon(Field vertex) {
  if (!vertex.quoted && vertex.text.ends_with(':')) {
    vertex.text = trim(vertex.text.substr(0, vertex.text.size() - 1));
  }
  return vertex;
}

// A few words among numbers are more likely mistakes than names, and are then reported.
bool lists_words(const Sample& sample) {
  std::size_t cells = 0;
  std::size_t numbers = 0;
  for (const SampledRow& row : sample.rows()) {
    for (const std::string_view cell : {without_colon(row.cells.field(0)).text, row[1]}) {
      cells += cell.empty() ? 0U : 1U;
      numbers += whole_number(cell) ? 1U : 0U;
    }
  }
  return 2 * numbers < cells;
}

// Many lines may hold a lone vertex, so one that is split settles it.
Sample sample_adjacency(const TextHead& head) {
  const std::size_t first = head.skip_remarks(0) < head.size() ? head.skip_remarks(0) : 0;
  Sample blanks(head, first, ' ');
  if (!lists_words(blanks)) return blanks;
  for (const char separator : {';', ',', '\t'}) {
    Sample sample(head, first, separator);
    const auto is_split = [&](const SampledRow& row) {
      return row.cells.size() > 1 && !is_plain_comment(head[row.line]);
    };
    if (sample.count(is_split) > 0) return sample;
  }
  return blanks;
}

// NetworkX opens with `#script.py` and then plain comments, but other names may be #hashtags.
std::size_t first_named_line(const TextHead& head, const Sample& sample) {
  const std::size_t end = head.skip_remarks(0);
  std::size_t first = end;
  while (first > 0 && !is_plain_comment(head[first - 1])) --first;
  while (first < end && trim(head[first]).empty()) ++first;
  if (first == end) return first;
  const SampledRow line{first, Fields(sample.separator()).try_split(head[first]), {}};
  const auto has_its_name = [&](const SampledRow& row) {
    for (std::size_t i = 0; row.line != first && i < row.cells.size(); ++i) {
      if (row[i] == line[0] || row[i] == line[1]) return true;
    }
    return false;
  };
  if (sample.count(has_its_name) > 0) return first;
  throw head.error(first, fmt::format("{} may be a comment or a vertex; put a blank after its "
                                      "mark, or its first name in quotes",
                                      shown(trim(head[first]))));
}

}  // namespace

void describe_adjacency(const TextHead& head, const ReadOptions& options, Layout& layout) {
  const Sample sample = sample_adjacency(head);
  if (!sample.empty() &&
      sample.count([](const auto& row) { return !row.attributes.empty(); }) > 0) {
    throw content_error(head.name(),
                        "has NetworkX's dictionaries, which no adjacency list holds; write the "
                        "graph with write_edgelist");
  }
  const bool has_words = lists_words(sample);
  std::size_t first = has_words ? first_named_line(head, sample) : head.skip_remarks(0);
  if (!has_words && is_title(head[first])) first = head.skip_remarks(first + 1);

  const Declarations said = read_declarations(head, first);
  layout.separator = sample.separator();
  layout.value_kind = ValueKind::none;
  layout.named = options.ids.empty() ? has_words || said.named : options.ids == "names";
  if (said.undirected.value_or(false)) layout.symmetry = Symmetry::symmetric;
  head.start_body(first, layout);
}

void parse_adjacency(std::string_view block, const Layout& layout, Chunk& chunk) {
  // In a list of vertices, their properties may follow.
  const bool has_neighbors = layout.format == Format::adjacency;
  std::vector<std::uint64_t> neighbors;
  const auto scan = [&](Scanner& line) {
    std::uint64_t vertex = 0;
    if (layout.named || !line.id(vertex)) return false;
    for (neighbors.clear(); !line.line_end();) {
      if (!has_neighbors || !line.separator() || !line.id(neighbors.emplace_back())) return false;
    }
    if (neighbors.empty()) chunk.lone.push_back(vertex);
    for (const std::uint64_t neighbor : neighbors) {
      add_ids({vertex, neighbor}, chunk);
      ++chunk.tally.edges;
    }
    return true;
  };
  Fields fields(layout.separator);
  for_each_line(block, layout, chunk, scan, [&](std::string_view line) {
    if (layout.named ? is_plain_comment(line) : is_remark(line)) return;
    fields.split(line);
    if (!layout.named) fields.drop_comment();
    if (fields.empty()) return;
    const Field vertex = without_colon(fields.field(0));
    add_vertex(vertex, layout, chunk);
    for (std::size_t i = 1; has_neighbors && i < fields.size(); ++i) {
      add_ends(vertex, fields.field(i), layout, chunk);
      ++chunk.tally.edges;
    }
  });
}

}  // namespace skerry::detail
