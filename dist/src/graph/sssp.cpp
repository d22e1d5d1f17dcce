// Shortest paths from one source.
//
// Both variants relax the edges of the vertices whose distances have fallen, until none falls.
// Delta-stepping (Meyer and Sanders, 2003) takes those by buckets of distance, nearest first, so
// that most are relaxed once. Bellman-Ford takes them all in each round, and needs no order.
//
// A parent changes only when a distance strictly falls. So parents form a tree in spite of cycles
// of zero weight, and a cycle among them is a negative one. With a negative cycle within reach,
// such a cycle must appear, and looking for it ends the search long before n rounds would.

#include "skerry/sssp.hpp"

#include <fmt/format.h>

#include "graph/path_settings.hpp"
#include "graph/signed_relaxation.hpp"
#include "graph/sweeps.hpp"
#include "graph/weights.hpp"
#include "operators/last_result.hpp"
#include "skerry/relaxation.hpp"

namespace skerry {

using namespace detail;

class Sssp::Search {
 public:
  explicit Search(const PathSettings& settings) : settings(settings) {}
  virtual ~Search() = default;

  /// Without a source, every vertex starts at 0.
  virtual int run(std::optional<Index> source) = 0;
  virtual SearchTree<> tree() = 0;

  const PathSettings settings;
};

namespace {

// Each step doubles how far up its parents a vertex sees. One that still sees a vertex after n of
// them sees one on a cycle.
template <class T>
void require_no_cycle(const Graph& graph, const VertexArray<T>& distance, VertexArray<Index> seen) {
  const auto index = indices_of(graph);
  // A start is its own parent, and so is a vertex with a negative loop.
  vertex_map(graph, SKERRY_VERTEX((distance, seen, index), {
               if (distance[v] == 0 && seen[v] == index[v]) seen[v] = -1;
             }));
  VertexArray<Index> further(graph);
  for (Index sight = 1;; sight *= 2) {
    const Index witness = reduce<Reduction::max>(graph, SKERRY_VERTEX((seen), { return seen[v]; }));
    if (witness < 0) return;
    if (sight >= graph.vertices()) {
      throw Error(Fault::bad_input, fmt::format("there is a negative cycle, through the vertex {}",
                                                graph.ids().label_of(witness)));
    }
    further.fill(unreached);
    fetch(seen, seen, further);
    std::swap(seen, further);
  }
}

// The Method is a Relaxation, a SignedRelaxation, or under a schedule Sweeps.
template <class T, class Method>
class SearchBy final : public Sssp::Search {
 public:
  template <class... Arguments>
  SearchBy(Graph graph, const PathSettings& settings, const Arguments&... arguments)
      : Search(settings), graph_(std::move(graph)), method_(arguments...) {
    // A device compiles a step when it first meets it, which no search should wait for.
    if (graph_.plan().device.kind == DeviceKind::cpu) return;
    keep_result();
    distances_.forget();
  }

  int run(std::optional<Index> source) override {
    distances_.forget();
    source_ = source.value_or(unreached);
    source ? method_.start(*source) : method_.start(VertexArray<T>(graph_));
    for (Index next_look = 16; method_.advance();) {
      if (!settings.has_negative) continue;
      const double most_rounds = static_cast<double>(graph_.vertices());
      graph_.context().progress("relaxing", std::min(1.0, method_.rounds() / most_rounds));
      if (method_.rounds() < next_look) continue;
      method_.pause();
      look_for_cycle();
      next_look = 2 * Index{method_.rounds()};
    }
    if (settings.has_negative) look_for_cycle();
    if (settings.may_overflow) {
      require_finite_distances(graph_.engine()->local(), graph_.ids(),
                               in_double(by_vertex(graph_, method_.value())), type_of<T>);
    }
    keep_result();
    return method_.rounds();
  }

  SearchTree<> tree() override {
    VertexValues<double> distances = in_double(distances_.take());
    const Partition partition = distances.partition;
    return {.partition = partition,
            .source = source_,
            .parents = parents_.take(),
            .levels = VertexValues<Index>::none(graph_.grid(), graph_.ids()),
            .distances = std::move(distances),
            .single_precision = std::same_as<T, float>};
  }

 private:
  void look_for_cycle() {
    require_no_cycle(graph_, method_.values(), {graph_, by_vertex(graph_, method_.parent())});
  }

  void keep_result() {
    distances_.keep(method_.value());
    parents_.keep(method_.parent());
  }

  Graph graph_;
  Method method_;
  Index source_ = unreached;
  LastResult<T> distances_{graph_};
  LastResult<Index> parents_{graph_};
};

template <class T>
std::unique_ptr<Sssp::Search> search_in(const Graph& graph, const PathSettings& settings) {
  if (settings.is_scheduled) {
    const bool rounds_weights = std::same_as<T, float> && settings.has_negative;
    return std::make_unique<SearchBy<T, Sweeps<T>>>(
        graph, settings, graph,
        rounds_weights ? Edges<T>(rounded_up(graph, true)) : Edges<T>(graph),
        settings.has_negative);
  }
  if (settings.has_negative)
    return std::make_unique<SearchBy<T, SignedRelaxation<T>>>(graph, settings, graph);
  return std::make_unique<SearchBy<T, Relaxation<T>>>(
      graph, settings, Edges<T>(graph), SKERRY_EDGE((), { return value + weight; }),
      RelaxOptions{settings.bucket_width, settings.reach});
}

SearchTree<> one_search(const Graph& graph, Index source, const SsspOptions& options) {
  Sssp search(graph, options);
  search.run(source);
  return search.tree();
}

}  // namespace

Sssp::Sssp(const Graph& graph, SsspOptions options)
    : ids_(graph.ids()),
      search_((options.single_precision
                   ? search_in<float>
                   : search_in<double>)(graph, path_settings(graph, options))) {}
Sssp::Sssp(Sssp&&) noexcept = default;
Sssp& Sssp::operator=(Sssp&&) noexcept = default;
Sssp::~Sssp() = default;

SsspVariant Sssp::variant() const {
  return search_->settings.variant;
}

std::optional<double> Sssp::bucket_width() const {
  return search_->settings.bucket_width;
}

int Sssp::run(const Vertex& source) {
  return search_->run(ids_.index_of(source));
}

VertexValues<double> Sssp::potentials() {
  search_->run(std::nullopt);
  return tree().distances;
}

SearchTree<> Sssp::tree() const {
  return search_->tree();
}

SearchTree<VertexId> sssp(const Graph& graph, VertexId source, SsspOptions options) {
  return in_ids(one_search(graph, graph.ids().find(source), options));
}

SearchTree<std::string> sssp(const Graph& graph, const VertexName& source, SsspOptions options) {
  return in_names(one_search(graph, graph.ids().find(source), options));
}

}  // namespace skerry
