#include <fmt/format.h>

#include "linear_system.hpp"
#include "options.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/linear_solver.hpp"
#include "skerry/text.hpp"
#include "skerry/tuned_product.hpp"

namespace skerry::app {
namespace {

KrylovOptions krylov_options_from(const Arguments& arguments) {
  KrylovOptions options;
  if (const auto name = arguments.choice("variant")) options.variant = parse_krylov_variant(*name);
  if (const auto name = arguments.choice("preconditioner"))
    options.preconditioning = parse_preconditioning(*name);
  if (const auto text = arguments.text("tolerance"))
    options.tolerance = parse_real("--tolerance", *text);
  if (arguments.has("max-iterations"))
    options.most_iterations = arguments.integer("max-iterations", 1, 1'000'000'000);
  if (arguments.has("restart")) {
    if (options.variant.value_or(KrylovVariant::gmres) != KrylovVariant::gmres)
      throw Error(Fault::bad_input, "--restart is for the variant gmres");
    options.variant = KrylovVariant::gmres;
    options.restart = static_cast<int>(arguments.integer("restart", 1, 10'000));
  }
  options.require_valid();
  return options;
}

// `image` is A·x. The raw entries vouch for it, and the host measures its distance from b.
template <class T>
std::optional<std::string> check_residual(const Entries& a, const Vector<T>& b, const Vector<T>& x,
                                          const Vector<T>& image, double tolerance) {
  if (auto fault = check_product<PlusTimes<T>>(a, x, image)) return fault;
  const Communicator& world = a.context.world();
  const Buffer<T> wanted = b.values();
  const Buffer<T> found = image.values();
  double largest = std::numeric_limits<double>::min();
  for (const T value : wanted) largest = std::max<double>(largest, std::abs(value));
  largest = world.max(largest);
  std::array<double, 2> squares{};
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    squares[0] += std::norm(Complex(wanted[i] - found[i]) / largest);
    squares[1] += std::norm(Complex(wanted[i]) / largest);
  }
  world.sum_each(std::span<double>(squares));
  if (std::sqrt(squares[0]) <= 1.001 * tolerance * std::sqrt(squares[1])) return std::nullopt;
  return fmt::format("the relative residual is {:.3g}", std::sqrt(squares[0] / squares[1]));
}

template <class T>
void iterate_as(Job& job, LinearSystem& system, autotune::PlanOptions requested,
                const KrylovOptions& options) {
  const Arguments& arguments = job.arguments();
  requested.workload.value_bytes = sizeof(T);
  requested.workload.plain_real = std::is_floating_point_v<T>;
  autotune::Features features;
  const Matrix<T> a = job.timed("build", [&] {
    features = autotune::features_of(system.a, Kernel::spmv, requested.workload.runs);
    return Matrix<T>(system.a, autotune::plan(job.context(), features, Kernel::spmv, requested));
  });
  if (!arguments.has("check")) {
    system.a.tuples = {};
    system.a.values = {};
  }
  auto product = job.timed(
      "prepare", [&] { return autotune::tuned_product<PlusTimes<T>>(a, features, requested); });
  const auto multiply = [&](const Vector<T>& x, Vector<T>& y) { product.multiply(x, y); };
  auto solver =
      job.timed("prepare", [&] { return LinearSolver<T>(a, options, {.product = multiply}); });

  const std::vector<Vector<T>> b = job.timed("build", [&] { return system.sides_for(a); });
  std::vector<Vector<T>> x;
  Convergence worst;
  const auto start_from_zero = [&] {
    x.clear();
    while (x.size() < b.size()) x.emplace_back(a.row_distribution());
  };
  const auto solve_all = [&] {
    for (std::size_t side = 0; side < b.size(); ++side) {
      const auto [iterations, residual] = solver.solve(b[side], x[side]);
      worst = {std::max(worst.iterations, iterations), std::max(worst.residual, residual)};
    }
    a.grid().wait();
  };
  job.timed_runs(solve_all, start_from_zero);

  for (std::size_t side = 0; arguments.has("check") && side < b.size(); ++side) {
    job.timed_check([&] {
      Vector<T> image(a.row_distribution());
      multiply(x[side], image);
      return check_residual(system.a, b[side], x[side], image, solver.tolerance());
    });
  }
  if (const auto path = arguments.text("output"))
    job.timed("write", [&] { write_vectors(x, *path); });
  const std::string preconditioner = to_string(solver.preconditioning());
  job.result().update({{"iterations", worst.iterations},
                       {"residual", worst.residual},
                       {"preconditioner", preconditioner},
                       {"product", product.plan().variant},
                       {"rows", a.rows()},
                       {"entries", a.entries()},
                       {"sum", to_number(reduce<PlusTimes<T>>(x.front()))}});
  job.say(
      fmt::format("{} unknowns to a relative residual of {:.3g}, in {} iterations with the "
                  "preconditioner {}{}",
                  a.rows(), worst.residual, worst.iterations, preconditioner, job.if_checked()));
  job.say(fmt::format(
      "solved in {:.3g} ms, after {:.3g} s to read, {:.3g} s to build and {:.3g} s to prepare",
      1e3 * job.seconds("run"), job.seconds("read"), job.seconds("build"), job.seconds("prepare")));
  Plan plan = product.plan();
  plan.variant = to_string(solver.variant());
  job.say(job.report_plan(plan, a.grid().device_info().name));
}

void run_solve(Job& job) {
  KrylovOptions options = krylov_options_from(job.arguments());
  // The plan is that of its products, of which a solve takes some hundreds.
  autotune::PlanOptions requested = plan_options_from(job);
  requested.variant.reset();
  requested.workload.runs *= 200;
  job.expect(Kernel::spmv, requested);

  LinearSystem system(job);
  options.ids = system.a.ids;
  system.visit([&]<class T>(T) { iterate_as<T>(job, system, requested, options); });
}

}  // namespace

Command solve_command() {
  const std::vector<Option> own{
      LinearSystem::sides_option(),
      {"tolerance", "T", "of the relative residual; 1e-8 by default, and 1e-4 in single precision"},
      {"preconditioner", "NAME", "none, jacobi, sgs, ilu or auto"},
      {"max-iterations", "N", "fail after so many; 10000 by default"},
      {"restart", "N", "gmres starts afresh after so many iterations; 30 by default"},
      file_to_write("output", OutputKind::matrix_market, "write x as Matrix Market"),
      repeat_option("solves"),
  };
  return {"solve",
          {"MATRIX"},
          "Solve a linear system by iteration",
          own + input_options() + plan_options("cg, gmres, bicgstab"),
          run_solve};
}

}  // namespace skerry::app
