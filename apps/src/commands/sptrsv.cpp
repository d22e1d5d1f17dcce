#include <fmt/format.h>

#include "input.hpp"
#include "options.hpp"
#include "plan_options.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/error.hpp"
#include "skerry/triangular_solver.hpp"

namespace skerry::app {
namespace {

struct System {
  Entries a;
  std::optional<Entries> b;
  Triangle triangle;

  std::vector<const Entries*> inputs() const { return b ? std::vector{&a, &*b} : std::vector{&a}; }
};

Triangle triangle_from(const Arguments& arguments) {
  const std::string name = arguments.required("triangle");
  if (name == "lower") return Triangle::lower;
  if (name == "upper") return Triangle::upper;
  throw Error(Fault::bad_input,
              fmt::format("there is no triangle '{}'; choose lower or upper", name));
}

void require_sides_fit(const Entries& a, const Entries& b) {
  if ((b.rows == a.rows && b.columns > 0) || (b.rows == 1 && b.columns == a.rows)) return;
  throw Error(
      Fault::bad_input,
      fmt::format("the right-hand side is {} x {}, but a {} x {} matrix needs columns of {}",
                  b.rows, b.columns, a.rows, a.columns, a.rows));
}

// A single row can stand for a column.
template <class T>
std::vector<Vector<T>> sides_of(const std::optional<Entries>& b, const Matrix<T>& a) {
  if (b && b->rows == a.rows()) return columns_of<T>(*b, a.row_distribution());
  std::vector<Vector<T>> sides;
  sides.emplace_back(a.row_distribution(), b ? T{} : T(1));
  if (b) sides.front().set(*b);
  return sides;
}

template <class T>
void solve_as(Job& job, System system, autotune::PlanOptions requested) {
  const Arguments& arguments = job.arguments();
  requested.workload.value_bytes = sizeof(T);
  const Matrix<T> a = job.timed("build", [&] {
    return Matrix<T>(system.a, autotune::plan(system.a, Kernel::sptrsv, requested));
  });
  system.a.tuples = {};
  system.a.values = {};
  const SolveOptions options{.unit_diagonal = arguments.has("unit-diagonal"), .ids = system.a.ids};
  auto solver =
      job.timed("prepare", [&] { return TriangularSolver<T>(a, system.triangle, options); });

  const std::vector<Vector<T>> b = job.timed("build", [&] { return sides_of(system.b, a); });
  std::vector<Vector<T>> x;
  while (x.size() < b.size()) x.emplace_back(a.row_distribution());
  job.timed_runs([&] {
    solver.solve(b, x);
    a.grid().wait();
  });

  for (std::size_t side = 0; arguments.has("check") && side < b.size(); ++side)
    job.timed_check([&] { return check_solution(a, system.triangle, b[side], x[side], options); });
  if (const auto path = arguments.text("output"))
    job.timed("write", [&] { write_vectors(x, *path); });
  job.result().update({{"levels", solver.levels()},
                       {"rows", a.rows()},
                       {"entries", solver.entries()},
                       {"sum", to_number(reduce<PlusTimes<T>>(x.front()))}});
  job.say(fmt::format("{} unknowns in {} levels, for {} right-hand side{}{}", a.rows(),
                      solver.levels(), b.size(), b.size() == 1 ? "" : "s", job.if_checked()));
  job.say(fmt::format(
      "solved in {:.3g} ms, after {:.3g} s to read, {:.3g} s to build and {:.3g} s to analyse",
      1e3 * job.seconds("run"), job.seconds("read"), job.seconds("build"), job.seconds("prepare")));
  Plan plan = a.grid().plan();
  plan.variant = to_string(solver.variant());
  job.say(job.report_plan(plan, a.grid().device_info().name));
}

void run_sptrsv(Job& job) {
  const Arguments& arguments = job.arguments();
  const Triangle triangle = triangle_from(arguments);
  const Precision precision = precision_from(arguments).value_or(Precision::f64);
  if (precision == Precision::i64)
    throw Error(Fault::bad_input, "a solve divides, so its precision is double or single");
  const autotune::PlanOptions requested = plan_options_from(job);
  job.expect(Kernel::sptrsv, requested);

  System system{read_matrix(job, arguments.operand(0)), read_vector(job), triangle};
  if (system.b) require_sides_fit(system.a, *system.b);
  for (const Entries* input : system.inputs()) require_unrounded(arguments, *input);
  if (precision == Precision::f32) return solve_as<float>(job, std::move(system), requested);
  if (is_complex(system.a) || (system.b && is_complex(*system.b)))
    return solve_as<Complex>(job, std::move(system), requested);
  solve_as<double>(job, std::move(system), requested);
}

}  // namespace

Command sptrsv_command() {
  const std::vector<Option> own{
      {"triangle", "SIDE", "lower or upper; the other entries are ignored"},
      {"unit-diagonal", "", "take each pivot to be 1"},
      file_to_read("vector", "B", "the right-hand sides, one in each column; ones by default"),
      {"group-size", "N", "the size of OpenCL's work-groups, or auto"},
      file_to_write("output", OutputKind::matrix_market, "write x as Matrix Market"),
      repeat_option("solves"),
  };
  return {"sptrsv",
          {"MATRIX"},
          "Solve with a triangle of a matrix",
          own + input_options() + plan_options("sync-free, level"),
          run_sptrsv};
}

}  // namespace skerry::app
