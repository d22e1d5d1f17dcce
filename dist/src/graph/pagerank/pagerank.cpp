// PageRank.
//
// An iteration expands what each vertex gives its neighbours along the grid column, adds that up
// along the block's edges, and folds the sums along the grid row.
//
// Ranks that are updated in place do not keep their total. So the jumps are taken from the total as
// it is, which makes every multiple of the answer a fixed point, and the end divides by it. An
// error in the total would otherwise fade only as fast as the damping.
//
// A change that outlasts the iterations that exact arithmetic would need is rounding: the total
// creeps, or the ranks swing between two sides of the graph. From then on the jumps are taken from
// a fixed total, which stops the one, and the ranks go half of each step, which stops the other.

#include "skerry/pagerank.hpp"

#include <fmt/format.h>

#include <cmath>

#include "communication/leader_first.hpp"
#include "graph/pagerank/over_relaxation.hpp"
#include "graph/pagerank/rank_settings.hpp"
#include "graph/pagerank/transitions.hpp"
#include "operators/dense_link.hpp"
#include "operators/local_graph.hpp"
#include "operators/rounds.hpp"
#include "operators/scheduled_edges.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/code_of.hpp"

namespace skerry {

using namespace detail;

namespace {

PageRankVariant choose_variant(const Graph& graph, const PageRankOptions& options) {
  const bool on_cpu = graph.plan().device.kind == DeviceKind::cpu;
  const bool scheduled = is_scheduled(graph.plan().tuning);
  const PageRankVariant usual = options.iterations || !on_cpu || scheduled
                                    ? PageRankVariant::power
                                    : PageRankVariant::gauss_seidel;
  const PageRankVariant variant =
      options.variant.value_or(planned_variant<PageRankVariant>(graph.plan()).value_or(usual));
  require_variant_for(variant, graph.plan().device.kind, options.iterations.has_value());
  require(!scheduled || variant == PageRankVariant::power,
          "a schedule is for the variant power, not " + to_string(variant));
  return variant;
}

Transitions transitions_for(const Graph& graph, const LocalGraph& local,
                            const PageRankOptions& options) {
  if (options.unweighted) return plain_transitions(graph, local);
  if (options.single_precision) return weighted_transitions(graph, local, Type::f32);
  // A schedule's product has one type for all its values.
  if (is_scheduled(graph.plan().tuning)) return weighted_transitions(graph, local, Type::f64);
  return weighted_transitions(graph, local, std::nullopt);
}

}  // namespace

class PageRank::Iteration {
 public:
  Iteration(const Graph& graph, PageRankOptions options)
      : options_(std::move(options)),
        variant_(choose_variant(graph, options_)),
        is_directed_(graph.is_directed()),
        local_(graph.matrix().data()),
        walk_(transitions_for(graph, local_, options_)) {
    options_.single_precision ? prepare<float>() : prepare<double>();
  }

  PageRankVariant variant() const { return variant_; }

  PageRankSummary run() {
    Rounds rounds(grid_);
    rounds.compute("reset", [&] { kernels_->start(); });
    const double tolerance = tolerance_of(options_);
    const int most = options_.iterations.value_or(most_iterations_of(options_));
    const int needed = options_.iterations.value_or(needed_iterations_of(options_));
    RankTotals totals = first_totals_;
    double total = totals.ranks;
    OverRelaxation over(
        variant_ == PageRankVariant::gauss_seidel && !is_directed_ && local_.vertices().is_alone,
        options_.damping);
    PageRankSummary summary;
    while (summary.iterations < most && (options_.iterations || !summary.converged)) {
      const bool is_overdue = summary.iterations >= needed;
      const double relaxation = is_overdue ? 0.5 : over.factor();
      if (!is_overdue) total = totals.ranks;
      // Rows that have all but settled rest, but never in the iteration that ends the run.
      const bool may_rest = relaxation == 1 && rounds.count() % 4 != 0 &&
                            summary.residual > 8 * tolerance && rounds.count() + 1 < most;
      totals = iterate(rounds, (1 - options_.damping) * total + options_.damping * totals.sinks,
                       may_rest ? tolerance / 4 / size_ : 0, relaxation);
      summary.iterations = rounds.count();
      summary.residual =
          totals.ranks > 0 ? totals.change / totals.ranks / std::min(relaxation, 1.0) : 0;
      summary.converged = summary.residual <= tolerance && totals.rested == 0;
      over.note(summary.residual);
    }
    rounds.compute("reorder", [&] { kernels_->finish(1 / totals.ranks); });
    rounds.wait();
    has_run_ = true;
    if (summary.converged || options_.iterations) return summary;
    throw Error(Fault::check_failed,
                fmt::format("PageRank did not converge: iteration {} changed the ranks by {:.3g}, "
                            "and the tolerance is {:.3g}; raise --max-iterations or --tolerance",
                            summary.iterations, summary.residual, tolerance));
  }

  VertexValues<double> ranks() const {
    return {local_.partition(), copy_reals(grid_, *ranks_, type_, has_run_)};
  }

 private:
  RankTotals iterate(Rounds& rounds, double jumping, double resting_change, double relaxation) {
    RankTotals totals;
    if (sources_) rounds.communicate("expand", [&] { sources_->expand(*shares_); });
    rounds.compute("add up", [&] {
      scheduled_ ? scheduled_->multiply(*shares_, *sums_) : kernels_->add_up();
    });
    if (targets_) rounds.communicate("fold", [&] { targets_->fold(*sums_); });
    rounds.compute("update", [&] {
      totals =
          kernels_->update({options_.damping, options_.personal.empty() ? jumping / size_ : jumping,
                            resting_change, relaxation});
    });
    totals = rounds.communicate("agree", [&] { return summed(totals); });
    rounds.next();
    return totals;
  }

  // Sums may round differently on different ranks, which must all stop alike.
  RankTotals summed(const RankTotals& own) const {
    RankTotals all;
    for (const RankTotals& part : grid_.world().allgather(own)) all += part;
    return all;
  }

  // In an undirected graph, a walk without jumps would visit each vertex as often as its strength
  // says. That is a better start than the jumps alone, unless the strengths differ only at a rim.
  bool starts_by_strength() const {
    if (is_directed_ || options_.iterations || !options_.personal.empty()) return false;
    double strays = 0;
    for (const double strength : walk_.strengths) strays += std::abs(strength - 1 / size_);
    const bool has_strength =
        grid_.world().any(std::ranges::any_of(walk_.strengths, [](double s) { return s > 0; }));
    return has_strength && grid_.world().broadcast(grid_.world().sum(strays), 0) >= 0.05;
  }

  template <class T>
  void prepare() {
    const LocalVertices& vertices = local_.vertices();
    const double guessed = starts_by_strength() ? options_.damping : 0;
    const std::vector<VertexValue<double>> personal = jumps_of(options_, local_.partition().size());
    grid_.world().together([&] {
      Buffer<T> jumps(personal.empty() ? 0 : vertices.own);
      for (const auto& [vertex, part] : personal) {
        if (const auto own = local_.find(vertex)) jumps[*own] += static_cast<T>(part);
      }
      Buffer<T> ranks(vertices.own);
      Buffer<T> fractions(vertices.own);
      for (LocalIndex i = 0; i < vertices.own; ++i) {
        ranks[i] = jumps.empty()
                       ? static_cast<T>((1 - guessed) / size_ + guessed * walk_.strengths[i])
                       : jumps[i];
        fractions[i] = static_cast<T>(walk_.fractions[i]);
        first_totals_ += {ranks[i], fractions[i] > 0 ? 0 : ranks[i]};
      }
      first_ranks_ = std::move(ranks).template as<std::byte>();
      fractions_ = std::move(fractions).template as<std::byte>();
      jumps_ = std::move(jumps).template as<std::byte>();
    });
    walk_.fractions = {};
    walk_.strengths = {};
    first_totals_ = summed(first_totals_);
    load(code_of<PlusTimes<T>>());
  }

  void load(const SemiringCode& code) {
    const LocalVertices& vertices = local_.vertices();
    type_ = code.type;
    if (grid_.shape().rows > 1) sources_.emplace(grid_, local_.sources(), code);
    if (grid_.shape().columns > 1) targets_.emplace(grid_, local_.targets(), code);
    if (is_scheduled(grid_.plan().tuning)) {
      scheduled_ = schedule_edges(local_, walk_.incoming, code);
      // The kernels are left with the updates alone, and need no second copy of the edges.
      grid_.world().together([&] {
        walk_.incoming.panels.clear();
        walk_.incoming.panels.push_back(Panel::empty({0, vertices.all}, vertices.all));
      });
    }
    compile_leader_first(grid_, [&] {
      Device& device = grid_.device();
      shares_ = std::make_unique<Bytes>(device, vertices.all * bytes_of(type_));
      sums_ = std::make_unique<Bytes>(device, vertices.targets * bytes_of(type_));
      ranks_ = std::make_unique<Bytes>(device, vertices.own * bytes_of(type_));
      kernels_ =
          device.rank_kernels({vertices, walk_.incoming, type_, walk_.weights,
                               variant_ == PageRankVariant::gauss_seidel, targets_.has_value(),
                               first_ranks_, fractions_, jumps_, *shares_, *sums_, *ranks_});
    });
  }

  PageRankOptions options_;
  PageRankVariant variant_;
  bool is_directed_;
  LocalGraph local_;
  const Grid& grid_ = local_.grid();
  double size_ = static_cast<double>(local_.partition().size());
  Transitions walk_;
  Type type_{};
  RankTotals first_totals_;
  Buffer<std::byte> first_ranks_;
  Buffer<std::byte> fractions_;
  Buffer<std::byte> jumps_;
  std::optional<DenseLink> sources_;
  std::optional<DenseLink> targets_;
  std::unique_ptr<Bytes> shares_;
  std::unique_ptr<Bytes> sums_;
  std::unique_ptr<Bytes> ranks_;
  std::unique_ptr<RankKernels> kernels_;
  std::unique_ptr<LocalProduct> scheduled_;
  bool has_run_ = false;
};

PageRank::PageRank(const Graph& graph, PageRankOptions options) {
  options.require_valid();
  iteration_ = std::make_unique<Iteration>(graph, std::move(options));
}
PageRank::PageRank(PageRank&&) noexcept = default;
PageRank& PageRank::operator=(PageRank&&) noexcept = default;
PageRank::~PageRank() = default;

PageRankVariant PageRank::variant() const {
  return iteration_->variant();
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
