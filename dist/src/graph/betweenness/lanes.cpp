// The searches from many sources run as one, each in a lane of its own. A *level* has the vertices
// whose paths have all been counted in one round. With weights the distances come first, and a
// vertex then waits for all its *tight* edges, which are those that lie on a shortest path.

#include "skerry/lanes.hpp"

#include "graph/betweenness/searches.hpp"
#include "graph/weights.hpp"
#include "operators/engine.hpp"

namespace skerry::detail {
namespace {

class LaneSearches final : public DependencySearches {
 public:
  LaneSearches(const Graph& graph, bool has_weights, std::size_t sources, bool in_logarithms)
      : graph_(graph),
        in_logs_(in_logarithms),
        lanes_(graph, std::min<std::size_t>(sources, 256), has_weights ? 40 : 28) {
    if (!has_weights) return;
    distance_ = lanes_.array<double>();
    bucket_ = buckets_at_once * choose_bucket_width(graph.engine()->local());
  }

  std::size_t width() const override { return lanes_.size(); }

  std::vector<Index> search(std::span<const Index> sources) override {
    const double none = in_logs_ ? -infinity : 0;
    paths_.fill(none);
    onward_.fill(none);
    std::vector<Frontier> levels{lanes_.one_in_each(sources)};
    vertex_map(levels[0], SKERRY_VERTEX((paths_, in_logs_), { paths_[v] = in_logs_ ? 0 : 1; }));
    distance_ ? count_by_length(*distance_, levels) : count_by_hops(levels);
    if (reduce<Reduction::max>(lanes_.all(), SKERRY_VERTEX((paths_), { return paths_[v]; })) >
        most_paths)
      return {sources.begin(), sources.end()};

    for (; levels.size() > 1; levels.pop_back()) {
      // In place of its paths, a vertex then has what it hands back for each of them.
      vertex_map(levels.back(), SKERRY_VERTEX((paths_, onward_, in_logs_), {
                   onward_[v] = in_logs_ ? exp(paths_[v] + onward_[v]) : paths_[v] * onward_[v];
                   paths_[v] =
                       in_logs_ ? log(1 + onward_[v]) - paths_[v] : (1 + onward_[v]) / paths_[v];
                 }));
      if (levels.size() > 2) hand_back(levels.back(), static_cast<int>(levels.size()) - 2);
    }
    vertex_map(levels[0], SKERRY_VERTEX((onward_), { onward_[v] = 0; }));
    if (in_logs_)
      vertex_map(lanes_.all(), SKERRY_VERTEX((onward_), { onward_[v] = max(onward_[v], 0.0); }));
    lanes_.add_up(onward_, sums_);
    graph_.engine()->rounds().wait();
    return {};
  }

  void hand_over(VertexArray<double>& sums) override {
    vertex_map(graph_, SKERRY_VERTEX((sums, sums_), {
                 sums[v] += sums_[v];
                 sums_[v] = 0;
               }));
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  static constexpr double buckets_at_once = 4;

  template <class Weight, class... Steps>
  Frontier add_into(VertexArray<double>& sums, const Edges<Weight>& edges, const Frontier& from,
                    const Steps&... steps) {
    return in_logs_ ? advance(edges, from, log_sum_into(sums), steps...)
                    : advance(edges, from, sum_into(sums), steps...);
  }

  auto along_tight_edges(const VertexArray<double>& distance, bool is_forward) const {
    const double none = in_logs_ ? -infinity : 0;
    return SKERRY_EDGE((distance, paths_, is_forward, none), {
      const double near = is_forward ? distance[from] : distance[to];
      const double far = near + weight > near ? near + weight : nextafter(near, (double)INFINITY);
      return from != to && far == (is_forward ? distance[to] : distance[from]) ? paths_[from]
                                                                               : none;
    });
  }

  void count_by_hops(std::vector<Frontier>& levels) {
    stage_.fill(-1);
    for (int depth = 0; !levels.back().empty(); ++depth) {
      vertex_map(levels.back(), SKERRY_VERTEX((stage_, depth), { stage_[v] = depth; }));
      const Frontier next = add_into(paths_, lanes_.edges(), levels.back(),
                                     SKERRY_EDGE((paths_), { return paths_[from]; }),
                                     SKERRY_VERTEX((stage_), { return stage_[v] < 0; }));
      levels.push_back(next);
    }
    levels.pop_back();
  }

  // An edge that is too light to change a distance still adds the least step, or tight edges could
  // form cycles.
  void count_by_length(VertexArray<double>& distance, std::vector<Frontier>& levels) {
    const Edges<double> edges = lanes_.edges<double>();
    find_distances(distance, levels[0]);
    const auto is_tight = SKERRY_EDGE((distance), {
      const double near = distance[from];
      const double far = near + weight > near ? near + weight : nextafter(near, (double)INFINITY);
      return from != to && !isinf(far) && far == distance[to];
    });
    stage_.fill(0);
    advance(edges, lanes_.all(), sum_into(stage_), is_tight);
    vertex_map(lanes_.all(), SKERRY_VERTEX((stage_), { stage_[v] = -stage_[v]; }));
    while (!levels.back().empty()) {
      add_into(paths_, edges, levels.back(), along_tight_edges(distance, true));
      const Frontier next = filter(advance(edges, levels.back(), sum_into(stage_), is_tight),
                                   SKERRY_VERTEX((stage_), { return stage_[v] == 0; }));
      levels.push_back(next);
    }
    levels.pop_back();
  }

  // Those whose distances have fallen wait until a bucket reaches them. Looking for them goes
  // through all lanes, so the buckets widen as the search goes on.
  void find_distances(VertexArray<double>& distance, const Frontier& sources) {
    distance.fill(infinity);
    stage_.fill(0);
    vertex_map(sources, SKERRY_VERTEX((distance, stage_), {
                 distance[v] = 0;
                 stage_[v] = 1;
               }));
    const auto through = SKERRY_EDGE((distance), {
      const double near = peek(distance[from]);
      return near + weight > near ? near + weight : nextafter(near, (double)INFINITY);
    });
    double nearest = 0;
    for (double width = bucket_; nearest < infinity; width *= 1.25) {
      const double end = nearest + width;
      const auto is_due = SKERRY_VERTEX((distance, stage_, end), {
        stage_[v] = distance[v] > end;
        return distance[v] <= end;
      });
      const Frontier waiting =
          filter(lanes_.all(), SKERRY_VERTEX((stage_), { return stage_[v] != 0; }));
      for (Frontier due = filter(waiting, is_due); !due.empty();)
        due = filter(advance(lanes_.edges<double>(), due, min_into(distance), through), is_due);
      nearest = reduce<Reduction::min>(lanes_.all(), SKERRY_VERTEX((distance, stage_), {
                                         return stage_[v] != 0 ? distance[v] : (double)INFINITY;
                                       }));
    }
  }

  void hand_back(const Frontier& level, int before) {
    if (distance_) {
      add_into(onward_, lanes_.edges<double>().reversed(), level,
               along_tight_edges(*distance_, false));
    } else {
      add_into(onward_, lanes_.edges().reversed(), level,
               SKERRY_EDGE((paths_), { return paths_[from]; }),
               SKERRY_VERTEX((stage_, before), { return stage_[v] == before; }));
    }
  }

  Graph graph_;
  bool in_logs_;
  Lanes lanes_;
  VertexArray<double> paths_ = lanes_.array<double>();
  VertexArray<double> onward_ = lanes_.array<double>();  // The dependency, at first for each path.
  // A vertex's level. With weights, whether it waits for a bucket, and then for how many edges.
  VertexArray<int> stage_ = lanes_.array<int>();
  std::optional<VertexArray<double>> distance_;
  double bucket_ = 0;
  VertexArray<double> sums_{graph_};
};

}  // namespace

std::unique_ptr<DependencySearches> searches_in_lanes(const Graph& graph, bool has_weights,
                                                      std::size_t sources, bool in_logarithms) {
  return std::make_unique<LaneSearches>(graph, has_weights, sources, in_logarithms);
}

}  // namespace skerry::detail
