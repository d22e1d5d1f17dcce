#include "skerry/transpose.hpp"

#include <fmt/format.h>

#include "input.hpp"
#include "matrix_output.hpp"
#include "options.hpp"
#include "plan_options.hpp"

namespace skerry::app {
namespace {

template <class T>
void transpose_as(Job& job, Entries entries, autotune::PlanOptions requested) {
  const Arguments& arguments = job.arguments();
  requested.workload.value_bytes = sizeof(T);
  const Matrix<T> a = job.timed("build", [&] {
    return Matrix<T>(entries, autotune::plan(entries, Kernel::transpose, requested));
  });
  if (!arguments.has("check"))
    entries = {entries.context, entries.rows, entries.columns, entries.symmetry, {}, {},
               entries.ids};
  const Plan& plan = a.grid().plan();
  auto transposition = job.timed("prepare", [&] { return Transposition<T>(a); });
  job.timed_runs([&] { transposition.run(); });
  const Matrix<T> result = fetched(job, [&] { return transposition.result(); });

  if (arguments.has("check")) job.timed_check([&] { return check_transpose(entries, result); });
  write_result(job, result, entries.ids);
  job.result().update(
      {{"rows", result.rows()}, {"columns", result.columns()}, {"entries", result.entries()}});
  job.say(fmt::format("the transpose is {} x {} with {} entries{}", result.rows(), result.columns(),
                      result.entries(), job.if_checked()));
  job.say(fmt::format("transposed in {:.3g} ms, after {:.3g} s to read and {:.3g} s to build",
                      1e3 * job.seconds("run"), job.seconds("read"), job.seconds("build")));
  job.say(job.report_plan(plan, a.grid().device_info().name));
}

void run_transpose(Job& job) {
  const Arguments& arguments = job.arguments();
  const autotune::PlanOptions requested = plan_options_from(job);
  job.expect(Kernel::transpose, requested);
  Entries entries = read_matrix(job, arguments.operand(0));

  // Unless a precision is named, the values stay as they are.
  const bool has_reals =
      std::holds_alternative<Buffer<double>>(entries.values) || is_complex(entries);
  const Precision precision =
      precision_from(arguments).value_or(has_reals ? Precision::f64 : Precision::i64);
  if (precision == Precision::f32) return transpose_as<float>(job, std::move(entries), requested);
  if (precision == Precision::i64)
    return transpose_as<std::int64_t>(job, std::move(entries), requested);
  if (is_complex(entries)) return transpose_as<Complex>(job, std::move(entries), requested);
  transpose_as<double>(job, std::move(entries), requested);
}

}  // namespace

Command transpose_command() {
  const std::vector<Option> own{
      file_to_write("output", OutputKind::matrix, "write the transpose, by row and then by column"),
      repeat_option("transpositions"),
  };
  return {"transpose",
          {"MATRIX"},
          "Transpose a matrix",
          own + input_options() + plan_options("scan, atomic"),
          run_transpose};
}

}  // namespace skerry::app
