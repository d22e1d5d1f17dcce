#pragma once

#include "operators/local_graph.hpp"
#include "operators/rounds.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {

/// Joins the ranks' sets of local vertices wherever they share a vertex. Each set is named after a
/// member, and the names form a forest that is spread over their owners. All is collective.
class Hooking {
 public:
  /// `graph` must outlive it.
  explicit Hooking(const LocalGraph& graph) : graph_(graph) {}

  /// Gives each set that has an own vertex the least name of all that it is joined to. `roots` are
  /// by vertex, and `names` by root. It is fastest if most ghosts have the root `largest`.
  void join(Rounds& rounds, std::span<const LocalIndex> roots, std::span<Index> names,
            LocalIndex largest);

 private:
  // Pairs of names, one after the other.
  using Links = std::vector<Index>;

  Links links_of_ghosts(LocalIndex largest) const;
  void add_links_of_largest(const GhostSide& side, LocalIndex largest, Links& links) const;
  /// Replaces each vertex by the name above its set's.
  void climb(std::span<Index> vertices);
  static void drop_needless(Links& links);
  void hook(const Links& links);
  void shortcut();
  void finish(const Links& own);

  const LocalGraph& graph_;
  const LocalVertices& vertices_ = graph_.vertices();
  const Communicator& world_ = graph_.grid().world();
  Router router_{world_, graph_.grid().threads()};
  std::span<const LocalIndex> roots_;
  std::span<Index> names_;
  std::vector<LocalIndex> hooked_;  // The roots whose names have changed.
};

}  // namespace skerry::detail
