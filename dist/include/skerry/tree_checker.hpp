#pragma once

#include <memory>

#include "skerry/bfs.hpp"
#include "skerry/sssp.hpp"

namespace skerry {

/// Checks the trees of one graph as `check_bfs` and `check_sssp` do, but keeps its memory from one
/// to the next. On a single rank it works on the graph's device, if that has room for the tuples.
/// Every call is collective.
class TreeChecker {
 public:
  /// `edges` are those that the graph was built from. They must outlive it, and not change.
  TreeChecker(const Entries& edges, const Graph& graph);
  TreeChecker(TreeChecker&&) noexcept;
  TreeChecker& operator=(TreeChecker&&) noexcept;
  ~TreeChecker();

  /// The last run's tree, where it lies. If that run kept no levels, the search runs again for
  /// them: levels that were worked out from the parents could never break the second rule.
  BfsVerdict check(Bfs& search);
  BfsVerdict check_levels(const SearchTree<>& tree);
  PathVerdict check_distances(const SearchTree<>& tree);

  /// For tests; not promised. Whether the device has given the last verdict.
  bool has_used_device() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace skerry
