// Times one operation of the matrix algebra, with the allocation of its result.
//
//     matrix_steps cpu|gpu add A B
//     matrix_steps cpu|gpu select A THRESHOLD
//     matrix_steps cpu|gpu extract A INDICES      a column of them, for the rows and the columns
//     matrix_steps cpu|gpu spmm|spmm-single A COLUMNS
//
// It prints the median `seconds` after a warm-up, and the `entries` or the `sum` to compare.

#include <cstdio>
#include <skerry/skerry.hpp>

namespace {

using namespace skerry;

double median_seconds(const Grid& grid, FunctionRef<void()> work) {
  std::array<double, 10> seconds{};
  for (double& each : seconds) {
    each = grid.context().time("step", [&] {
      work();
      grid.wait();
    });
  }
  std::sort(seconds.begin() + 1, seconds.end());
  return seconds[5];
}

void time_step(const Grid& grid, FunctionRef<Matrix<double>()> step) {
  Index entries = 0;
  const double seconds = median_seconds(grid, [&] { entries = step().entries(); });
  std::printf("{\"seconds\": %g, \"entries\": %ld, \"plan\": \"natural\"}\n", seconds, entries);
}

template <class T>
void time_spmm(const Entries& entries, DeviceChoice device, Index columns) {
  const Matrix<T> a(
      entries, autotune::plan(entries, Kernel::spmv,
                              {.device = device, .variant = "csr", .workload = {.runs = 100'000}}));
  const DenseMatrix<T> x(a.column_distribution(), columns, 1);
  DenseMatrix<T> y(a.row_distribution(), columns);
  DenseMatrixProduct product(a);
  const double seconds = median_seconds(a.grid(), [&] { product.multiply(x, y); });
  double sum = 0;
  for (const T value : y.column(columns - 1).values()) sum += value;
  std::printf("{\"seconds\": %g, \"sum\": %.17g, \"plan\": \"%s\"}\n", seconds, sum,
              std::string(to_string(a.grid().plan().order)).c_str());
}

void run(const Context& context, const std::vector<std::string>& words) {
  const DeviceChoice device = parse_device(words.at(0));
  const std::string& operation = words.at(1);
  const std::string& operand = words.at(3);
  const Entries entries = read_entries(context, words.at(2));
  if (operation == "spmm") return time_spmm<double>(entries, device, std::stol(operand));
  if (operation == "spmm-single") return time_spmm<float>(entries, device, std::stol(operand));

  const Matrix<double> a(entries, {.device = device, .order = Order::natural});
  if (operation == "select") {
    const double threshold = std::stod(operand);
    return time_step(a.grid(), [&] { return select(a, SKERRY_EXPRESSION(a > s), threshold); });
  }
  const Entries other = read_entries(context, operand);
  if (operation == "add") {
    const Matrix<double> b(other, a.row_distribution(), a.column_distribution());
    return time_step(a.grid(), [&] { return ewise_add(a, b); });
  }
  Vector<Index> indices(Distribution::of_pieces(a.grid(), static_cast<std::size_t>(other.rows)));
  indices.set(other);
  time_step(a.grid(), [&] { return extract(a, indices, indices); });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(Context(Communicator::alone()), {argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
