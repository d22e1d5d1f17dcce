#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <tuple>

#include "analytics_trial.hpp"
#include "product_trial.hpp"
#include "shared_plan.hpp"
#include "skerry/bfs.hpp"
#include "skerry/candidates.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/error.hpp"
#include "skerry/matrix_product.hpp"
#include "skerry/transpose.hpp"
#include "skerry/triangles.hpp"
#include "skerry/triangular_solver.hpp"
#include "time_runs.hpp"

namespace skerry::autotune {
namespace {

// Plans that differ in nothing else share a graph.
auto layout_of(const Plan& plan) {
  const GridShape grid = plan.grid.value_or(GridShape{});
  return std::tuple(grid.rows, grid.columns, plan.order, plan.threads, plan.device.kind,
                    plan.device.number, plan.limits.memory, plan.limits.allocation,
                    plan.tuning.schedule);
}

// The same searches under one plan after another.
class SearchTrial {
 public:
  SearchTrial(const Entries& edges, int runs)
      : context_(edges.context), sources_(draw_sources(edges, static_cast<std::size_t>(runs))) {
    if (sources_.empty()) throw Error(Fault::bad_input, "the graph has no edge to search along");
  }

  static Graph build(const Entries& edges, const Plan& plan) { return {edges, plan}; }

  Measurement of(const Graph& graph, const Plan& plan) {
    constexpr int most_passes = 5;
    constexpr std::chrono::milliseconds enough(300);
    Bfs bfs(graph, {.variant = parse_bfs_variant(plan.variant)});
    bfs.run(sources_.front(), Bfs::Record::parents);

    std::vector<std::vector<double>> times(sources_.size());
    std::vector<BfsSummary> summaries(sources_.size());
    const auto deadline = std::chrono::steady_clock::now() + enough;
    for (int pass = 0; pass < most_passes; ++pass) {
      for (std::size_t i = 0; i < sources_.size(); ++i) {
        times[i].push_back(context_.time(
            "search", [&] { summaries[i] = bfs.run(sources_[i], Bfs::Record::parents); }));
      }
      if (context_.world().any(std::chrono::steady_clock::now() > deadline)) break;
    }
    require_same_answers(summaries, plan);
    return mean_of(times, summaries, graph.matrix().imbalance());
  }

 private:
  void require_same_answers(const std::vector<BfsSummary>& summaries, const Plan& plan) {
    if (first_answers_.empty()) first_answers_ = summaries;
    const auto answer = [](const BfsSummary& s) { return std::pair(s.reached, s.depth); };
    if (std::ranges::equal(summaries, first_answers_, {}, answer, answer)) return;
    throw Error(Fault::check_failed,
                fmt::format("the {} search in {} order gives another answer than the first plan",
                            plan.variant, to_string(plan.order)));
  }

  // A source in a tiny component says nothing about a plan.
  static Measurement mean_of(std::vector<std::vector<double>>& times,
                             const std::vector<BfsSummary>& summaries, double imbalance) {
    const Index most = std::ranges::max(summaries, {}, &BfsSummary::reached).reached;
    const auto counts = [&](const BfsSummary& summary) { return 2 * summary.reached >= most; };
    const auto count = static_cast<double>(std::ranges::count_if(summaries, counts));
    Measurement mean{.imbalance = imbalance};
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (!counts(summaries[i])) continue;
      std::sort(times[i].begin(), times[i].end());
      mean.seconds += times[i][(times[i].size() - 1) / 2] / count;
      mean.bytes_sent += static_cast<double>(summaries[i].sent.bytes) / count;
      mean.messages_sent += static_cast<double>(summaries[i].sent.messages) / count;
    }
    return mean;
  }

  const Context& context_;
  std::vector<Index> sources_;
  std::vector<BfsSummary> first_answers_;
};

// Times work that has been run once, and whose answer is a count.
class CountingTrial {
 public:
  explicit CountingTrial(int runs) : runs_(runs) {}

  Measurement of(const Matrix<double>& matrix, const Plan& plan, Index answer,
                 const std::function<void()>& work) {
    if (answer != first_answer_.value_or(answer)) {
      throw Error(Fault::check_failed,
                  fmt::format("the variant {} in {} order gives another answer than the first plan",
                              plan.variant, to_string(plan.order)));
    }
    first_answer_ = answer;
    work();
    return time_runs(*matrix.data(), runs_, work);
  }

 private:
  int runs_;
  std::optional<Index> first_answer_;
};

class TrianglesTrial {
 public:
  explicit TrianglesTrial(int runs) : counts_(runs) {}

  static Graph build(const Entries& edges, const Plan& plan) { return {edges, plan}; }

  Measurement of(const Graph& graph, const Plan& plan) {
    return counts_.of(graph.matrix(), plan, count_triangles(graph),
                      [&] { count_triangles(graph); });
  }

 private:
  CountingTrial counts_;
};

// One operation on a matrix of doubles.
class MatrixTrial {
 public:
  MatrixTrial(const Entries& entries, Kernel kernel, int runs, const Workload& workload)
      : entries_(entries), kernel_(kernel), runs_(runs), products_(workload.transposed) {}

  static Matrix<double> build(const Entries& entries, const Plan& plan) { return {entries, plan}; }

  Measurement of(const Matrix<double>& matrix, const Plan& plan) {
    if (kernel_ == Kernel::spmv) {
      const auto product = prepare_product(matrix.data(), detail::code_of<PlusTimes<double>>(),
                                           parse_product_variant(plan.variant), plan.tuning);
      return products_.of(*matrix.data(), *product, runs_);
    }
    if (kernel_ == Kernel::spgemm) {
      MatrixProduct product(matrix, matrix, {.variant = parse_spgemm_variant(plan.variant)});
      const Index entries = product.result().entries();
      return counts_.of(matrix, plan, entries, [&] { product.run(); });
    }
    if (kernel_ == Kernel::sptrsv) {
      TriangularSolver solver(matrix, Triangle::lower,
                              {.variant = parse_solve_variant(plan.variant)});
      const Vector<double> b(matrix.row_distribution(), 1);
      Vector<double> x(matrix.row_distribution());
      solver.solve(b, x);
      require_none(check_solution(matrix, Triangle::lower, b, x));
      return counts_.of(matrix, plan, solver.levels(), [&] { solver.solve(b, x); });
    }
    Transposition<double> transposition(matrix, parse_transpose_variant(plan.variant));
    require_none(check_transpose(entries_, transposition.result()));
    return counts_.of(matrix, plan, transposition.result().entries(), [&] { transposition.run(); });
  }

 private:
  static void require_none(const std::optional<std::string>& fault) {
    if (fault) throw Error(Fault::check_failed, *fault);
  }

  const Entries& entries_;
  Kernel kernel_;
  int runs_;
  ProductTrial products_;
  CountingTrial counts_{runs_};
};

template <class Trial>
std::vector<Measurement> measure_all(const Entries& entries, const std::vector<Plan>& plans,
                                     Trial trial) {
  std::vector<Measurement> measurements(plans.size());
  std::vector<bool> done(plans.size());
  double count_done = 0;
  for (std::size_t first = 0; first < plans.size(); ++first) {
    if (done[first]) continue;
    const auto built = Trial::build(entries, plans[first]);
    for (std::size_t i = first; i < plans.size(); ++i) {
      if (layout_of(plans[i]) != layout_of(plans[first])) continue;
      entries.context.progress("measuring", count_done++ / static_cast<double>(plans.size()));
      measurements[i] = trial.of(built, plans[i]);
      done[i] = true;
    }
  }
  return measurements;
}

}  // namespace

std::vector<Measurement> measure(const Entries& entries, Kernel kernel, std::vector<Plan> plans,
                                 int runs, const Workload& workload) {
  if (runs < 1) throw Error(Fault::bad_input, "a measurement needs at least one run");
  if (kernel == Kernel::spmsv || kernel == Kernel::chain || kernel == Kernel::operators)
    throw Error(Fault::bad_input, "this kernel cannot be measured on a matrix alone");
  const Communicator& world = entries.context.world();
  plans.resize(world.broadcast(plans.size(), 0));
  for (Plan& plan : plans) plan = shared(world, plan);
  if (plans.empty()) return {};
  if (kernel == Kernel::bfs) return measure_all(entries, plans, SearchTrial(entries, runs));
  if (kernel == Kernel::triangles) return measure_all(entries, plans, TrianglesTrial(runs));
  if (is_analytics(kernel))
    return measure_all(entries, plans, AnalyticsTrial(entries, kernel, runs, workload));
  return measure_all(entries, plans, MatrixTrial(entries, kernel, runs, workload));
}

}  // namespace skerry::autotune
