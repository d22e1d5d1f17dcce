#pragma once

#include <queue>

#include "operators/engine.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {

/// Stands for any that overflows, since an infinite one means that there is no path.
inline constexpr double longest_detour = std::numeric_limits<double>::max();

inline double add_detours(double a, double b) {
  if (std::max(a, b) > longest_detour) return highest<double>;
  return std::min(a + b, longest_detour);
}

/// A path that spurs leave, and may join again.
class Trunk {
 public:
  explicit Trunk(std::vector<Index> vertices);

  std::span<const Index> vertices() const { return vertices_; }
  std::optional<std::size_t> position_of(Index vertex) const;

  /// From this position on it makes no detour.
  std::size_t straight_from = std::numeric_limits<std::size_t>::max();

 private:
  std::vector<Index> vertices_;
  std::vector<std::pair<Index, std::size_t>> positions_;  // Sorted.
};

/// Searches towards one target by A*, with each vertex's state on its owner. All is collective.
///
/// An edge's *detour* is how much farther from the target it leads than the best edge would. It is
/// never negative, and is 0 along shortest paths, which a search therefore follows straight.
class SpurSearch {
 public:
  /// The graph has its edges `reversed`, and whole rows on their owners.
  SpurSearch(Graph reversed, bool has_negative, Index target);

  struct Outcome {
    double detour;  ///< If nothing was found, no spur has less.
    /// From the root's last vertex to the target, or to where it can follow the trunk to that.
    std::vector<Index> spur;
  };

  /// Goes on from a *root*, which is the first `shared` vertices of the trunk: never back into it,
  /// and at first to none of the `banned`. It gives up beyond a detour of `limit`.
  Outcome run(const Trunk& trunk, std::size_t shared, std::span<const Index> banned, double limit);

  struct Step {
    double weight;
    double detour;
    double least_other;  ///< The least detour of an edge that leaves the path there.
  };

  /// One for each edge of a path.
  std::vector<Step> steps_of(const Trunk& trunk) const;

  /// A detour that makes a difference.
  double grain() const { return grain_; }

 private:
  struct Visit {
    std::uint64_t search;
    double detour;
    Index parent;
  };

  struct Open {
    double detour;
    double remaining;
    LocalIndex vertex;

    // Of equals, the one nearest to the target goes first.
    bool operator<(const Open& other) const {
      return std::tie(detour, remaining) > std::tie(other.detour, other.remaining);
    }
  };

  struct Offer {
    Index vertex;
    Index parent;
    double detour;
  };

  template <class Visitor>
  void for_each_edge(LocalIndex vertex, Visitor visit) const;
  double detour_to(LocalIndex vertex) const;
  void reach(LocalIndex vertex, Index parent, double detour);
  void expand(double bound, Index start, std::span<const Index> banned);
  void pass_on_offers();

  Graph reversed_;
  SharedEngine engine_ = reversed_.engine();
  const LocalGraph& local_ = engine_->local();  // Its row v holds the edges out of v.
  const Communicator& world_ = local_.grid().world();
  const LocalVertices& vertices_ = local_.vertices();
  Index target_;
  const Adjacency& edges_ = engine_->edges(false, Type::f64);
  Buffer<double> remaining_;  // The distance to the target.
  double grain_ = 0;
  Buffer<Visit> visits_;
  std::uint64_t search_ = 0;
  const Trunk* trunk_ = nullptr;
  std::size_t shared_ = 0;
  Offer best_end_{};  // Among the own vertices.
  std::priority_queue<Open> open_;
  std::vector<Offer> offers_;
  Router router_{world_, 1};
};

}  // namespace skerry::detail
