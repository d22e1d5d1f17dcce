#include <fmt/format.h>

#include "arithmetic.hpp"
#include "input.hpp"
#include "matrix_output.hpp"
#include "options.hpp"
#include "skerry/dense_matrix.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/error.hpp"
#include "skerry/transpose.hpp"
#include "skerry/tuned_product.hpp"

namespace skerry::app {
namespace {

// What is to be multiplied, and how.
struct SpmvTask {
  Job& job;
  autotune::PlanOptions requested;
  Entries a;
  std::optional<Entries> x;
  autotune::Features features{};

  const Arguments& arguments() const { return job.arguments(); }
  bool is_transposed() const { return requested.workload.transposed; }
  bool is_sparse() const { return x && !x->from_array; }
  Index length() const { return is_transposed() ? a.rows : a.columns; }
  /// Of x. A single row counts as a column.
  Index columns() const { return x && x->rows == length() ? x->columns : 1; }
  std::vector<const Entries*> factors() const { return x ? std::vector{&a, &*x} : std::vector{&a}; }
};

template <class T>
Matrix<T> build(SpmvTask& task) {
  const Kernel kernel = task.is_sparse() ? Kernel::spmsv : Kernel::spmv;
  autotune::Workload& workload = task.requested.workload;
  workload.value_bytes = sizeof(T);
  if (task.is_sparse()) {
    const auto entries = static_cast<double>(task.job.context().world().sum(task.x->tuples.size()));
    workload.density = std::min(
        1.0, entries / std::max(1.0, static_cast<double>(std::max(task.x->rows, task.x->columns))));
  }
  Matrix<T> matrix = task.job.timed("build", [&] {
    task.features = autotune::features_of(task.a, kernel, workload.runs);
    return Matrix<T>(task.a,
                     autotune::plan(task.job.context(), task.features, kernel, task.requested));
  });
  if (!task.arguments().has("check")) {
    task.a.tuples = {};
    task.a.values = {};
  }
  return matrix;
}

void report_product(SpmvTask& task, const Plan& plan, const std::string& device, Index entries,
                    Index terms) {
  Job& job = task.job;
  const bool is_complex = task.requested.workload.value_bytes == sizeof(Complex);
  const double gflops =
      (is_complex ? flops_per_term<Complex> : flops_per_term<double>)*static_cast<double>(terms) /
      std::max(job.seconds("run"), 1e-9) / 1e9;
  job.result().update({{"gflops", gflops},
                       {"rows", task.a.rows},
                       {"columns", task.a.columns},
                       {"entries", entries},
                       {"terms", terms}});
  job.say(fmt::format("{} x {} with {} entries{}, times {}{}", task.a.rows, task.a.columns, entries,
                      task.is_transposed() ? ", transposed" : "",
                      task.is_sparse()     ? "a sparse vector"
                      : task.columns() > 1 ? fmt::format("{} dense columns", task.columns())
                                           : "a dense vector",
                      job.if_checked()));
  job.say(
      fmt::format("multiplied in {:.3g} ms at {:.3g} Gflop/s, after {:.3g} s to read, {:.3g} s to "
                  "build and {:.3g} s to prepare",
                  1e3 * job.seconds("run"), gflops, job.seconds("read"), job.seconds("build"),
                  job.seconds("prepare")));
  job.say(job.report_plan(plan, device));
}

// Integers that each fit may have a sum that does not, which is then reported as a real.
template <Semiring S, class T = typename S::Value>
Json sum_of(const AnyVector<T>& y) {
  try {
    return to_number(reduce<S>(y));
  } catch (const Error& error) {
    if (!std::is_integral_v<T> || error.fault() != Fault::bad_input) throw;
  }
  long double sum = 0;
  for (const T value : y.values()) sum += static_cast<long double>(std::real(value));
  return y.distribution()->grid().world().sum(static_cast<double>(sum));
}

void write_product(SpmvTask& task, Index rows, FunctionRef<void(const std::string&)> write) {
  const auto path = task.arguments().text("output");
  if (!path) return;
  task.job.timed("write", [&] { write(*path); });
  with_ids({task.job.context(), rows, rows}, task.a.ids, task.job.output());
}

template <Semiring S, class T = typename S::Value>
void check_and_write(SpmvTask& task, const AnyVector<T>& x, const AnyVector<T>& y) {
  Job& job = task.job;
  if (task.arguments().has("check")) {
    job.timed_check([&] { return check_product<S>(task.a, x, y, task.is_transposed()); });
  }
  write_product(task, y.size(), [&](const std::string& path) { write_vector(y, path); });
  job.result()["sum"] = sum_of<S>(y);
}

template <Semiring S, class T = typename S::Value>
void multiply_dense(SpmvTask& task, const Matrix<T>& a, Vector<T> x, Vector<T> y) {
  if (task.x) x.set(*task.x);
  Product<S> product = task.job.timed(
      "prepare", [&] { return autotune::tuned_product<S>(a, task.features, task.requested); });
  const auto multiply = [&] {
    product.multiply(x, y, {.transposed = task.is_transposed()});
    a.grid().wait();
  };
  // The first product with the transpose prepares for it.
  if (task.is_transposed()) task.job.timed("prepare", multiply);
  task.job.timed_runs(multiply);
  check_and_write<S>(task, x, y);
  report_product(task, product.plan(), a.grid().device_info().name, a.entries(), a.entries());
}

// The matrix is read once for all columns, as it lies.
template <Semiring S, class T = typename S::Value>
void multiply_columns(SpmvTask& task, const Matrix<T>& given) {
  Job& job = task.job;
  const Matrix<T> a =
      task.is_transposed() ? job.timed("prepare", [&] { return transpose(given); }) : given;
  const std::vector<Vector<T>> factors = columns_of<T>(task.x.value(), a.column_distribution());
  DenseMatrix<T> x(a.column_distribution(), task.columns());
  DenseMatrix<T> y(a.row_distribution(), task.columns());
  for (Index j = 0; const Vector<T>& column : factors) x.set_column(j++, column);
  DenseMatrixProduct<S> product(a);
  job.timed_runs([&] {
    product.multiply(x, y);
    a.grid().wait();
  });
  std::vector<Vector<T>> results;
  while (results.size() < factors.size()) results.push_back(y.column(std::ssize(results)));
  if (task.arguments().has("check")) {
    job.timed_check([&]() -> std::optional<std::string> {
      for (std::size_t j = 0; j < results.size(); ++j) {
        if (const auto fault =
                check_product<S>(task.a, factors[j], results[j], task.is_transposed()))
          return fmt::format("in column {}, counted from 0: {}", j, *fault);
      }
      return std::nullopt;
    });
  }
  write_product(task, a.rows(), [&](const std::string& path) { write_vectors(results, path); });
  for (const Vector<T>& column : results) job.result()["sums"].push_back(sum_of<S>(column));
  Plan plan = a.grid().plan();
  plan.variant = to_string(ProductVariant::csr);
  report_product(task, plan, a.grid().device_info().name, a.entries(),
                 a.entries() * task.columns());
}

template <Semiring S, class T = typename S::Value>
void multiply_sparse(SpmvTask& task, const Matrix<T>& a, SparseVector<T> x, SparseVector<T> y) {
  x.set(task.x.value());
  SparseProduct<S> product = task.job.timed("prepare", [&] { return SparseProduct<S>(a); });
  Plan plan = a.grid().plan();
  const SparseProductOptions options{.transposed = task.is_transposed(),
                                     .direction = parse_direction(plan.variant)};
  Direction direction = Direction::push;
  task.job.timed_runs([&] { direction = product.multiply(x, y, options); });
  check_and_write<S>(task, x, y);
  task.job.result()["product_entries"] = y.entries();
  plan.variant = to_string(direction);
  report_product(task, plan, a.grid().device_info().name, a.entries(),
                 product.terms(x, task.is_transposed()));
}

template <Semiring S, class T = typename S::Value>
void multiply(SpmvTask& task) {
  task.requested.workload.plain_real =
      std::is_same_v<S, PlusTimes<T>> && std::is_floating_point_v<T>;
  const Matrix<T> a = build<T>(task);
  if (task.columns() > 1) return multiply_columns<S>(task, a);
  const auto& in = task.is_transposed() ? a.row_distribution() : a.column_distribution();
  const auto& out = task.is_transposed() ? a.column_distribution() : a.row_distribution();
  if (task.is_sparse())
    return multiply_sparse<S>(task, a, SparseVector<T>(in), SparseVector<T>(out));
  multiply_dense<S>(task, a, Vector<T>(in, task.x ? T{} : T(1)), Vector<T>(out));
}

void require_vector_fits(const SpmvTask& task) {
  const Index length = task.length();
  const Entries& x = task.x.value();
  if (x.rows == length && x.columns > 1 && !x.from_array) {
    throw Error(Fault::bad_input, fmt::format("the vector has {} columns as coordinates; give them "
                                              "as an array, or multiply with spgemm",
                                              x.columns));
  }
  if ((x.rows == length && x.columns > 0) || (x.rows == 1 && x.columns == length)) return;
  throw Error(Fault::bad_input,
              fmt::format("the vector is {} x {}, but {}a {} x {} matrix needs one of {} x 1",
                          x.rows, x.columns, task.is_transposed() ? "the transpose of " : "",
                          task.a.rows, task.a.columns, length));
}

void run_spmv(Job& job) {
  const Arguments& arguments = job.arguments();
  const Arithmetic arithmetic(arguments);
  const autotune::PlanOptions requested = plan_options_from(job, Kernel::spmv);
  const bool scheduled = requested.tuning.schedule.value_or(Schedule::none) != Schedule::none;

  std::optional<Entries> x = read_vector(job);
  const bool is_sparse = x && !x->from_array;
  if (scheduled && is_sparse) throw Error(Fault::bad_input, "a schedule is for a dense vector");
  job.expect(is_sparse ? Kernel::spmsv : Kernel::spmv, requested);
  SpmvTask task{job, requested, read_matrix(job, arguments.operand(0)), std::move(x)};
  if (task.x) require_vector_fits(task);
  if (task.is_sparse() && requested.tuning.group_size)
    throw Error(Fault::bad_input, "--group-size is for a dense vector");

  if (task.columns() > 1) {
    const bool is_csr = requested.variant.value_or("csr") == "csr";
    if (!is_csr || scheduled || requested.tuning.group_size)
      throw Error(Fault::bad_input,
                  "several columns take the variant csr, with no schedule or group size");
    task.requested.variant = "csr";
    task.requested.workload.runs *= static_cast<double>(task.columns());
  }

  arithmetic.visit(task.factors(), [&]<class S>(S) { multiply<S>(task); });
}

}  // namespace

Command spmv_command() {
  const std::vector<Option> own{
      file_to_read("vector", "X",
                   "an array of one or more columns for a dense product, or coordinates for a "
                   "sparse one; ones by default"),
      Arithmetic::option(),
      file_to_write("output", OutputKind::matrix_market, "write y as Matrix Market"),
      repeat_option("products"),
  };
  return {"spmv",
          {"MATRIX"},
          "Multiply a matrix by a dense or a sparse vector",
          own + product_options() + input_options() +
              with_schedules(plan_options(
                  "csr, csr-adaptive, csr5, bitmask, csb, symmetric, diagonals, sliced, panels; "
                  "for a sparse vector push, pull")),
          run_spmv};
}

}  // namespace skerry::app
