// Each thread searches from its own sources, so that none waits for another. A search numbers the
// vertices as it settles them, and notes the edges that lie on shortest paths by those numbers. The
// counts and the way back then run through short stretches of memory, and never through the graph.

#include <queue>

#include "graph/betweenness/searches.hpp"
#include "operators/local_steps.hpp"

namespace skerry::detail {
namespace {

class alignas(64) SourceSearch {
 public:
  // Without `incoming` edges it goes by the weights.
  SourceSearch(const Adjacency& outgoing, const Adjacency* incoming)
      : outgoing_(outgoing),
        incoming_(incoming),
        sums_(outgoing.vertices()),
        numbers_(sums_.size()),
        order_(sums_.size() + 2),
        tight_(outgoing.edges() + 1),
        counts_(sums_.size() + 1),
        distances_(incoming == nullptr ? sums_.size() : 0) {
    std::ranges::fill(distances_, infinity);
  }

  Buffer<double>& sums() { return sums_; }

  // False if it has too many paths.
  bool search(LocalIndex source) {
    order_[numbers_[source] = 1] = source;
    end_ = 2;
    last_tight_ = tight_.data();
    incoming_ != nullptr ? order_by_hops() : order_by_length(source);
    const bool fits = count_paths();
    if (fits) hand_back();
    if (end_ > numbers_.size() / 8) {
      std::ranges::fill(numbers_, 0);
    } else {
      for (LocalIndex i = 1; i < end_; ++i) numbers_[order_[i]] = 0;
    }
    return fits;
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  struct Edge {
    LocalIndex from;
    LocalIndex to;
  };

  struct Counts {
    double paths;
    double onward;  // The dependency for each of those.
  };

  // A level that has most of the edges that are left is found sooner by those that it reaches.
  void order_by_hops() {
    std::size_t left = outgoing_.edges();
    for (LocalIndex first = 1; first < end_;) {
      const LocalIndex last = end_;
      const std::size_t edges = edges_of(first, last);
      left -= std::min(left, edges);
      edges > left + numbers_.size() ? pull(first, last) : push(first, last);
      first = last;
    }
  }

  // By a sample.
  std::size_t edges_of(LocalIndex first, LocalIndex last) const {
    const LocalIndex stride =
        outgoing_.edges() < 8 * numbers_.size() ? last : (last - first) / 4096 + 1;
    std::size_t edges = 0;
    for (std::size_t i = first; i < last; i += stride)
      edges += outgoing_.neighbors(order_[i]).size();
    return edges * (last - first) / divide_up(last - first, stride);
  }

  // Neither of these branches on what it finds.
  void push(LocalIndex first, LocalIndex last) {
    constexpr LocalIndex ahead = 8;
    LocalIndex* const numbers = numbers_.data();
    LocalIndex* const order = order_.data();
    Edge* tight = last_tight_;
    LocalIndex end = last;
    for (LocalIndex i = first; i < last; ++i) {
      prefetch(outgoing_.bounds_of(order[std::min(i + 2 * ahead, end - 1)]));
      prefetch(outgoing_.neighbors(order[std::min(i + ahead, end - 1)]).data());
      for (const LocalIndex other : outgoing_.neighbors(order[i])) {
        const LocalIndex old = numbers[other];
        const LocalIndex number = old | (end & (0U - (old == 0)));
        numbers[other] = number;
        order[end] = other;
        end += old == 0;
        *tight = {i, number};
        tight += number >= last;
      }
    }
    end_ = end;
    last_tight_ = tight;
  }

  void pull(LocalIndex first, LocalIndex last) {
    LocalIndex* const numbers = numbers_.data();
    Edge* tight = last_tight_;
    for (LocalIndex vertex = 0; vertex < numbers_.size(); ++vertex) {
      if (numbers[vertex] != 0) continue;
      const Edge* before = tight;
      const LocalIndex number = end_;
      for (const LocalIndex other : incoming_->neighbors(vertex)) {
        *tight = {numbers[other], number};
        tight += numbers[other] - first < last - first;
      }
      if (tight != before) order_[numbers[vertex] = end_++] = vertex;
    }
    last_tight_ = tight;
  }

  // An edge that is too light to change a distance still adds the least step.
  static double through(double near, double weight) {
    return near + weight > near ? near + weight : std::nextafter(near, infinity);
  }

  void order_by_length(LocalIndex source) {
    distances_[source] = 0;
    for (LocalIndex vertex = source;; order_[numbers_[vertex] = end_++] = vertex) {
      const auto* weight = outgoing_.weights<double>(vertex);
      for (const LocalIndex other : outgoing_.neighbors(vertex)) {
        const double far = through(distances_[vertex], *weight++);
        if (far < distances_[other]) heap_.emplace(distances_[other] = far, other);
      }
      while (!heap_.empty() && numbers_[heap_.top().second] != 0) heap_.pop();
      if (heap_.empty()) break;
      vertex = heap_.top().second;
    }
    for (LocalIndex i = 1; i < end_; ++i) {
      const double near = distances_[order_[i]];
      const auto* weight = outgoing_.weights<double>(order_[i]);
      for (const LocalIndex other : outgoing_.neighbors(order_[i])) {
        if (through(near, *weight++) == distances_[other]) *last_tight_++ = {i, numbers_[other]};
      }
    }
    for (LocalIndex i = 1; i < end_; ++i) distances_[order_[i]] = infinity;
  }

  bool count_paths() {
    Counts* const counts = counts_.data();
    std::fill_n(counts, end_, Counts{});
    counts[1].paths = 1;
    for (const Edge edge : std::span(tight_.data(), last_tight_))
      counts[edge.to].paths += counts[edge.from].paths;
    return std::none_of(counts, counts + end_,
                        [](Counts own) { return own.paths > DependencySearches::most_paths; });
  }

  void hand_back() {
    Counts* const counts = counts_.data();
    for (const Edge* edge = last_tight_; edge-- != tight_.data();)
      counts[edge->from].onward += 1 / counts[edge->to].paths + counts[edge->to].onward;
    for (LocalIndex i = 2; i < end_; ++i) sums_[order_[i]] += counts[i].paths * counts[i].onward;
  }

  using Reached = std::pair<double, LocalIndex>;

  const Adjacency& outgoing_;
  const Adjacency* incoming_;
  Buffer<double> sums_;
  Buffer<LocalIndex> numbers_;  // From 1, for those that it has settled.
  LocalIndex end_ = 0;
  Buffer<LocalIndex> order_;  // This and the next two go by those numbers.
  Buffer<Edge> tight_;
  Buffer<Counts> counts_;
  Edge* last_tight_ = nullptr;
  Buffer<double> distances_;
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> heap_;
};

class SourceSearches final : public DependencySearches {
 public:
  SourceSearches(const Graph& graph, bool has_weights) : graph_(graph) {
    const Adjacency& outgoing =
        graph.engine()->edges(true, has_weights ? std::optional(Type::f64) : std::nullopt);
    const Adjacency* incoming = has_weights ? nullptr : &graph.engine()->edges(false, std::nullopt);
    // Only a part of the edges lies on the shortest paths from one source.
    const std::size_t each = 40 * outgoing.vertices() + 3 * outgoing.edges() + 1;
    graph.context().require_memory(static_cast<double>(each), "a search");
    const std::size_t team = std::clamp<std::size_t>(graph.context().free_memory() / 2 / each, 1,
                                                     to_size(graph.grid().threads()));
    graph.context().world().together([&] {
      for (std::size_t t = 0; t < team; ++t) searches_.emplace_back(outgoing, incoming);
    });
    // About a second's work.
    width_ = team * std::clamp<std::size_t>((std::size_t{1} << 30) / each, 1, 4096);
  }

  std::size_t width() const override { return width_; }

  // Threads take fixed shares, so that their sums round alike in each run.
  std::vector<Index> search(std::span<const Index> sources) override {
    GraphEngine& engine = *graph_.engine();
    std::vector<Index> left(sources.begin(), sources.end());
    engine.rounds().compute("search", [&] {
      parallel_tasks(graph_.grid().threads(), searches_.size(), [&](std::size_t t) {
        for (std::size_t i = t; i < left.size(); i += searches_.size()) {
          if (searches_[t].search(engine.local().find(left[i]).value())) left[i] = unreached;
        }
      });
    });
    engine.rounds().wait();
    std::erase(left, unreached);
    return left;
  }

  void hand_over(VertexArray<double>& sums) override {
    const auto all = update_local(sums);
    parallel_for(graph_.grid().threads(), all.size(), [&](std::size_t v) {
      for (SourceSearch& search : searches_) all[v] += std::exchange(search.sums()[v], 0);
    });
  }

 private:
  Graph graph_;
  std::vector<SourceSearch> searches_;
  std::size_t width_;
};

}  // namespace

std::unique_ptr<DependencySearches> searches_by_source(const Graph& graph, bool has_weights) {
  return std::make_unique<SourceSearches>(graph, has_weights);
}

}  // namespace skerry::detail
