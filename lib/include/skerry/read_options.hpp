#pragma once

#include <string>

namespace skerry {

/// How to read an input. A text that is left empty is worked out from the input itself.
struct ReadOptions {
  /// `mtx`, `edges`, `adjacency`, `dimacs`, `metis` or `binary`.
  std::string format{};
  /// Every edge also runs the other way.
  bool undirected = false;
  /// Without them, no values are kept, and a table's weights are not even looked at.
  bool values = true;
  /// What the vertices of an edge list or an adjacency list are: `numbers` or `names`.
  std::string ids{};
  /// An edge list's `SOURCE,TARGET[,WEIGHT]`, as words of its header or as numbers from 1.
  std::string columns{};
  /// The decimal mark, `point` or `comma`. Once it is given, the other may group thousands.
  std::string decimal{};
  /// Otherwise an input is read without values if it is unclear which they are. For the command;
  /// not promised.
  bool insists_on_values = true;
};

}  // namespace skerry
