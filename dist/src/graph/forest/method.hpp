#pragma once

#include "operators/addresses.hpp"
#include "operators/engine.hpp"
#include "skerry/forest.hpp"

namespace skerry {

/// A rank finds the forest of its own block. It can be sure of the lightest edge out of a tree that
/// has no *terminal*, which is a vertex that other ranks have edges at. An edge that it leaves out
/// is the heaviest of some cycle. So just those between two terminals' trees must compete with the
/// other ranks' (after Sanders and Schimek, 2023).
class Forest::Method {
 public:
  /// Of equal weights, that with the least `first` end wins, and then that with the least `second`.
  /// The first is a directed edge's target, and an undirected one's lesser end.
  struct Edge {
    LocalIndex first;
    LocalIndex second;
    double weight;
  };

  explicit Method(const Graph& graph);
  virtual ~Method() = default;

  /// Returns the rounds.
  virtual int run() = 0;
  /// This rank's, between its local vertices.
  virtual std::vector<Edge> edges() const = 0;

  const Graph& graph() const { return graph_; }

 protected:
  /// Collective. Returns those of some `unsure` edges that are in the forest. `terminal_of` gives
  /// the terminal that the sure edges join a vertex to.
  std::vector<Edge> compete(std::vector<Edge> unsure,
                            FunctionRef<LocalIndex(LocalIndex)> terminal_of);

  Graph graph_;
  detail::GraphEngine& engine_ = *graph_.engine();
  const detail::LocalGraph& local_ = engine_.local();
  const detail::LocalVertices& vertices_ = engine_.vertices();
  detail::Courier courier_{graph_.grid()};
  std::optional<double> only_weight_;  ///< If all are equal.
  /// The local vertices' numbers by index, and the reverse. Two ghosts of one vertex share the
  /// first.
  Buffer<LocalIndex> order_ = courier_.room<LocalIndex>(vertices_.all);
  Buffer<LocalIndex> in_order_ = courier_.room<LocalIndex>(vertices_.all);
  Buffer<bool> is_terminal_ = courier_.room<bool>(vertices_.all);

 private:
  void order_vertices();

  Buffer<detail::Address> addresses_;
};

namespace detail {

std::unique_ptr<Forest::Method> forest_by_boruvka(const Graph& graph);
std::unique_ptr<Forest::Method> forest_by_kruskal(const Graph& graph);

}  // namespace detail
}  // namespace skerry
