// PageRank, by the power method (Page et al., 1999) or by Gauss-Seidel (Arasu et al., 2002).
//
// Ranks that are updated in place do not keep their total. So the jumps are taken from the total as
// it is, which makes every multiple of the answer a fixed point, and the end divides by it. An
// error in the total would otherwise fade only as fast as the damping.
//
// A vertex that leads only to itself, as many pages of a crawl do, settles no faster than the
// damping either. Where it cannot over-relax, Gauss-Seidel then solves for the loops.
//
// A change that outlasts the iterations that exact arithmetic would need is rounding: the total
// creeps, or the ranks swing between two sides of the graph. From then on the jumps are taken from
// a fixed total, which stops the one, and the ranks go half of each step, which stops the other.

#include "skerry/pagerank.hpp"

#include <fmt/format.h>

#include "graph/pagerank/loop_solving.hpp"
#include "graph/pagerank/over_relaxation.hpp"
#include "graph/pagerank/rank_settings.hpp"
#include "graph/pagerank/transitions.hpp"
#include "operators/engine.hpp"
#include "operators/last_result.hpp"

namespace skerry {

using namespace detail;

class PageRank::Iteration {
 public:
  virtual ~Iteration() = default;
  virtual PageRankSummary run() = 0;
  virtual VertexValues<double> ranks() = 0;
};

namespace {

// Many files list an undirected graph's edges both ways. Repeats may add more to one of them.
bool goes_both_ways(const Graph& graph) {
  const MatrixData& matrix = graph.engine()->local().matrix();
  return matrix.made_symmetric || (matrix.block().surplus.empty() && matrix.is_symmetric());
}

template <class T>
class IterationIn final : public PageRank::Iteration {
 public:
  IterationIn(const Graph& graph, PageRankOptions options, PageRankVariant variant,
              const Walk& walk)
      : graph_(graph),
        options_(std::move(options)),
        in_place_(variant == PageRankVariant::gauss_seidel),
        edges_(walk.edges),
        first_(array_from<T>(graph, walk.first_ranks)),
        fraction_(array_from<T>(graph, walk.fractions)) {
    if (!in_place_ || may_over_relax_) return;
    if (const auto gains = loop_gains(graph, walk, options_.damping))
      gain_ = array_from<T>(graph, *gains);
  }

  PageRankSummary run() override {
    vertex_map(graph_, SKERRY_VERTEX((first_, fraction_, rank_, share_, total_, sinks_), {
                 rank_[v] = first_[v];
                 share_[v] = first_[v] * fraction_[v];
                 total_ += first_[v];
                 sinks_ += fraction_[v] == 0 ? first_[v] : 0;
               }));
    const double tolerance = tolerance_of(options_);
    const int most = options_.iterations.value_or(most_iterations_of(options_));
    const int needed = options_.iterations.value_or(needed_iterations_of(options_));
    OverRelaxation over(may_over_relax_, options_.damping);
    double total = total_.value();
    LoopSolving loops(gain_.has_value(), options_.damping, std::numeric_limits<T>::epsilon());
    PageRankSummary summary;
    while (summary.iterations < most && (options_.iterations || !summary.converged)) {
      graph_.context().progress("ranking", std::min(1.0, summary.iterations / (needed + 1.0)));
      const bool is_overdue = summary.iterations >= needed;
      const double relaxation = is_overdue ? 0.5 : over.factor();
      if (!is_overdue) total = total_.value();
      // Rows that have all but settled rest, but never in the iteration that ends the run.
      const bool may_rest = relaxation == 1 && summary.iterations % 4 != 0 &&
                            summary.residual > 8 * tolerance && summary.iterations + 1 < most;
      const Index rested =
          iterate((1 - options_.damping) * total + options_.damping * sinks_.value(), relaxation,
                  may_rest ? tolerance / 4 / size_ : 0, loops.is_on() && !is_overdue);
      ++summary.iterations;
      summary.residual =
          total_.value() > 0 ? change_.value() / total_.value() / std::min(relaxation, 1.0) : 0;
      summary.converged = summary.residual <= tolerance && rested == 0;
      over.note(summary.residual);
      loops.note(summary.residual);
    }
    const auto scale = static_cast<T>(1 / total_.value());
    result_.keep(SKERRY_VERTEX((rank_, scale), { return scale * rank_[v]; }));
    if (summary.converged || options_.iterations) return summary;
    throw Error(Fault::check_failed,
                fmt::format("PageRank did not converge: iteration {} changed the ranks by {:.3g}, "
                            "and the tolerance is {:.3g}; raise --max-iterations or --tolerance",
                            summary.iterations, summary.residual, tolerance));
  }

  VertexValues<double> ranks() override { return in_double(result_.take()); }

 private:
  // Each rank moves by `relaxation` times its change. Returns how many vertices have rested.
  Index iterate(double jumping, double relaxation, double resting_change, bool solves_loops) {
    const bool is_personal = !options_.personal.empty();  // The first ranks are then the jumps.
    const auto jump = static_cast<T>(relaxation * (is_personal ? jumping : jumping / size_));
    const auto damping = static_cast<T>(relaxation * options_.damping);
    const auto kept = static_cast<T>(1 - relaxation);
    // A rank that over-relaxation takes below zero is mirrored, which brings it nearer to the
    // truth.
    // Each operation counts in a short row, so there is a step for either kind of jump.
    const auto share_evenly = SKERRY_VERTEX((jump, damping, kept, fraction_, rank_, share_), {
      share_[v] = fraction_[v] * abs(damping * value + (jump + kept * rank_[v]));
    });
    const auto share_personally =
        SKERRY_VERTEX((jump, damping, kept, first_, fraction_, rank_, share_), {
          share_[v] = fraction_[v] * abs(damping * value + (jump * first_[v] + kept * rank_[v]));
        });
    const auto update = SKERRY_VERTEX(
        (is_personal, jump, damping, kept, first_, fraction_, rank_, share_, total_, sinks_,
         change_),
        {
          const auto rank =
              abs(damping * value + ((is_personal ? jump * first_[v] : jump) + kept * rank_[v]));
          total_ += rank;
          sinks_ += fraction_[v] == 0 ? rank : 0;
          change_ += abs(rank - rank_[v]);
          share_[v] = fraction_[v] * rank;
          rank_[v] = rank;
        });
    const auto along = [&]<class Weight>(const Edges<Weight>& edges, const auto& term) {
      if (!in_place_) return neighbor_reduce<Reduction::sum>(edges, term, update);
      const Resting resting(change_, resting_change);
      if (solves_loops) return solve_loops(edges, term, jump, damping, resting);
      if (!is_personal)
        return neighbor_reduce<Reduction::sum>(edges, term, update, share_evenly, resting);
      return neighbor_reduce<Reduction::sum>(edges, term, update, share_personally, resting);
    };
    if (edges_.weight == StepType::none)
      return along(Edges<>(edges_), SKERRY_EDGE((share_), { return share_[from]; }));
    const auto weighed = SKERRY_EDGE((share_), { return share_[from] * weight; });
    if (edges_.weight == StepType::f32) return along(Edges<float>(edges_), weighed);
    return along(Edges<T>(edges_), weighed);
  }

  // The same in place and without relaxation, with each change multiplied by the gain of its
  // vertex's loop.
  template <class Weight, class Term>
  Index solve_loops(const Edges<Weight>& edges, const Term& term, T jump, T damping,
                    const Resting& resting) {
    const bool is_personal = !options_.personal.empty();
    const VertexArray<T>& gain = gain_.value();
    const auto share =
        SKERRY_VERTEX((is_personal, jump, damping, gain, first_, fraction_, rank_, share_), {
          const auto step = damping * value + ((is_personal ? jump * first_[v] : jump) - rank_[v]);
          share_[v] = fraction_[v] * abs(rank_[v] + gain[v] * step);
        });
    const auto update = SKERRY_VERTEX(
        (is_personal, jump, damping, gain, first_, fraction_, rank_, share_, total_, sinks_,
         change_),
        {
          const auto step = damping * value + ((is_personal ? jump * first_[v] : jump) - rank_[v]);
          const auto rank = abs(rank_[v] + gain[v] * step);
          total_ += rank;
          sinks_ += fraction_[v] == 0 ? rank : 0;
          change_ += abs(rank - rank_[v]);
          share_[v] = fraction_[v] * rank;
          rank_[v] = rank;
        });
    return neighbor_reduce<Reduction::sum>(edges, term, update, share, resting);
  }

  Graph graph_;
  PageRankOptions options_;
  bool in_place_;
  bool may_over_relax_ =
      in_place_ && graph_.context().world().size() == 1 && goes_both_ways(graph_);
  double size_ = static_cast<double>(graph_.vertices());
  EdgeView edges_;
  const VertexArray<T> first_;
  const VertexArray<T> fraction_;  // Of its rank that a vertex gives for a weight of 1.
  std::optional<VertexArray<T>> gain_;
  VertexArray<T> rank_{graph_};
  VertexArray<T> share_{graph_};
  Total<T> total_;
  Total<T> sinks_;
  Total<T> change_;
  LastResult<T> result_{graph_};
};

}  // namespace

PageRank::PageRank(const Graph& graph, PageRankOptions options) {
  options.require_valid();
  variant_ = choose_variant(graph, options);
  const Walk walk = walk_of(graph, options);
  if (options.single_precision) {
    iteration_ = std::make_unique<IterationIn<float>>(graph, std::move(options), variant_, walk);
  } else {
    iteration_ = std::make_unique<IterationIn<double>>(graph, std::move(options), variant_, walk);
  }
}
PageRank::PageRank(PageRank&&) noexcept = default;
PageRank& PageRank::operator=(PageRank&&) noexcept = default;
PageRank::~PageRank() = default;

PageRankVariant PageRank::variant() const {
  return variant_;
}

PageRankSummary PageRank::run() {
  return iteration_->run();
}

VertexValues<double> PageRank::ranks() const {
  return iteration_->ranks();
}

VertexValues<double> pagerank(const Graph& graph, const PageRankOptions& options) {
  PageRank ranking(graph, options);
  ranking.run();
  return ranking.ranks();
}

}  // namespace skerry
