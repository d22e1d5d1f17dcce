#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "skerry/entries.hpp"
#include "skerry/partition.hpp"
#include "skerry/read_options.hpp"

// Every function here is collective, except for those that take nothing but a path. A file that is
// malformed, or cannot be read or written, is an Error.
namespace skerry {

/// Reads a file, a folder or a glob of parts, or runs a generator such as `mesh:100x100`.
Entries read_entries(const Context& context, const std::string& input,
                     const ReadOptions& options = {});

/// The same for a graph: the matrix must be square.
Entries read_edges(const Context& context, const std::string& input,
                   const ReadOptions& options = {});

/// Throws the Error that writing to `path` would, so that a long computation need not be lost.
void require_writable(const Context& context, const std::string& path);

/// What the format of `path` cannot keep of these entries, as a sentence; or nothing.
std::optional<std::string> loss_in_writing(const Entries& entries, const std::string& path);

// Each writer leaves the whole new file at `path`, or else whatever was there before.

/// Writes the raw tuples, in the format that the file's name says: `.mtx`, `.skb`, `.csv`, or
/// `.tsv` and its like. A further `.gz` packs any text.
void write_entries(const Entries& entries, const std::string& path);

/// Writes the ranks' texts one after the other.
void write_text(const Context& context, std::string_view part, const std::string& path);

/// One column of a per-vertex result: this rank's piece of it, by position. It refers to the
/// caller's array, which must outlive it.
struct VertexColumn {
  struct Numbers {
    std::span<const Index> piece;
  };
  struct Reals {
    std::span<const double> piece;
  };
  /// Indices of vertices, which are written as their ids; `unreached` is written as -1.
  struct Vertices {
    std::span<const Index> piece;
  };

  std::string name;
  std::variant<Numbers, Vertices, Reals> values;
};

/// Writes a tab-separated table with a header and a row for each vertex, in ascending order of id.
/// A column that does not fit the partition is an Error.
void write_vertex_table(const IdTable& ids, const Partition& partition,
                        const std::vector<VertexColumn>& columns, const std::string& path);

// For the command; not promised.

/// Throws the Error that `write_entries` would if the name says no format.
void require_entries_format(const std::string& path);

/// Whether the name ends in `.mtx` or `.mm`, with or without `.gz`.
bool names_matrix_market(const std::string& path);

/// Throws the Error that `write_vector` would unless the name says Matrix Market.
void require_vector_format(const std::string& path);

}  // namespace skerry
