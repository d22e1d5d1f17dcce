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

// Every function here is collective, except for the last. A file that is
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

// Each writer leaves the whole new file at `path`, or else whatever was there before. A name that
// says a format which it does not write is an Error, and a further `.gz` packs any text. `-` is
// standard output: like a pipe or a device, it gets the bytes of all ranks in order from rank 0.

struct WriteOptions {
  bool isolated = true;  ///< Whether an edge list ends with the vertices that have no edge.
  /// Whether it is a plain table instead: a header, and then nothing but each edge's cells.
  bool as_table = false;
};

/// Writes the raw tuples, in the format that the file's name says: `.mtx`, `.skb`, `.csv`, or
/// `.tsv` and its like. A stream whose name says none gets tabs.
void write_entries(const Entries& entries, const std::string& path, WriteOptions options = {});

/// Writes the ranks' texts one after the other.
void write_text(const Context& context, std::string_view part, const std::string& path);

/// Writes each rank's `Context::trace()` as Trace Event JSON, and warns of steps that were left
/// out.
void write_trace(const Context& context, const std::string& path);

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

/// Writes a table with a header and a row for each vertex, in ascending order of id. It has tabs,
/// unless it is a `.csv`, or a `.mtx` with an array of the columns. A column that does not fit the
/// partition is an Error.
void write_vertex_table(const IdTable& ids, const Partition& partition,
                        const std::vector<VertexColumn>& columns, const std::string& path);

/// Removes this process's unfinished outputs, and lets no more be begun. It is for a thread that
/// has waited for a signal which ends the program, and must not be called in a signal handler.
void remove_temporary_files();

}  // namespace skerry
