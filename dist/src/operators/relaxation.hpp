#pragma once

#include "operators/ghost_exchange.hpp"
#include "operators/rounds.hpp"
#include "skerry/detail/analytics_kernels.hpp"

namespace skerry::detail {

/// Lowers distances along the edges of a graph on a grid, a round at a time. All is collective.
///
/// A rank relaxes the edges of its block among its own vertices and its ghosts. A ghost of a
/// target offers its distance to the owner when its bucket's turn comes, and an owner then tells
/// the ghosts of that source.
class Relaxation {
 public:
  /// As in a PathSetup and a Cutoff.
  struct Rules {
    Type type;
    double weight;
    std::optional<double> width;
    bool rounds_up;
    std::optional<double> reach = std::nullopt;
  };

  /// `graph` must outlive it.
  Relaxation(const LocalGraph& graph, Adjacency outgoing, const Rules& rules);

  /// Forgets all, and takes ways to some own vertices.
  void start(Rounds& rounds, std::span<const Way> ways);
  /// Relaxes the first bucket in which any rank has a vertex. False if there is none.
  bool advance(Rounds& rounds);
  /// Puts the result in order. More rounds may follow.
  void finish(Rounds& rounds);

  /// By position.
  Buffer<double> distances() const;
  Buffer<Index> parents() const;

 private:
  struct Offer {
    LocalIndex vertex;
    double distance;
    Index parent;
  };

  /// The edges by their targets, if there is room to spare.
  const Adjacency* list_incoming();
  void exchange(Rounds& rounds);

  const LocalGraph& graph_;
  const Grid& grid_ = graph_.grid();
  const LocalVertices& vertices_ = graph_.vertices();
  Adjacency outgoing_;
  Adjacency incoming_;
  Type type_;
  GhostExchange exchange_{graph_, sizeof(Offer)};
  Buffer<Way> offered_;
  Buffer<Index> offered_parents_;  // By channel; the kernels number them after the vertices.
  std::unique_ptr<Array<Index>> labels_;
  std::unique_ptr<Bytes> distances_;
  std::unique_ptr<Array<Index>> parents_;
  Cutoff first_cutoff_;
  std::unique_ptr<PathState> state_;
  std::unique_ptr<PathKernels> kernels_;
  bool has_result_ = false;
};

}  // namespace skerry::detail
