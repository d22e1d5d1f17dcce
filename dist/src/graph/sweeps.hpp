#pragma once

#include <cmath>

#include "operators/engine.hpp"
#include "operators/scheduled_edges.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/operators.hpp"

namespace skerry::detail {

/// MinPlus with each sum rounded up, so that no cycle can seem negative that is not.
template <std::floating_point T>
struct MinPlusRoundedUp : MinPlus<T> {
  static T multiply(T a, T b) {
    const T sum = a + b;
    return (a - (sum - (sum - a))) + (b - (sum - a)) > 0 ? std::nextafter(sum, highest<T>) : sum;
  }
  static constexpr std::string_view multiply_source =
      "(a - ((a + b) - ((a + b) - a))) + (b - ((a + b) - a)) > 0 "
      "? nextafter(a + b, (Value)INFINITY) : a + b";
};

/// Bellman-Ford whose rounds are scheduled min-plus products with all distances. Only the vertices
/// that fall then look for the edge that has lowered them. It is used as a Relaxation is.
template <class T>
class Sweeps {
 public:
  Sweeps(const Graph& graph, const Edges<T>& edges, bool rounds_up)
      : graph_(graph),
        edges_(edges),
        scheduled_(
            with_schedule(edges.view(), edges.view().incoming(),
                          rounds_up ? code_of<MinPlusRoundedUp<T>>() : code_of<MinPlus<T>>())),
        rounds_up_(rounds_up) {
    require(graph.vertices() < none, "a schedule takes shortest paths in under 2^32 vertices");
  }

  void start(const Vertex& source) {
    rounds_ = 0;
    distance_.fill(highest<T>);
    distance_.set(source, 0);
    parent_.set(source, static_cast<LocalIndex>(graph_.ids().index_of(source)));
  }

  void start(const VertexArray<T>& first) {
    rounds_ = 0;
    vertex_map(graph_, SKERRY_VERTEX((first, index_, distance_, parent_), {
                 distance_[v] = first[v];
                 parent_[v] = (uint)index_[v];
               }));
  }

  bool advance() {
    constexpr T infinity = highest<T>;
    neighbor_reduce<Reduction::min>(scheduled_,
                                    SKERRY_EDGE((distance_), { return distance_[from] + weight; }),
                                    SKERRY_VERTEX((distance_, least_, parent_, none), {
                                      least_[v] = value;
                                      if (value < distance_[v]) parent_[v] = none;
                                    }));
    const auto witness = SKERRY_EDGE((distance_, least_, index_, rounds_up_, infinity, none), {
      const auto start = distance_[from];
      const auto sum = start + weight;
      const bool is_low =
          rounds_up_ && (start - (sum - (sum - start))) + (weight - (sum - start)) > 0;
      const auto through = is_low ? nextafter(sum, infinity) : sum;
      return through == least_[to] && through < infinity ? (uint)index_[from] : none;
    });
    const Frontier fallen =
        skerry::advance(edges_, graph_, first_into(parent_, none), witness,
                        SKERRY_VERTEX((least_, distance_), { return least_[v] < distance_[v]; }));
    vertex_map(fallen, SKERRY_VERTEX((least_, distance_), { distance_[v] = least_[v]; }));
    rounds_ += !fallen.empty();
    return !fallen.empty();
  }

  int rounds() const { return rounds_; }
  void pause() {}
  const VertexArray<T>& values() const { return distance_; }

  auto value() const {
    return SKERRY_VERTEX((distance_), { return distance_[v]; });
  }

  auto parent() const {
    return SKERRY_VERTEX((distance_, parent_), {
      return isinf(distance_[v]) && distance_[v] > 0 ? -1 : (long)parent_[v];
    });
  }

 private:
  static constexpr LocalIndex none = std::numeric_limits<LocalIndex>::max();

  Graph graph_;
  Edges<T> edges_;
  Edges<T> scheduled_;
  bool rounds_up_;
  int rounds_ = 0;
  VertexArray<const Index> index_ = indices_of(graph_);
  VertexArray<T> distance_{graph_};
  VertexArray<T> least_{graph_};
  VertexArray<LocalIndex> parent_{graph_};  // Indices, so narrow that every device has the atomics.
};

}  // namespace skerry::detail
