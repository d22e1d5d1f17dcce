// Weakly connected components.
//
// `union-find` is Afforest (Sutton, Ben-Nun and Barak, 2018) on each rank's vertices and ghosts. It
// links them along two edges of each row, and then skips the rows of the largest set: each of their
// edges is also in the row of its other end. Hooking then joins the sets that share a vertex across
// the ranks. An edge is lost only if both its rows are skipped, on two ranks, which does no harm if
// those ranks' largest sets turn out to be one. Otherwise they go through all their rows, as they
// do in a directed graph. Where all rows are short, it links along all edges at once.
//
// `label-propagation` lets each vertex start at its index, and lowers it to its neighbours' labels.

#include "skerry/components.hpp"

#include "graph/hooking.hpp"
#include "operators/last_result.hpp"
#include "operators/local_steps.hpp"
#include "skerry/relaxation.hpp"

namespace skerry {

using namespace detail;

class Components::Method {
 public:
  explicit Method(const Graph& graph) : labels(graph) {}
  virtual ~Method() = default;
  virtual int run() = 0;

  LastResult<Index> labels;
};

namespace {

class UnionFind final : public Components::Method {
 public:
  explicit UnionFind(const Graph& graph) : Method(graph), graph_(graph) {}

  int run() override {
    engine_.rounds().restart();
    const bool is_alone = engine_.vertices().is_alone;
    const bool skips = !graph_.is_directed() && !has_short_rows_;
    if (has_short_rows_) {
      link_all();
      if (!is_alone) vote_for_largest();
    } else {
      link_sample();
      if (skips || !is_alone) vote_for_largest();
      link_rest(skips);
    }
    find_roots();
    if (!is_alone && !join_ranks() && skips) {
      link_rest(false);
      find_roots();
      join_ranks();
    }
    const int rounds = engine_.rounds().count();
    if (roots_are_least_) {
      labels.keep(SKERRY_VERTEX((root_), { return root_[v]; }));
    } else if (is_alone) {
      labels.keep(SKERRY_VERTEX((least_, root_), { return least_[root_[v]]; }));
    } else {
      labels.keep(SKERRY_VERTEX((name_, root_), { return name_[root_[v]]; }));
    }
    return rounds;
  }

 private:
  static constexpr LocalIndex none = std::numeric_limits<LocalIndex>::max();
  static constexpr LocalIndex voters = 64;

  bool finds_short_rows() const {
    constexpr std::size_t mean = 6;
    constexpr LocalIndex longest = 64;
    const Adjacency& rows = edges_.view().incoming();
    const auto is_short = [](const Panel& panel) { return panel.rows().longest() <= longest; };
    return !graph_.context().world().any(rows.edges() > mean * engine_.vertices().targets ||
                                         !std::ranges::all_of(rows.panels, is_short));
  }

  void link_all() {
    // An undirected edge between two own vertices is in both their rows.
    const LocalIndex twice = graph_.is_directed() ? 0 : own_;
    // Without ghosts a row ascends, so its rest need not be read.
    const bool stops_early = !graph_.is_directed() && engine_.vertices().is_alone;
    visit_rows(edges_, SKERRY_ROW((parent_, least_, none), {
                 parent_[v] = degree > 0 ? min(v, neighbors[0]) : v;
                 least_[v] = none;
               }));
    visit_rows(edges_, SKERRY_ROW((parent_, twice, stops_early), {
                 for (uint k = degree > 0 && neighbors[0] < v; k < degree; ++k) {
                   if (neighbors[k] >= v && stops_early) break;
                   if (neighbors[k] < v || neighbors[k] >= twice) unite(parent_, v, neighbors[k]);
                 }
               }));
  }

  // Most vertices have a neighbour below them, which they can take as a parent without a search.
  void link_sample() {
    visit_rows(edges_, SKERRY_ROW((parent_, least_, root_), {
                 const uint first = degree > 0 ? neighbors[0] : v;
                 const uint second = degree > 1 ? neighbors[1] : v;
                 parent_[v] = min(v, min(first, second));
                 least_[v] = min(first, second);
                 root_[v] = max(first, second);
               }));
    map_local(engine_, engine_.vertices().targets, SKERRY_VERTEX((parent_, least_, root_, none), {
                if (least_[v] > v) unite(parent_, v, least_[v]);
                unite(parent_, v, root_[v]);
                least_[v] = none;
              }));
  }

  // Leaves the voters' roots in the ballot, and after them the number of one that has won.
  void vote_for_largest() {
    const LocalIndex own = std::max(own_, 1U);
    map_local(engine_, own_ > 0 ? voters : 0, SKERRY_VERTEX((ballot_, parent_, own, voters), {
                ballot_[v] = find_root(parent_, (uint)(scramble(v) % own));
                if (v == 0) ballot_[voters] = 0;
              }));
    map_local(engine_, own_ > 0 ? voters : 0, SKERRY_VERTEX((ballot_, voters), {
                uint votes = 0;
                for (uint other = 0; other < voters; ++other) votes += ballot_[other] == ballot_[v];
                atomic_max(ballot_[voters], votes * voters + v);
              }));
  }

  void link_rest(bool may_skip) {
    const bool skips = may_skip && own_ > 0;
    const auto& ballot = ballot_;
    visit_edges(edges_, SKERRY_EDGE((parent_), { unite(parent_, from, to); }),
                SKERRY_VERTEX((parent_, ballot, voters, skips), {
                  return !skips || find_root(parent_, v) != ballot[ballot[voters] % voters];
                }));
  }

  // And the least position in each set.
  void find_roots() {
    const LocalIndex offering = roots_are_least_ ? 0 : own_;
    map_local(engine_, all_, SKERRY_VERTEX((parent_, root_, least_, position_, offering), {
                const uint root = root_[v] = find_root(parent_, v);
                if (v < offering) atomic_min(least_[root], position_[v]);
              }));
    engine_.rounds().next();
  }

  // Names the sets. Returns whether those that the ranks have skipped are one.
  bool join_ranks() {
    const Communicator& world = graph_.context().world();
    const ArrayRef<const LocalIndex> place{&engine_.place_array()};
    const auto index = indices_of(graph_);
    // The ghost of a source is a root only of itself, which needs no name.
    map_local(engine_, engine_.vertices().targets,
              SKERRY_VERTEX((name_, root_, least_, index, own_, place), {
                if (root_[v] == v) name_[v] = index[v < own_ ? place[least_[v]] : v];
              }));
    const auto ballot = read_local(ballot_);
    const auto roots = read_local(root_);
    const auto names = update_local(name_);
    engine_.rounds().wait();
    const LocalIndex largest = own_ > 0 ? roots[ballot[ballot[voters] % voters]] : 0;
    hooking_.join(engine_.rounds(), roots, names, largest);
    const Index name = own_ > 0 ? names[largest] : unreached;
    const Index last = world.max(name);
    return !world.any(own_ > 0 && name != last);
  }

  Graph graph_;
  GraphEngine& engine_ = *graph_.engine();
  // Either direction will do.
  Edges<> edges_ = engine_.local().is_by_sources() ? Edges<>(graph_).reversed() : Edges<>(graph_);
  LocalIndex own_ = engine_.vertices().own;
  LocalIndex all_ = engine_.vertices().all;
  bool has_short_rows_ = finds_short_rows();
  bool roots_are_least_ =
      engine_.vertices().is_alone && !engine_.local().matrix().rows->is_reordered();
  const VertexArray<LocalIndex> position_ = positions_of(engine_);
  VertexArray<LocalIndex> parent_{graph_};
  VertexArray<LocalIndex> root_{graph_};
  VertexArray<LocalIndex> least_{graph_};
  VertexArray<LocalIndex> ballot_ = local_array<LocalIndex>(engine_, voters + 1);
  VertexArray<Index> name_ = local_array<Index>(engine_, engine_.vertices().is_alone ? 0 : all_);
  Hooking hooking_{engine_.local()};
};

template <class T>
class LabelPropagation final : public Components::Method {
 public:
  explicit LabelPropagation(const Graph& graph)
      : Method(graph), search_(Edges<>(graph), SKERRY_EDGE((), { return value; })) {
    const auto index = indices_of(graph);
    search_.start(
        VertexArray<T>{graph, by_vertex(graph, SKERRY_VERTEX((index), { return index[v]; }))});
  }

  int run() override {
    for (search_.restart(); search_.advance();) continue;
    labels.keep(search_.value());
    return search_.rounds();
  }

 private:
  Relaxation<T> search_;
};

}  // namespace

Components::Components(const Graph& graph, std::optional<ComponentsVariant> variant,
                       double expected_runs)
    : variant_(detail::variant_for(graph.plan(), variant)) {
  if (variant_ == ComponentsVariant::union_find) {
    method_ =
        std::make_unique<UnionFind>(repays_mirroring(expected_runs) ? graph.undirected() : graph);
  } else if (graph.vertices() <=
             1 << 24) {  // Floats hold those indices, and every device has them.
    method_ = std::make_unique<LabelPropagation<float>>(graph.undirected());
  } else {
    method_ = std::make_unique<LabelPropagation<double>>(graph.undirected());
  }
}
Components::Components(Components&&) noexcept = default;
Components& Components::operator=(Components&&) noexcept = default;
Components::~Components() = default;

ComponentsVariant Components::variant() const {
  return variant_;
}

int Components::run() {
  return method_->run();
}

VertexValues<Index> Components::labels() const {
  return method_->labels.take();
}

VertexValues<Index> components(const Graph& graph) {
  Components search(graph, {}, 1);
  search.run();
  return search.labels();
}

}  // namespace skerry
