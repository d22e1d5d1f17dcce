#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "skerry/entries.hpp"
#include "skerry/partition.hpp"

// Every function here is collective.
namespace skerry {

struct ReadOptions {
  /// `mtx` or `edges`; detected if empty.
  std::string format{};
  /// Every edge also runs the other way.
  bool undirected = false;
  /// Without them, the values are checked but not kept.
  bool values = true;
};

/// Reads a file, or runs a generator such as `mesh:100x100`, as a graph: the matrix must be square.
Entries read_edges(const Context& context, const std::string& input,
                   const ReadOptions& options = {});

/// Throws the Error that writing to `path` would, so that a long computation need not be lost.
void require_writable(const Context& context, const std::string& path);

// Each writer leaves the whole new file at `path`, or else whatever was there before.

/// Writes the raw tuples, in the format that the file's name says.
void write_entries(const Entries& entries, const std::string& path);

/// Writes the ranks' texts one after the other.
void write_text(const Context& context, std::string_view part, const std::string& path);

/// One column of a per-vertex result: this rank's piece of it, by position.
struct VertexColumn {
  struct Numbers {
    std::span<const Index> piece;
  };
  /// Indices of vertices, which are written as their ids; `unreached` is written as -1.
  struct Vertices {
    std::span<const Index> piece;
  };

  std::string name;
  std::variant<Numbers, Vertices> values;
};

/// Writes a tab-separated table with a header and a row for each vertex, in ascending order of id.
void write_vertex_table(const IdTable& ids, const Partition& partition,
                        const std::vector<VertexColumn>& columns, const std::string& path);

}  // namespace skerry
