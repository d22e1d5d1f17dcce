#pragma once

#include <optional>

#include "skerry/detail/adjacency.hpp"
#include "skerry/detail/operators/cutoff.hpp"
#include "skerry/detail/product_kernels.hpp"

// One rank's kernels of the graph analytics. All that a setup refers to must outlive its kernels.
// Each `finish` leaves a result by position, in the device's memory.
namespace skerry::detail {

/// A way to a local vertex. The parent is a number in `PathSetup::labels`.
struct Way {
  LocalIndex vertex;
  LocalIndex parent;
  double distance;
};

/// What a search knows of the local vertices.
struct PathState {
  PathState(Device& device, std::size_t vertices, Type type)
      : distances(device, vertices * bytes_of(type)), parents(device, vertices) {}

  Bytes distances;
  Array<LocalIndex> parents;
  Cutoff cutoff;
};

/// About how much an iteration has to look at.
struct ActiveSet {
  double vertices = 0;
  double edges = 0;
};

struct PathSetup {
  const LocalVertices& vertices;
  const Adjacency& outgoing;
  Type type;      ///< Of weights and distances: f32 or f64.
  double weight;  ///< Of every edge, if they have none.
  /// Of a bucket of distances. Without it, all that wait are relaxed together.
  std::optional<double> width;
  /// Rounds each sum up, so that no cycle can seem negative that is not.
  bool rounds_up;
  std::size_t most_offers;
  const Array<Index>& labels;  ///< The vertices' indices, and then those of other parents.
  Bytes& distances;            ///< The result.
  Array<Index>& parents;
  PathState& state;
  const Adjacency& incoming;  ///< With weights, if a cutoff may be drawn. It may be `outgoing`.
  /// Whether a row of `incoming` also has every edge that leaves its vertex, on any rank.
  bool has_all_neighbors = false;
};

/// A vertex waits from when its distance falls until its edges are relaxed. Its parent is the one
/// that last lowered its distance, so parents close a cycle only if that is negative.
class PathKernels {
 public:
  virtual ~PathKernels() = default;

  virtual void clear() = 0;
  virtual void offer(std::span<const Way> ways) = 0;
  /// A distance in the first bucket that has a waiting vertex, or infinity.
  virtual double nearest() = 0;
  /// Relaxes the vertices that wait in the bucket of this distance. Others may come to wait there.
  virtual void relax(double nearest) = 0;
  /// The targets among those of the last `relax`, each once, and maybe others. Only for a rank that
  /// is not alone.
  virtual std::span<const Way> relaxed() = 0;
  virtual void finish() = 0;

  // By these, one processor's kernels take a search over from another's with the same state.
  /// Of the next `relax`.
  virtual ActiveSet active_set() { return {}; }
  /// Brings the state up to date, and gives up the vertices that wait.
  virtual std::span<const Way> surrender() { return {}; }
  virtual void resume(std::span<const Way> /*waiting*/) {}
};

struct RankSetup {
  const LocalVertices& vertices;
  const Adjacency& incoming;
  Type type;
  std::optional<Type> weights;  ///< Of the edges, if they have any: f32, or the type.
  bool in_place;                ///< Whether a new rank is used at once. Only the CPU can.
  bool folds;                   ///< Whether other ranks add to the sums.
  // By place, with values of the type.
  const Buffer<std::byte>& first_ranks;
  const Buffer<std::byte>& fractions;  ///< Of its rank that a vertex gives for a weight of 1.
  const Buffer<std::byte>& jumps;      ///< Each one's part of the jumps; all 1 if empty.
  Bytes& shares;                       ///< What each local vertex gives.
  Bytes& sums;                         ///< What each target gets.
  Bytes& ranks;                        ///< The result.
};

/// rank = damping × sum + jump × its part.
struct RankStep {
  double damping;
  double jump;
  /// In place, rows rest while their last changes were on average below this.
  double resting_change;
  /// A rank moves by this multiple of its change.
  double relaxation;
};

struct RankTotals {
  double ranks = 0;
  double sinks = 0;
  double change = 0;
  double rested = 0;  ///< Rows.

  void operator+=(const RankTotals& more) {
    *this = {ranks + more.ranks, sinks + more.sinks, change + more.change, rested + more.rested};
  }
};

class RankKernels {
 public:
  virtual ~RankKernels() = default;

  virtual void start() = 0;
  /// Fills the sums of all targets; in place, of the ghosts alone.
  virtual void add_up() = 0;
  /// Gives the own vertices new ranks and shares. In place, it adds up their rows as it goes.
  virtual RankTotals update(const RankStep& step) = 0;
  virtual void finish(double scale) = 0;
};

struct ComponentSetup {
  const LocalVertices& vertices;
  const Adjacency& incoming;
  Array<LocalIndex>& forest;  ///< A parent never has a higher number than its child.
  Array<LocalIndex>& roots;   ///< The first local vertex of each one's set.
  Array<Index>& names;        ///< By root: the least index of an own member, or else its own.
  Array<Index>& components;   ///< The result.
};

/// A union-find over the local vertices.
class ComponentKernels {
 public:
  /// The edges of each row that make up the sample.
  static constexpr LocalIndex sampled_edges = 2;

  virtual ~ComponentKernels() = default;

  /// Starts anew, with the sample.
  virtual void link_sample() = 0;
  /// Links along the other edges; unless they are `all` wanted, not in the rows of the set that
  /// seems to be the largest.
  virtual void link_rest(bool all) = 0;
  /// A member of that set, if there are own vertices.
  virtual LocalIndex skipped() = 0;
  virtual void name_sets() = 0;
  virtual void finish() = 0;
};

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
