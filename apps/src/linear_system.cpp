#include "linear_system.hpp"

#include <fmt/format.h>

#include "options.hpp"
#include "skerry/error.hpp"

namespace skerry::app {
namespace {

Precision dividing_precision(const Arguments& arguments) {
  const Precision precision = precision_from(arguments).value_or(Precision::f64);
  if (precision == Precision::i64)
    throw Error(Fault::bad_input, "a solve divides, so its precision is double or single");
  return precision;
}

void require_sides_fit(const Entries& a, const Entries& b) {
  if ((b.rows == a.rows && b.columns > 0) || (b.rows == 1 && b.columns == a.rows)) return;
  throw Error(
      Fault::bad_input,
      fmt::format("the right-hand side is {} x {}, but a {} x {} matrix needs columns of {}",
                  b.rows, b.columns, a.rows, a.columns, a.rows));
}

}  // namespace

LinearSystem::LinearSystem(Job& job)
    : precision_(dividing_precision(job.arguments())),
      a(read_matrix(job, job.arguments().operand(0))),
      b(read_vector(job)) {
  if (b) require_sides_fit(a, *b);
  require_unrounded(job.arguments(), a);
  if (b) require_unrounded(job.arguments(), *b);
}

Option LinearSystem::sides_option() {
  return file_to_read("vector", "B", "the right-hand sides, one in each column; ones by default");
}

}  // namespace skerry::app
