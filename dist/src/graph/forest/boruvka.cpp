// Borůvka's rounds (1926): each tree hooks onto another, along the lightest edge that leaves it.
// One pass over the edges finds that weight, and a second the least edge that has it. A row none of
// whose edges leave its tree is not read again. The terminals' trees stand still until the others
// have joined them.

#include <cmath>

#include "graph/forest/method.hpp"
#include "operators/local_steps.hpp"

namespace skerry::detail {
namespace {

class Boruvka final : public Forest::Method {
 public:
  using Method::Method;

  int run() override {
    engine_.rounds().restart();
    map_local(engine_, vertices_.all, SKERRY_VERTEX((parent_, edge_, number_, numbered_), {
                parent_[v] = numbered_[number_[v]];
                edge_[v] = ~0UL;
              }));
    grow(/*spares_terminals=*/!vertices_.is_alone);
    if (!vertices_.is_alone) join_terminals();
    engine_.rounds().wait();
    return engine_.rounds().count();
  }

  std::vector<Edge> edges() const override {
    std::vector<Edge> all = hooks_of(/*terminals=*/false);
    all.insert(all.end(), won_.begin(), won_.end());
    return all;
  }

 private:
  // A root that has hooked keeps its edge and that one's weight. Ranks take different numbers of
  // rounds, but each runs every step.
  void grow(bool spares_terminals) {
    seen_in_.fill(0);
    int round = 0;
    do {
      flatten();
      offer_edges(++round, spares_terminals);
      const auto has_edge = SKERRY_VERTEX((root_, edge_, is_shared_, spares_terminals), {
        return root_[v] == v && edge_[v] != ~0UL && !(spares_terminals && is_shared_[v]);
      });
      filter_local(engine_, round == 1 ? LocalItems(vertices_.all) : roots_, has_edge, next_roots_);
      std::swap(roots_, next_roots_);
      map_local(engine_, roots_,
                SKERRY_VERTEX((parent_, root_, edge_, numbered_, is_shared_, spares_terminals), {
                  const uint one = root_[numbered_[edge_[v] >> 32]];
                  const uint far = one != v ? one : root_[numbered_[(uint)edge_[v]]];
                  const bool is_mutual =
                      edge_[far] == edge_[v] && !(spares_terminals && is_shared_[far]);
                  if (!is_mutual || far < v) parent_[v] = far;
                }));
      engine_.rounds().next();
      graph_.context().progress("joining trees",
                                1 - std::log1p(roots_.count) / std::log(vertices_.all + 2));
    } while (roots_.count > 0);
  }

  void flatten() {
    map_local(engine_, vertices_.all, SKERRY_VERTEX((parent_, root_, edge_, lightest_), {
                root_[v] = find_root(parent_, v);
                if (root_[v] != v) return;
                edge_[v] = ~0UL;
                lightest_[v] = INFINITY;
              }));
  }

  void offer_edges(int round, bool spares_terminals) {
    // Otherwise the far end has the same edge in its own row.
    const bool tells_both = !vertices_.is_alone || !has_twins_;
    const auto seen_since = [&](int first) {
      return SKERRY_VERTEX((seen_in_, first), { return peek(seen_in_[v]) >= first; });
    };
    if (!only_weight_) {
      visit_edges(
          Edges<double>(graph_),
          SKERRY_EDGE((root_, lightest_, seen_in_, is_shared_, round, tells_both, spares_terminals),
                      {
                        const uint one = root_[to];
                        const uint other = root_[from];
                        if (one == other ||
                            (spares_terminals && is_shared_[one] && is_shared_[other]))
                          return;
                        if (peek(seen_in_[to]) != round) poke(seen_in_[to], round);
                        atomic_min(lightest_[one], weight);
                        if (tells_both) atomic_min(lightest_[other], weight);
                      }),
          seen_since(round - 1));
      visit_edges(Edges<double>(graph_),
                  SKERRY_EDGE((root_, lightest_, edge_, number_, has_twins_, tells_both),
                              {
                                const uint one = root_[to];
                                const uint other = root_[from];
                                const bool suits_one = weight == lightest_[one];
                                const bool suits_other = tells_both && weight == lightest_[other];
                                if (one == other || !(suits_one || suits_other)) return;
                                const ulong edge = has_twins_ && number_[from] < number_[to]
                                                       ? (ulong)number_[from] << 32 | number_[to]
                                                       : (ulong)number_[to] << 32 | number_[from];
                                if (suits_one) atomic_min(edge_[one], edge);
                                if (suits_other) atomic_min(edge_[other], edge);
                              }),
                  seen_since(round));
      return;
    }
    visit_edges(Edges<>(graph_),
                SKERRY_EDGE((root_, edge_, number_, has_twins_, seen_in_, is_shared_, round,
                             tells_both, spares_terminals),
                            {
                              const uint one = root_[to];
                              const uint other = root_[from];
                              if (one == other ||
                                  (spares_terminals && is_shared_[one] && is_shared_[other]))
                                return;
                              const ulong edge = has_twins_ && number_[from] < number_[to]
                                                     ? (ulong)number_[from] << 32 | number_[to]
                                                     : (ulong)number_[to] << 32 | number_[from];
                              if (peek(seen_in_[to]) != round) poke(seen_in_[to], round);
                              atomic_min(edge_[one], edge);
                              if (tells_both) atomic_min(edge_[other], edge);
                            }),
                seen_since(round - 1));
  }

  void join_terminals() {
    auto terminal = local_array<LocalIndex>(engine_, vertices_.all);
    map_local(engine_, vertices_.all,
              SKERRY_VERTEX((terminal, root_), { terminal[v] = root_[v]; }));
    grow(/*spares_terminals=*/false);
    engine_.rounds().wait();
    const auto terminals = read_local(terminal);
    won_ = compete(courier_.world().together([&] { return hooks_of(/*terminals=*/true); }),
                   [&](LocalIndex v) { return terminals[v]; });
  }

  std::vector<Edge> hooks_of(bool terminals) const {
    const auto edges = read_local(edge_);
    const auto weights = read_local(lightest_);
    std::vector<Edge> hooks;
    for (LocalIndex v = 0; v < vertices_.all; ++v) {
      if (is_terminal_[v] != terminals || edges[v] == ~std::uint64_t{0}) continue;
      hooks.push_back({in_order_[edges[v] >> 32], in_order_[static_cast<LocalIndex>(edges[v])],
                       only_weight_.value_or(weights[v])});
    }
    return hooks;
  }

  template <class T>
  VertexArray<T> by_local_vertex(const Buffer<T>& values = {}) {
    auto array = local_array<T>(engine_, vertices_.all);
    if (!values.empty()) std::ranges::copy(values, write_local(array).begin());
    return array;
  }

  bool has_twins_ = local_.matrix().made_symmetric;
  const VertexArray<LocalIndex> number_ = by_local_vertex(order_);
  const VertexArray<LocalIndex> numbered_ = by_local_vertex(in_order_);
  const VertexArray<bool> is_shared_ = by_local_vertex(is_terminal_);
  VertexArray<LocalIndex> parent_ = by_local_vertex<LocalIndex>();
  VertexArray<LocalIndex> root_ = by_local_vertex<LocalIndex>();
  VertexArray<int> seen_in_ = by_local_vertex<int>();  // The last round in which its row led out.
  VertexArray<double> lightest_ = by_local_vertex<double>();
  VertexArray<std::uint64_t> edge_ = by_local_vertex<std::uint64_t>();  // Its ends' numbers.
  VertexList roots_ = local_list(engine_, vertices_.all);
  VertexList next_roots_ = local_list(engine_, vertices_.all);
  std::vector<Edge> won_;
};

}  // namespace

std::unique_ptr<Forest::Method> forest_by_boruvka(const Graph& graph) {
  return std::make_unique<Boruvka>(graph);
}

}  // namespace skerry::detail
