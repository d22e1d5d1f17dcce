// Betweenness centrality (Brandes, 2001). A search from each source counts the shortest paths to
// each vertex, and on the way back each vertex hands its dependency to those before it.

#include "skerry/betweenness.hpp"

#include <cmath>

#include "graph/betweenness/searches.hpp"
#include "graph/weights.hpp"
#include "operators/engine.hpp"
#include "operators/last_result.hpp"

namespace skerry {

using namespace detail;

namespace {

// Equal lengths say nothing.
bool lengths_matter(const Graph& graph) {
  const LocalGraph& local = graph.engine()->local();
  require(!graph.has_complex_weights(), "betweenness needs real weights, not complex ones");
  if (const auto edge = find_weight(
          local, graph.ids(), [](double weight) { return !(weight > 0) || std::isinf(weight); },
          Loops::ignored)) {
    throw Error(Fault::bad_input, *edge +
                                      ", but betweenness takes only positive, finite lengths; "
                                      "--unweighted leaves the weights out");
  }
  if (const auto edge = find_weight(
          local, graph.ids(), [](double weight) { return weight > 1e290; }, Loops::ignored))
    throw Error(Fault::bad_input,
                *edge + ", so a path's length might overflow; scale the weights down");
  const WeightRange range = weight_range(local);
  return range.lightest != range.heaviest;
}

}  // namespace

class Betweenness::Sums {
 public:
  Sums(const Graph& graph, const BetweennessOptions& options)
      : graph_(graph), has_weights_(lengths_matter(graph)) {
    require(options.sample.value_or(1) > 0, "a sample needs at least one source");
    const bool is_lone_cpu =
        graph.context().world().size() == 1 && graph.plan().device.kind == DeviceKind::cpu;
    variant = options.variant.value_or(is_lone_cpu ? BetweennessVariant::by_source
                                                   : BetweennessVariant::lanes);
    require(is_lone_cpu || variant == BetweennessVariant::lanes,
            "the variant by-source runs only on the CPU of a single rank");
    draw_sources(options);
    const auto others = static_cast<double>(graph.vertices() - 1);
    scale_ /= options.normalized    ? std::max(others * (others - 1), 1.0)
              : graph.is_directed() ? 1
                                    : 2;
    searches_ = variant == BetweennessVariant::by_source
                    ? searches_by_source(graph, has_weights_)
                    : searches_in_lanes(graph, has_weights_, sources.size(), false);
  }

  void run() {
    sums_.fill(0);
    const std::vector<Index> left = go_through(*searches_, sources);
    if (!left.empty())
      go_through(*searches_in_lanes(graph_, has_weights_, left.size(), true), left);
    values.keep(SKERRY_VERTEX((sums_, scale_), { return scale_ * sums_[v]; }));
  }

  BetweennessVariant variant;
  std::vector<Index> sources;
  bool is_exact = true;

 private:
  // The sample is of those whose random keys are highest.
  void draw_sources(const BetweennessOptions& options) {
    VertexArray<bool> leads_on(graph_);
    neighbor_reduce<Reduction::max>(Edges<>(graph_).reversed(),
                                    SKERRY_EDGE((), { return from != to; }),
                                    SKERRY_VERTEX((leads_on), { leads_on[v] = value > 0; }));
    const Index all =
        reduce<Reduction::sum>(graph_, SKERRY_VERTEX((leads_on), { return leads_on[v] ? 1 : 0; }));
    const std::uint64_t salt = mix(static_cast<std::uint64_t>(options.seed));
    const auto index = indices_of(graph_);
    const VertexValues<Index> keys =
        by_vertex(graph_, SKERRY_VERTEX((leads_on, index, salt), {
                    return leads_on[v] ? (scramble(salt + (ulong)index[v]) >> 1) | 1 : 0;
                  }));
    const Index count = std::min(options.sample.value_or(all), all);
    for (const VertexValue<Index>& drawn : top(graph_.context(), keys, to_size(count)))
      sources.push_back(drawn.vertex);
    std::ranges::sort(sources);
    is_exact = count == all;
    if (!is_exact) scale_ = static_cast<double>(all) / static_cast<double>(count);
  }

  // Returns those that it has left out.
  std::vector<Index> go_through(DependencySearches& searches, std::span<const Index> all) {
    std::vector<Index> left;
    for (std::size_t done = 0; done < all.size(); done += searches.width()) {
      graph_.context().progress("searching",
                                static_cast<double>(done) / static_cast<double>(all.size()));
      const auto failed =
          searches.search(all.subspan(done, std::min(searches.width(), all.size() - done)));
      left.insert(left.end(), failed.begin(), failed.end());
    }
    searches.hand_over(sums_);
    return left;
  }

  Graph graph_;
  bool has_weights_;
  double scale_ = 1;
  VertexArray<double> sums_{graph_};
  std::unique_ptr<DependencySearches> searches_;

 public:
  LastResult<double> values{graph_};
};

std::vector<OperatorUse> Betweenness::operators(double sources, bool has_weights) {
  const double batches = std::ceil(sources / 64);
  return {{.kind = Operator::advance,
           .calls_per_level = batches * (has_weights ? 12 : 2),
           .passes = sources * (has_weights ? 6 : 1.5),
           .value_bytes = 8,
           .weight_bytes = has_weights ? 8.0 : 0.0},
          {.kind = Operator::vertex_map,
           .calls_per_level = batches * 3,
           .passes = sources * 3,
           .value_bytes = 8}};
}

Betweenness::Betweenness(const Graph& graph, const BetweennessOptions& options)
    : sums_(std::make_unique<Sums>(graph, options)) {}
Betweenness::Betweenness(Betweenness&&) noexcept = default;
Betweenness& Betweenness::operator=(Betweenness&&) noexcept = default;
Betweenness::~Betweenness() = default;

BetweennessVariant Betweenness::variant() const {
  return sums_->variant;
}

const std::vector<Index>& Betweenness::sources() const {
  return sums_->sources;
}

bool Betweenness::is_exact() const {
  return sums_->is_exact;
}

void Betweenness::run() {
  sums_->run();
}

VertexValues<double> Betweenness::values() const {
  return sums_->values.take();
}

VertexValues<double> betweenness(const Graph& graph, const BetweennessOptions& options) {
  Betweenness centrality(graph, options);
  centrality.run();
  return centrality.values();
}

}  // namespace skerry
