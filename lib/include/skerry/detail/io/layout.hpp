#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "skerry/index.hpp"
#include "skerry/read_options.hpp"
#include "skerry/values.hpp"

namespace skerry::detail {

enum class Format { coordinate, array, dimacs, metis, edges, adjacency, vertices };

/// In the order of the alternatives of Values.
enum class ValueKind { none, real, integer, complex };

/// A number of entries that a file's head states.
struct Claim {
  std::uint64_t count = 0;
  std::uint64_t line = 0;
  bool binding = true;  ///< A remark in a comment is only a lower bound.
};

/// How numbers with a fraction are spelt.
struct Decimal {
  char mark = '.';
  bool stated = false;  ///< By the user, so that the other mark can only group thousands.
};

/// Which field of an edge list's line holds what, from 0.
struct FieldRoles {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight = 2;
  std::optional<std::size_t> direction{};  ///< Gephi's `Type`.
  std::size_t most = 3;                    ///< A line with more fields is malformed.
};

/// What the head of a text says about its body: all that is needed to parse any line by itself.
struct Layout {
  Format format = Format::edges;
  std::uint64_t head_bytes = 0;
  std::uint64_t head_lines = 0;
  std::vector<std::string> warnings{};  ///< One for each guess.

  Index rows = 0;  ///< Both are 0 unless the format numbers its vertices.
  Index columns = 0;
  std::optional<Claim> claim{};
  Symmetry symmetry = Symmetry::general;
  ValueKind value_kind = ValueKind::real;
  bool keep_values = true;

  char separator = ' ';  ///< A blank stands for any run of blanks and tabs.
  Decimal decimal{};

  bool is_vector = false;         ///< Matrix Market: lines have no column index.
  char line_tag = '\0';           ///< DIMACS: the letter before each edge.
  std::size_t vertex_fields = 0;  ///< METIS: the fields before a line's neighbours.
  FieldRoles table{};             ///< Edge lists.
  std::string header_row{};       ///< Edge lists: the line that named the columns.
  bool is_header_alone = false;   ///< Edge lists: no edge follows it.
  bool named = false;             ///< The vertices have names, not numbers.
  bool bipartite = false;         ///< KONECT: sources and targets are numbered apart.

  /// Whether the vertices are the ids that occur, and not 1..n.
  bool lists_ids() const { return format >= Format::edges; }
  /// Whether an entry's row follows from the number of its line.
  bool is_positional() const { return format == Format::array || format == Format::metis; }
};

/// Throws an Error unless each option has one of its possible values.
void check(const ReadOptions& options);

/// Detects the format of a file, or of the first of many parts, and reads its head.
Layout read_layout(const std::string& path, const ReadOptions& options);

/// A later part either has a head like the first's, or carries on with its body.
Layout read_later_layout(const std::string& path, const Layout& first, const ReadOptions& options);

/// The list of vertices that comes with a list of `edges`.
Layout read_vertices_layout(const std::string& path, const Layout& edges);

std::size_t longest_line(Format format);

}  // namespace skerry::detail
