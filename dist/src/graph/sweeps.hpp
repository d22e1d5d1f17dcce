#pragma once

#include "operators/dense_link.hpp"
#include "operators/rounds.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/sweep_kernels.hpp"

namespace skerry::detail {

/// Bellman-Ford whose rounds are scheduled min-plus products. It is used as a Relaxation is, and
/// all is collective.
///
/// Only distances travel. Each rank notes who made its own best offer to each target, and in which
/// round; in the end the owner takes the earliest of the least. That is the parent that last
/// lowered the distance.
class Sweeps {
 public:
  /// `graph` must outlive it.
  Sweeps(const LocalGraph& graph, Adjacency incoming, Type type, bool rounds_up);

  void start(Rounds& rounds, std::span<const Way> ways);
  /// False if no distance fell.
  bool advance(Rounds& rounds);
  void finish(Rounds& rounds);

  /// By position.
  Buffer<double> distances() const;
  Buffer<Index> parents() const;

 private:
  struct Claim {
    double distance;
    Index parent;
    LocalIndex round;
    LocalIndex position;  ///< At the owner, while it travels.
  };

  /// Those for the own vertices by position, and then those for the other targets.
  Buffer<Claim> read_claims() const;

  const LocalGraph& graph_;
  const Grid& grid_ = graph_.grid();
  const LocalVertices& vertices_ = graph_.vertices();
  Adjacency incoming_;
  const SemiringCode& code_;
  std::unique_ptr<LocalProduct> product_;
  std::optional<DenseLink> sources_;
  std::optional<DenseLink> targets_;
  std::unique_ptr<Bytes> distances_;
  std::unique_ptr<Bytes> sums_;
  std::unique_ptr<Bytes> offers_;
  std::unique_ptr<Array<Witness>> witnesses_;
  std::unique_ptr<SweepKernels> kernels_;
  std::optional<Buffer<Claim>> result_;  // By position.
};

}  // namespace skerry::detail
