#include <fmt/format.h>

#include <map>

#include "arithmetic.hpp"
#include "input.hpp"
#include "matrix_output.hpp"
#include "options.hpp"
#include "skerry/error.hpp"
#include "skerry/matrix_product.hpp"

namespace skerry::app {
namespace {

// What is to be multiplied, and how. An input that is named twice is read and built once.
struct SpgemmTask {
  Job& job;
  autotune::PlanOptions requested;
  std::vector<std::string> names{};
  std::map<std::string, Entries> inputs{};

  const Arguments& arguments() const { return job.arguments(); }
  const Entries& factor(std::size_t k) const { return inputs.at(names[k]); }
  std::vector<const Entries*> factors() const {
    std::vector<const Entries*> all(names.size());
    for (std::size_t k = 0; k < all.size(); ++k) all[k] = &factor(k);
    return all;
  }
};

// Each list numbers its own vertices, so the same index could stand for two.
void require_same_ids(const std::map<std::string, Entries>& inputs) {
  for (auto first = inputs.begin(); first != inputs.end(); ++first) {
    for (auto second = std::next(first); second != inputs.end(); ++second) {
      if (!first->second.ids.contradicts(second->second.ids)) continue;
      throw Error(
          Fault::bad_input,
          fmt::format(
              "{} and {} list different vertices; give both the same, or give Matrix Market",
              first->first, second->first));
    }
  }
}

Plan plan_for(SpgemmTask& task, std::size_t value_bytes) {
  task.requested.workload.value_bytes = static_cast<double>(value_bytes);
  task.requested.workload.masked = task.arguments().has("mask");
  if (task.names[0] != task.names[1]) {
    const Entries& b = task.factor(1);
    const std::size_t entries =
        b.context.world().sum(b.tuples.size()) * (b.symmetry == Symmetry::general ? 1 : 2);
    task.requested.workload.factor_row_length =
        static_cast<double>(entries) / static_cast<double>(b.rows + 1);
  }
  return autotune::plan(task.factor(0), Kernel::spgemm, task.requested);
}

// Uses up the inputs, and fills in the `options` of the last product.
template <class T>
std::vector<Matrix<T>> build_factors(SpgemmTask& task, MatrixProductOptions& options) {
  const Plan plan = plan_for(task, sizeof(T));
  options = {.complement = task.arguments().has("complement"),
             .variant = parse_spgemm_variant(plan.variant)};
  if (const auto name = task.arguments().text("mask"))
    options.mask = Matrix<T>(task.inputs.at(*name), plan, {.values = false});
  std::vector<Matrix<T>> factors;
  for (const std::string& name : task.names) {
    const auto input = task.inputs.extract(name);
    const auto first_use = std::ranges::find(task.names, name) - task.names.begin();
    factors.push_back(input ? Matrix<T>(input.mapped(), plan) : *(factors.begin() + first_use));
  }
  task.inputs.clear();
  return factors;
}

void report_matrix_product(Job& job, const Grid& grid, const ChainOrder& order, SparseShape shape,
                           Index terms, int flops, double estimated_entries, const char* how) {
  job.result().update({{"entries", shape.entries},
                       {"flops", flops * terms},
                       {"rows", shape.rows},
                       {"columns", shape.columns},
                       {"order", to_string(order)},
                       {"estimated_entries", estimated_entries}});
  job.say(fmt::format("the product {} is {} x {} with {} entries from {} terms{}", to_string(order),
                      shape.rows, shape.columns, shape.entries, terms, how));
  job.say(fmt::format("multiplied in {:.3g} ms, after {:.3g} s to read and {:.3g} s to build",
                      1e3 * job.seconds("run"), job.seconds("read"), job.seconds("build")));
  job.say(job.report_plan(grid.plan(), grid.device_info().name));
}

template <Semiring S, class T = typename S::Value>
class Multiplication {
 public:
  explicit Multiplication(SpgemmTask& task) : job_(task.job), ids_(task.factor(0).ids) {
    job_.timed("build", [&] {
      factors_ = build_factors<T>(task, options_);
      order_ = chain_order(factors_);
    });
  }

  // A result that is too large to hold, or to hold and write, is streamed if it can be.
  void run() {
    const Arguments& arguments = job_.arguments();
    const bool may_stream = arguments.has("output") &&
                            job_.output().format == OutputFormat::matrix_market &&
                            !arguments.has("check") && !arguments.has("repeat");
    job_.timed("prepare", [&] { prepare(/*checks=*/false); });
    const bool fits = last_.value().fits();
    try {
      if (fits || !may_stream) return run_in_memory();
    } catch (const Error& error) {
      if (error.fault() != Fault::resources || (fits && !may_stream)) throw;
      if (!may_stream) {
        throw Error(
            Fault::resources,
            fmt::format("{}, or stream it to --output FILE.mtx, without --check and --repeat",
                        error.what()));
      }
    }
    stream();
  }

 private:
  // Works out all products but the last. Returns what is wrong with one, if it `checks` them.
  std::optional<std::string> prepare(bool checks) {
    last_.reset();
    operands_.clear();
    earlier_terms_ = 0;
    std::map<std::size_t, Matrix<T>> runs;  // By their first factor.
    for (const Matrix<T>& factor : factors_) runs.emplace(runs.size(), factor);
    for (const ChainOrder::Step& step : std::span(order_.steps).first(order_.steps.size() - 1)) {
      const auto right = runs.extract(step.split + 1);
      const Matrix<T> left = runs.at(step.first);
      const Matrix<T>& result = runs.at(step.first) = product_of(step, left, right.mapped());
      if (auto fault = checks ? check_product<S>(left, right.mapped(), result) : std::nullopt)
        return fault;
    }
    operands_ = {runs.begin()->second, runs.rbegin()->second};
    last_.emplace(operands_[0], operands_[1], options_);
    return std::nullopt;
  }

  Matrix<T> product_of(const ChainOrder::Step& step, const Matrix<T>& left,
                       const Matrix<T>& right) {
    try {
      MatrixProduct<S> product(left, right, {.variant = options_.variant});
      product.run();
      earlier_terms_ += product.terms();
      return product.result();
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("for the factors {} to {}: {}", step.first + 1,
                                             step.last + 1, error.what()));
    }
  }

  void run_in_memory() {
    const Arguments& arguments = job_.arguments();
    const bool is_chain = factors_.size() > 2;
    // The products that `prepare` has done count as part of a chain's run.
    if (is_chain && !arguments.has("repeat")) job_.move_seconds("prepare", "run");
    job_.timed_runs([&] {
      if (is_chain && arguments.has("repeat")) prepare(/*checks=*/false);
      last_->run();
      if (is_on_cpu()) last_->result();
    });
    const Matrix<T> result = fetched(job_, [&] { return last_->result(); });
    const Index terms = earlier_terms_ + last_->terms();
    if (arguments.has("check")) {
      job_.timed_check([&] {
        const auto fault = is_chain ? prepare(/*checks=*/true) : std::nullopt;
        return fault ? fault : check_product<S>(operands_[0], operands_[1], result, options_);
      });
    }
    write_result(job_, result, ids_);
    report(result.entries(), terms, job_.if_checked());
  }

  void stream() {
    const std::string path = job_.arguments().required("output");
    last_.emplace(operands_[0], operands_[1], options_);  // Without what an attempt has left.
    const Index entries = job_.timed("run", [&] { return last_->stream(path); });
    with_ids({job_.context(), operands_[0].rows(), operands_[1].columns()}, ids_, job_.output());
    job_.result()["streamed"] = true;
    report(entries, earlier_terms_ + last_->terms(), ", streamed");
  }

  void report(Index entries, Index terms, const char* how) {
    report_matrix_product(job_, grid(), order_,
                          {factors_.front().rows(), factors_.back().columns(), entries}, terms,
                          flops_per_term<T>, last_->estimate().entries, how);
  }

  const Grid& grid() const { return factors_.front().grid(); }
  bool is_on_cpu() const { return grid().plan().device.kind == DeviceKind::cpu; }

  Job& job_;
  IdTable ids_;
  std::vector<Matrix<T>> factors_;
  MatrixProductOptions options_;
  ChainOrder order_;
  std::vector<Matrix<T>> operands_;  // Of the last product.
  std::optional<MatrixProduct<S>> last_;
  Index earlier_terms_ = 0;
};

void run_spgemm(Job& job) {
  const Arguments& arguments = job.arguments();
  const Arithmetic arithmetic(arguments);
  SpgemmTask task{job, plan_options_from(job)};
  job.expect(Kernel::spgemm, task.requested);

  const auto read = [&](const std::string& name) -> const Entries& {
    if (!task.inputs.contains(name)) task.inputs.emplace(name, read_matrix(job, name));
    return task.inputs.at(name);
  };
  if (arguments.has("complement")) arguments.required("mask");
  for (std::size_t k = 0; k < arguments.operand_count(); ++k) {
    const Entries& next = read(task.names.emplace_back(arguments.operand(k)));
    if (k > 0)
      require_product_shapes({task.factor(k - 1).rows, task.factor(k - 1).columns},
                             {next.rows, next.columns});
  }
  if (const auto name = arguments.text("mask")) {
    const Entries& mask = read(*name);
    require_mask_shape({mask.rows, mask.columns},
                       {task.factor(0).rows, task.factor(task.names.size() - 1).columns});
  }
  require_same_ids(task.inputs);
  arithmetic.visit(task.factors(), [&]<class S>(S) { Multiplication<S>(task).run(); });
}

}  // namespace

Command spgemm_command() {
  const std::vector<Option> own{
      Arithmetic::option(),
      file_to_read("mask", "MATRIX", "keep just the entries that this has too"),
      {"complement", "", "keep just those that the mask has not"},
      {"growth", "HOW", "in-place or copy: how the variant progressive gets more room; or auto"},
      file_to_write("output", OutputKind::matrix,
                    "write the product; a .mtx is streamed if it is too large to hold"),
      repeat_option("products"),
  };
  return {"spgemm",
          {"A", "B", "[C ...]"},
          "Multiply sparse matrices, in the order that promises the least work",
          own + input_options() + plan_options("two-pass, progressive, layered"),
          run_spgemm};
}

}  // namespace skerry::app
