#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skerry/detail/io/file.hpp"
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
  bool stated = false;    ///< By the user, so that the other mark can only group thousands.
  bool doubtful = false;  ///< The mark may have grouped thousands, as the other would show.
};

/// The columns of an edge list, from 0.
struct Table {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight{};
  std::optional<std::size_t> direction{};  ///< Gephi's `Type`.
  std::vector<std::size_t> unfilled{};     ///< In the head, so that weights may yet turn up there.
  std::size_t fewest = 2;                  ///< The fields of a row.
  std::size_t most = 2;
  bool has_attributes = false;  ///< A dictionary of NetworkX follows the fields.
  std::string weight_key{};     ///< In that dictionary.

  std::string header_row{};
  std::vector<std::string> titles{};  ///< One for each column, unless there is no header.
  bool has_rows = false;
  bool quotes_names = false;     ///< What is quoted is text, as in the tables that Skerry writes.
  bool says_undirected = false;  ///< Of the rows that have no `Type`.

  /// Whether it has the header of the CSV files that Skerry writes.
  bool is_like_ours() const { return header_row.starts_with("source,target"); }
};

/// Starts a line of an edge list that names a vertex without edges.
inline constexpr std::string_view isolated_mark = "# isolated: ";

/// A first line that is read as an edge, but may be a header or state counts. The whole input
/// tells.
struct Doubt {
  std::string refusal{};
  /// A header is the only line with these two names.
  std::string source{};
  std::string target{};
  /// With a line of counts, there are this many lines.
  std::uint64_t records = 0;
};

/// What the head of a text says about its body: all that is needed to parse any line by itself.
struct Layout {
  Format format = Format::edges;
  std::uint64_t head_bytes = 0;
  std::uint64_t head_lines = 0;
  std::string advice{};  ///< For each fault, where the format may be another than its name says.

  Index rows = 0;  ///< Both are 0 unless the format numbers its vertices.
  Index columns = 0;
  std::optional<Claim> claim{};
  Symmetry symmetry = Symmetry::general;
  ValueKind value_kind = ValueKind::real;
  bool keep_values = true;
  /// Those that are unclear or not expected, since they would be lost.
  bool refuses_values = false;

  char separator = ' ';  ///< A blank stands for any run of blanks and tabs.
  Decimal decimal{};

  bool is_vector = false;         ///< Matrix Market: lines have no column index.
  char line_tag = '\0';           ///< DIMACS: the letter before each edge.
  std::size_t vertex_fields = 0;  ///< METIS: the fields before a line's neighbours.
  Table table{};                  ///< Edge lists, as are the next two.
  std::optional<Doubt> doubt{};
  bool has_quoted_lines = false;  ///< A quoted field may go on in the next line.
  bool named = false;             ///< The vertices have names, not numbers.
  bool ids_are_stated = false;    ///< The user has said which they are.
  bool konect = false;
  bool bipartite = false;  ///< KONECT: sources and targets are numbered apart.

  /// Whether the vertices are the ids that occur, and not 1..n.
  bool lists_ids() const { return format >= Format::edges; }
  /// Whether an entry's row follows from the number of its line.
  bool is_positional() const { return format == Format::array || format == Format::metis; }
};

/// Throws an Error unless each option has one of its possible values.
void check(const ReadOptions& options);

/// Detects the format of a file, or of the first of many parts, and reads its head.
Layout read_layout(const Source& source, const ReadOptions& options);

/// A later part either has a head of its own, or carries on with the first's body.
Layout read_later_layout(const Source& source, const Layout& first, const ReadOptions& options);

/// The list of vertices that comes with a list of `edges`.
Layout read_vertices_layout(const Source& source, const Layout& edges);

std::size_t longest_line(Format format);

}  // namespace skerry::detail
