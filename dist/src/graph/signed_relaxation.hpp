#pragma once

#include "graph/path_settings.hpp"
#include "skerry/detail/thin_steps.hpp"
#include "skerry/relaxation.hpp"

namespace skerry::detail {

/// Bellman-Ford where some weights are negative. It is used as a Relaxation is.
///
/// If the shortest paths have far more edges than others, every round overtakes the last, and the
/// time is quadratic. Once that shows, one pass in topological order (Kahn, 1962) gives each vertex
/// the length of some path as a bound. The search starts again, and drops what lies above those. On
/// an acyclic graph they are exact, so that each distance falls once.
///
/// A sum that has been rounded down could make a cycle negative, so it goes to the next number up
/// (Rump et al., 2009).
template <class T>
class SignedRelaxation {
 public:
  explicit SignedRelaxation(const Graph& graph)
      : graph_(graph),
        edges_(std::same_as<T, float> ? Edges<T>(rounded_up(graph, false)) : Edges<T>(graph)),
        search_(edges_, SKERRY_EDGE((bound_, nudge, infinity), {
                  const auto sum = value + weight;
                  const auto lost = (value - (sum - (sum - value))) + (weight - (sum - value));
                  const auto through = lost > 0 ? sum + nudge * abs(sum) : sum;
                  return through <= bound_[to] ? through : infinity;
                })) {}
  SignedRelaxation(const SignedRelaxation&) = delete;
  SignedRelaxation& operator=(const SignedRelaxation&) = delete;

  void start(const Vertex& source) {
    begin(graph_.ids().index_of(source));
    search_.start(source);
  }

  /// Every vertex at 0.
  void start(const VertexArray<T>& zeros) {
    begin(std::nullopt);
    search_.start(zeros);
  }

  bool advance() {
    if (earlier_rounds_ == 0 && search_.rounds() >= next_look_) {
      next_look_ = 2 * Index{search_.rounds()};
      if (is_overtaking()) {
        earlier_rounds_ = search_.rounds();
        find_bounds();
        search_.restart();
      }
    }
    return search_.advance();
  }

  int rounds() const { return earlier_rounds_ + search_.rounds(); }
  void pause() { search_.pause(); }
  const VertexArray<T>& values() const { return search_.values(); }
  auto value() const { return search_.value(); }
  auto parent() const { return search_.parent(); }

 private:
  static constexpr T infinity = highest<T>;
  static constexpr T epsilon = std::numeric_limits<T>::epsilon();
  static constexpr T nudge = epsilon / 2 * (1 + epsilon);

  void begin(std::optional<Index> source) {
    source_ = source;
    next_look_ = 64;
    if (std::exchange(earlier_rounds_, 0) > 0) bound_.fill(infinity);
  }

  // The pass takes several steps for each level, which thin rounds would never repay.
  bool is_overtaking() const {
    const DeviceInfo& device = graph_.device_info();
    const auto thin = graph_.context().world().max(
        static_cast<Index>(device.gpu ? most_thin_edges(device) / 4 : 256));
    const Index waiting = search_.waiting();
    return waiting > thin && waiting > 16 * graph_.vertices() / search_.rounds();
  }

  // Where cycles stop the pass, it goes on in the order of the negative edges alone.
  void find_bounds() {
    search_.pause();
    bound_.fill(source_ ? infinity : 0);
    if (source_) bound_.set(*source_, 0);
    EdgeView both_ways = edges_.view();
    if (both_ways.own_outgoing) both_ways.own_incoming = rounded_up(graph_, true).own_incoming;
    const Edges<T> edges(both_ways);

    VertexArray<int> is_open(graph_);
    Frontier found = filter(graph_, SKERRY_VERTEX((is_open, bound_), {
                              is_open[v] = bound_[v] == 0;
                              return is_open[v] == 1;
                            }));
    while (!found.empty())
      found = skerry::advance(edges, found, first_into(is_open, 0), SKERRY_EDGE((), { return 1; }));
    for (const T limit : {infinity, T{0}}) pass_in_order(edges, is_open, limit);
  }

  // An open vertex waits for the open ones from which an edge below the `limit` leads to it.
  void pass_in_order(const Edges<T>& edges, VertexArray<int>& is_open, T limit) {
    const auto while_open = SKERRY_VERTEX((is_open), { return is_open[v] == 1; });
    VertexArray<std::uint32_t> awaited(graph_);
    VertexArray<std::uint32_t> heard(graph_);
    VertexArray<std::uint32_t> counted(graph_);
    const auto one_if_below =
        SKERRY_EDGE((limit), { return weight < limit && from != to ? 1U : 0U; });
    skerry::advance(edges, filter(graph_, while_open), sum_into(awaited), one_if_below);
    if (source_) awaited.set(*source_, 0);

    const auto take_if_ready = SKERRY_VERTEX((is_open, awaited, counted, bound_, infinity), {
      if (is_open[v] == 0 || counted[v] < awaited[v] || bound_[v] == infinity) return false;
      is_open[v] = 0;
      return true;
    });
    for (Frontier ready = filter(graph_, take_if_ready); !ready.empty();) {
      skerry::advance(edges, ready, min_into(bound_),
                      SKERRY_EDGE((bound_, nudge),
                                  {
                                    const auto start = bound_[from];
                                    const auto sum = start + weight;
                                    const auto lost =
                                        (start - (sum - (sum - start))) + (weight - (sum - start));
                                    return lost > 0 ? sum + nudge * abs(sum) : sum;
                                  }),
                      while_open);
      skerry::advance(edges, ready, sum_into(counted), one_if_below);
      ready =
          filter(skerry::advance(edges, ready, sum_into(heard), SKERRY_EDGE((), { return 1U; })),
                 take_if_ready);
    }
  }

  Graph graph_;
  Edges<T> edges_;
  VertexArray<T> bound_{graph_, infinity};
  Relaxation<T> search_;
  std::optional<Index> source_;
  Index next_look_ = 0;
  int earlier_rounds_ = 0;  // Before it has had bounds.
};

}  // namespace skerry::detail
