#pragma once

#include <optional>
#include <string>

#include "skerry/entries.hpp"

// What the name of an output says. For the writers and the command; not promised.
namespace skerry {

/// What is to be written, which decides the formats that may hold it.
enum class OutputKind {
  vertex_table,
  table,
  entries,        ///< Raw tuples, which a stream gets as an edge list.
  matrix,         ///< A result in the same formats, which a stream gets as Matrix Market.
  matrix_market,  ///< A vector, or a matrix that is never whole in memory.
  distances,
  json,
  report,
  any,  ///< The caller's own bytes.
};

enum class OutputFormat { tabs, spaces, commas, matrix_market, binary, numpy, as_given };

struct Output {
  std::string name;   ///< What messages call it.
  std::string place;  ///< The path, or that of the file which it links to.
  /// The one of rank 0 that `-`, `/dev/stdout` or `/dev/fd/N` stands for.
  std::optional<int> descriptor;
  /// Whether it is a descriptor, a pipe or a device, which takes its bytes in order from rank 0.
  bool is_stream = false;
  OutputFormat format = OutputFormat::as_given;
  bool is_packed = false;  ///< By gzip.

  bool is_standard_output() const { return descriptor == 1; }
};

/// Collective. Where `path` leads, whatever format it says.
Output output_at(const Context& context, const std::string& path);

/// Collective. Throws an Error, with the names that would do, if `path` says a format that this
/// kind is not written in.
Output output_named(const Context& context, const std::string& path, OutputKind kind);

/// Collective. As in `io.hpp`.
std::optional<std::string> loss_in_writing(const Entries& entries, const Output& output);

// These ask the file system, which must be rank 0's.

/// Whether two outputs would replace each other, or mix their bytes.
bool collide(const Output& a, const Output& b);

/// Whether `output` is one of the files that `input` stands for, or would be one once it is
/// written.
bool is_part_of(const Output& output, const std::string& input);

}  // namespace skerry
