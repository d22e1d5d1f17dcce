// METIS graphs: `VERTICES EDGES [CODE [WEIGHTS]]`, and then the neighbours of vertex i on line i.

#include <fmt/format.h>

#include <limits>

#include "io/numbers.hpp"
#include "io/scanner.hpp"

namespace skerry::detail {
namespace {

// The code's digits say whether lines have a vertex size, vertex weights and edge weights.
void read_header(const Fields& header, std::size_t line, Layout& layout) {
  layout.rows = layout.columns =
      read_integer(header[0], "METIS's number of vertices", 0, max_dimension);
  const Index edges =
      read_integer(header[1], "METIS's number of edges", 0, std::numeric_limits<Index>::max() / 2);
  layout.claim = {static_cast<std::uint64_t>(edges), line + 1};

  const std::string code = fmt::format("{:0>3}", header[2]);
  if (code.size() > 3 || code.find_first_not_of("01") != code.npos) {
    throw BadLine(
        fmt::format("found {}, expected METIS's format code: up to three digits, each 0 "
                    "or 1; if this is no METIS file, give its --format",
                    shown(header[2])));
  }
  if (header.size() > 4) {
    throw BadLine(fmt::format("found {} fields, expected at most 4", header.size()));
  }
  const Index weights =
      header.size() < 4 ? 1 : read_integer(header[3], "the weights per vertex", 0, 1 << 20);
  layout.vertex_fields = static_cast<std::size_t>(
      (code[0] == '1' ? 1 : 0) + (code[1] == '1' ? std::max<Index>(weights, 1) : 0));
  layout.value_kind = code[2] == '1' ? ValueKind::real : ValueKind::none;
}

}  // namespace

void describe_metis(const TextHead& head, Layout& layout) {
  std::size_t line = head.skip_remarks(0);
  if (is_title(head[line])) line = head.skip_remarks(line + 1);
  layout.symmetry = Symmetry::symmetric;
  layout.separator = separator_in(head[line]);
  // The weights are needed to check that both ends of an edge agree.
  layout.keep_values = true;
  head.blame(line, [&] {
    Fields header(layout.separator);
    header.split(head[line]);
    header.drop_comment();
    read_header(header, line, layout);
  });
  head.start_body(line + 1, layout);
}

void parse_metis(std::string_view block, const Layout& layout, Chunk& chunk) {
  const bool weighted = layout.value_kind != ValueKind::none;
  const auto vertex = [&] { return static_cast<Index>(chunk.tally.records); };

  const auto scan_neighbors = [&](Scanner& line) {
    for (std::size_t field = 0;; ++field) {
      if (line.line_end()) return field >= layout.vertex_fields;
      if (field > 0 && !line.separator()) return false;
      Index number = 0;
      double weight = 0;
      if (field < layout.vertex_fields) {
        if (!line.natural(number)) return false;
        continue;
      }
      if (!line.index(layout.rows, number)) return false;
      if (weighted && !(line.separator() && line.number(weight))) return false;
      chunk.tuples.emplace_back(vertex(), number);
      if (weighted) chunk.reals.push_back(weight);
    }
  };
  const auto scan = [&](Scanner& line) {
    const std::size_t before = chunk.tuples.size();
    if (scan_neighbors(line)) {
      ++chunk.tally.records;
      return true;
    }
    chunk.tuples.resize(before);
    if (weighted) chunk.reals.resize(before);
    return false;
  };

  Fields fields(layout.separator);
  const auto parse = [&](std::string_view line) {
    if (!trim(line).empty() && is_remark(line)) return;
    fields.split(line);
    fields.drop_comment();
    // An empty line is a vertex, unless every vertex has to have a weight.
    if (fields.empty() && layout.vertex_fields > 0) return;
    for (std::size_t i = 0; i < layout.vertex_fields; ++i) {
      read_real(fields[i], "the vertex's size or weight", layout.decimal);
    }
    for (std::size_t i = layout.vertex_fields; i < fields.size(); ++i) {
      chunk.tuples.emplace_back(vertex(), read_index(fields[i], "a neighbour", layout.rows));
      if (weighted) chunk.reals.push_back(read_real(fields[++i], "its weight", layout.decimal));
    }
    ++chunk.tally.records;
  };
  for_each_line(block, layout, chunk, scan, parse);
}

}  // namespace skerry::detail
