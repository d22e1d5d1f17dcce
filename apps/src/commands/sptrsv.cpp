#include <fmt/format.h>

#include "linear_system.hpp"
#include "options.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/error.hpp"
#include "skerry/triangular_solver.hpp"

namespace skerry::app {
namespace {

Triangle triangle_from(const Arguments& arguments) {
  const std::string name = arguments.required("triangle");
  if (name == "lower") return Triangle::lower;
  if (name == "upper") return Triangle::upper;
  throw Error(Fault::bad_input,
              fmt::format("there is no triangle '{}'; choose lower or upper", name));
}

template <class T>
void solve_as(Job& job, LinearSystem& system, Triangle triangle, autotune::PlanOptions requested) {
  const Arguments& arguments = job.arguments();
  requested.workload.value_bytes = sizeof(T);
  const Matrix<T> a = job.timed("build", [&] {
    return Matrix<T>(system.a, autotune::plan(system.a, Kernel::sptrsv, requested));
  });
  system.a.tuples = {};
  system.a.values = {};
  const SolveOptions options{.unit_diagonal = arguments.has("unit-diagonal"), .ids = system.a.ids};
  auto solver = job.timed("prepare", [&] { return TriangularSolver<T>(a, triangle, options); });

  const std::vector<Vector<T>> b = job.timed("build", [&] { return system.sides_for(a); });
  std::vector<Vector<T>> x;
  while (x.size() < b.size()) x.emplace_back(a.row_distribution());
  job.timed_runs([&] {
    solver.solve(b, x);
    a.grid().wait();
  });

  for (std::size_t side = 0; arguments.has("check") && side < b.size(); ++side)
    job.timed_check([&] { return check_solution(a, triangle, b[side], x[side], options); });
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
  const Triangle triangle = triangle_from(job.arguments());
  const autotune::PlanOptions requested = plan_options_from(job);
  job.expect(Kernel::sptrsv, requested);

  LinearSystem system(job);
  system.visit([&]<class T>(T) { solve_as<T>(job, system, triangle, requested); });
}

}  // namespace

Command sptrsv_command() {
  const std::vector<Option> own{
      {"triangle", "SIDE", "lower or upper; the other entries are ignored"},
      {"unit-diagonal", "", "take each pivot to be 1"},
      LinearSystem::sides_option(),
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
