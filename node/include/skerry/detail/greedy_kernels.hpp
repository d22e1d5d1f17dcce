#pragma once

#include "skerry/detail/adjacency.hpp"
#include "skerry/detail/device.hpp"

// One rank's kernels of the greedy passes. All that a setup refers to must outlive its kernels.
namespace skerry::detail {

enum class GreedyRule {
  color,   ///< The least number that no earlier neighbour has.
  member,  ///< 0 for a member of the set, and 1 if an earlier neighbour is one.
};

/// Vertices of one degree, which lie side by side in the order.
struct DegreeClass {
  LocalIndex first;
  LocalIndex count;
  LocalIndex degree;

  /// Keys are spread evenly, so this is close to a key's priority and never falls as keys rise.
  LocalIndex guess_priority(std::uint64_t key) const {
    return static_cast<LocalIndex>((key >> 32) * count >> 32);
  }
};

struct GreedySetup {
  const LocalVertices& vertices;
  const Adjacency& neighbors;  ///< The whole rows of the own vertices.
  GreedyRule rule;
  const Buffer<LocalIndex>& by_class;  ///< The local vertices that have a neighbour.
  std::span<const DegreeClass> classes;
  Array<LocalIndex>& order;    ///< The vertex of each priority.
  Array<LocalIndex>& states;   ///< By local vertex.
  Array<LocalIndex>& choices;  ///< The result.
  bool shares_states = false;  ///< Whether another processor's kernels work on them too.
};

struct Choice {
  LocalIndex vertex;
  LocalIndex value;
};

struct GreedyProgress {
  std::size_t first_open;        ///< The priority of the first own vertex that has yet to choose.
  std::span<const Choice> made;  ///< Only for a rank that is not alone.
};

/// The vertices take priorities by class, and within a class by a key: mix(salt + index). One can
/// choose as soon as its earlier neighbours have.
class GreedyKernels {
 public:
  /// A vertex's state is its choice, or this plus its priority.
  static constexpr LocalIndex open = LocalIndex{1} << 31;

  virtual ~GreedyKernels() = default;

  virtual void assign_priorities(std::uint64_t salt) = 0;
  /// Lets those choose that can, of some priorities from the last `first_open` on. The first of all
  /// open vertices always can.
  virtual GreedyProgress choose(Extent priorities) = 0;
  /// Takes note of the choices of ghosts.
  virtual void hear(std::span<const Choice> choices) = 0;
  virtual void finish() = 0;

  /// Takes over from another processor's kernels.
  virtual void resume(std::size_t /*first_open*/) {}
};

}  // namespace skerry::detail
