#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the names of inputs say. For the readers, the writers and the command; not promised.
namespace skerry {

/// The file's own name in lower case, without a `.gz` or its like: its extension then names the
/// format.
std::string plain_name(std::string_view path);

/// Such as a README, or the `_SUCCESS` and `.part-0.crc` that Hadoop and Spark leave.
bool is_beside_the_data(std::string_view path);

/// Whether it has a glob's marks, and is not itself the name of a file.
bool is_glob(const std::string& input);

/// The paths that a glob matches. A folder that cannot be listed is an Error.
std::vector<std::string> glob_matches(const std::string& pattern);

/// The paths that LDBC Graphalytics may use beside a list of edges, whether or not they exist. All
/// are empty unless that is named `NAME.e`.
struct Companions {
  std::vector<std::string> vertex_lists;
  std::string properties;
  std::vector<std::string> all;  ///< With the reference outputs.

  explicit Companions(const std::string& edges);
};

}  // namespace skerry
