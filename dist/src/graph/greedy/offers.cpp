// Where no rank has a whole row, a vertex that has chosen offers its colour to its neighbours as a
// bit. A word has a palette of 32 colours, and a vertex that finds them all taken waits for the
// next palette. The independent set is the first colour, so its palette has just that one.

#include "graph/greedy/pass.hpp"
#include "operators/engine.hpp"
#include "operators/last_result.hpp"

namespace skerry::detail {
namespace {

class GreedyOffers final : public Greedy::Pass {
 public:
  GreedyOffers(const Graph& graph, GreedyGoal goal)
      : graph_(graph), colors_(goal == GreedyGoal::coloring) {
    // Hubs need the first colours, and would keep many out of a set.
    neighbor_reduce<Reduction::sum>(
        edges_, SKERRY_EDGE((), { return from != to; }),
        SKERRY_VERTEX((class_, colors_), { class_[v] = colors_ ? -value : value; }));
  }

  int run(std::uint64_t salt) override {
    const Rounds& rounds = graph_.engine()->rounds();
    const int before = rounds.count();
    const auto index = indices_of(graph_);
    vertex_map(graph_, SKERRY_VERTEX((key_, color_, index, salt), {
                 key_[v] = scramble(salt + (ulong)index[v]);
                 color_[v] = -1;
               }));
    Frontier left = graph_;
    for (int first = 0; !left.empty() && (colors_ || first == 0); first += palette) {
      hand_out(left, first);
      left = filter(left, SKERRY_VERTEX((color_), { return color_[v] < 0; }));
    }
    const int count = rounds.count() - before;
    choices_.keep(SKERRY_VERTEX((color_, colors_), { return color_[v] + !colors_; }));
    return count;
  }

  VertexValues<Index> choices() override { return choices_.take(); }

 private:
  static constexpr int palette = 32;

  void hand_out(const Frontier& left, int first) {
    const LocalIndex full = colors_ ? ~0U : 1U;
    const auto precedes = SKERRY_EDGE((class_, key_), {
      return class_[from] != class_[to] ? class_[from] < class_[to] : key_[from] < key_[to];
    });
    const auto is_open = SKERRY_VERTEX((is_open_), { return is_open_[v]; });
    // A vertex's word then has its own colour alone.
    const auto chooses = SKERRY_VERTEX((earlier_, heard_, bits_, is_open_, color_, first, full), {
      if (heard_[v] < earlier_[v] && bits_[v] != full) return false;
      is_open_[v] = false;
      bits_[v] = (bits_[v] + 1) & ~bits_[v] & full;
      for (int k = 0; k < 32 && bits_[v] >> k != 0; ++k) color_[v] = first + k;
      return true;
    });
    vertex_map(left, SKERRY_VERTEX((earlier_, heard_, bits_, is_open_), {
                 earlier_[v] = heard_[v] = 0;
                 bits_[v] = 0;
                 is_open_[v] = true;
               }));
    advance(edges_, left, sum_into(earlier_), precedes, is_open);
    for (Frontier chosen = filter(left, chooses); !chosen.empty();) {
      advance(edges_, chosen, bits_into(bits_), SKERRY_EDGE((bits_), { return bits_[from]; }),
              is_open);
      chosen = filter(advance(edges_, chosen, sum_into(heard_), precedes, is_open), chooses);
    }
  }

  Graph graph_;
  bool colors_;
  Edges<> edges_{graph_};
  VertexArray<int> class_{graph_};
  VertexArray<std::uint64_t> key_{graph_};
  VertexArray<int> earlier_{graph_};  // Of the neighbours that want a colour of this palette.
  VertexArray<int> heard_{graph_};
  VertexArray<LocalIndex> bits_{graph_};
  VertexArray<bool> is_open_{graph_};
  VertexArray<int> color_{graph_};
  LastResult<Index> choices_{graph_};
};

}  // namespace

std::unique_ptr<Greedy::Pass> greedy_by_offers(const Graph& graph, GreedyGoal goal) {
  return std::make_unique<GreedyOffers>(graph, goal);
}

}  // namespace skerry::detail
