#pragma once

#include <variant>

#include "skerry/detail/operators/cutoff.hpp"
#include "skerry/detail/operators/kernels.hpp"

// One rank's side of a Relaxation. Its values are called distances here, whatever they mean.
namespace skerry::detail {

template <class T>
class RelaxLoops;

/// Asks to lower a local vertex's distance. The parent is a local vertex, or else stands for one
/// that another rank has named.
struct Request {
  LocalIndex vertex;
  LocalIndex parent;
  double distance;
};

/// About how much a round has to look at.
struct ActiveSet {
  double vertices = 0;
  double edges = 0;
};

/// All that it refers to must outlive its kernels.
struct RelaxSetup {
  StepCode term;
  StepType weight;
  std::variant<const RelaxLoops<float>*, const RelaxLoops<double>*> loops;
  const LocalVertices& vertices;
  Extent sources;  ///< The ghosts to which no edge leads.
  const Adjacency& outgoing;
  const Adjacency& incoming;  ///< If a cutoff may be drawn. It may be `outgoing`.
  /// Whether a row of `incoming` also has every edge that leaves its vertex, on any rank.
  bool has_all_neighbors;
  /// Of a bucket of distances. Without it, all that wait are relaxed together.
  std::optional<double> width;
  std::size_t most_requests;

  VertexData& distances;
  VertexData& parents;
  Cutoff& cutoff;

  /// Of the vertices to which an edge may lead.
  LocalIndex end_of_targets() const {
    return static_cast<LocalIndex>(sources.end() == vertices.all ? sources.offset : vertices.all);
  }
};

/// A vertex waits from when its distance falls until its edges are relaxed. Its parent is the one
/// that last lowered its distance, so parents close a cycle only if that is negative.
class RelaxKernels {
 public:
  virtual ~RelaxKernels() = default;

  virtual void clear() = 0;
  virtual void offer(std::span<const Request> requests) = 0;

  /// A distance in the first bucket that has a waiting vertex, or infinity.
  virtual double nearest() = 0;

  /// Relaxes the vertices that wait in the bucket of this distance. Others may come to wait there.
  /// Returns the number of rounds: one, or up to `most_rounds` if it `runs_thin_rounds`.
  virtual int relax(double nearest, int most_rounds) = 0;
  virtual bool runs_thin_rounds() { return false; }

  /// The targets among those of the last `relax`, each once, and maybe others. Only for a rank that
  /// is not alone.
  virtual std::span<const Request> relaxed() = 0;

  /// Brings the parents up to date. More rounds may follow.
  virtual void finish() {}

  /// Of the next `relax`.
  virtual ActiveSet active_set() = 0;

  // By these, one processor's kernels take a search over from another's with the same arrays.

  /// Brings the arrays up to date, and gives up the vertices that wait.
  virtual std::span<const Request> surrender() { return {}; }
  virtual void resume(std::span<const Request> /*waiting*/) {}
};

}  // namespace skerry::detail
