// Preconditioned conjugate gradients on a solver's own arrays. Each rank has some rows of the heat
// equation on a rod, and two time steps of different length share one prepared matrix.
//
//     mpirun -np 4 build/bin/conjugate_gradients [cpu|gpu|opencl]

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <skerry/skerry.hpp>
#include <utility>
#include <vector>

namespace {

using skerry::Index;
using skerry::Vector;

/// Symmetric Gauss-Seidel: two triangular solves, with the diagonal between them.
struct Preconditioner {
  skerry::TriangularSolver<double> lower;
  skerry::TriangularSolver<double> upper;
  Vector<double> diagonal;

  void apply(const Vector<double>& residual, Vector<double>& guess) {
    lower.solve(residual, guess);
    combine(guess, guess, diagonal, SKERRY_EXPRESSION(a * b));
    upper.solve(guess, guess);
  }
};

/// Improves x until b - A·x is small beside b, and returns the number of iterations.
int solve(skerry::Product<skerry::PlusTimes<double>>& a, Preconditioner& preconditioner,
          const Vector<double>& b, Vector<double>& x) {
  Vector<double> residual(b.distribution());
  Vector<double> guess(b.distribution());
  Vector<double> direction(b.distribution());
  Vector<double> image(b.distribution());
  assign(residual, b);
  a.multiply(x, residual, {.alpha = -1, .beta = 1});

  const double small = 1e-24 * dot(b, b);
  int iterations = 0;
  for (double weight = 1; dot(residual, residual) > small; ++iterations) {
    preconditioner.apply(residual, guess);
    const double previous = std::exchange(weight, dot(residual, guess));
    add_scaled(direction, 1, guess, weight / previous);
    a.multiply(direction, image);
    const double step = weight / dot(direction, image);
    add_scaled(x, step, direction);
    add_scaled(residual, -step, image);
  }
  return iterations;
}

/// This rank's rows of I + time · L, where L is the Laplacian of a path.
struct Rod {
  std::vector<Index> offsets{0};
  std::vector<Index> columns;
  std::vector<double> values;
  std::vector<double> diagonal;

  Rod(Index length, Index first_row, Index rows, double time) {
    for (Index row = first_row; row < first_row + rows; ++row) {
      diagonal.push_back(1 + time * (row == 0 || row == length - 1 ? 1 : 2));
      for (Index column = std::max<Index>(row - 1, 0); column <= std::min(row + 1, length - 1);
           ++column) {
        columns.push_back(column);
        values.push_back(column == row ? diagonal.back() : -time);
      }
      offsets.push_back(std::ssize(columns));
    }
  }
};

/// Returns whether the heat has spread, and none of it is lost.
bool let_heat_spread(const skerry::Context& context, skerry::DeviceChoice device) {
  constexpr Index rows = 1000;
  const int rank = context.world().rank();
  const Index length = rows * context.world().size();

  // The solver's own partition of the rows, and its own memory.
  const skerry::Grid grid(context, {.device = device, .variant = "diagonals"});
  const auto mine = skerry::Distribution::of_pieces(grid, rows);
  std::vector<double> heat(rows);
  if (rank == 0) heat.back() = 1;
  auto x = Vector<double>::view(mine, heat);

  // The pattern is laid out once, and each time step brings its values.
  const Rod rod(length, rank * rows, rows, 0);
  const skerry::Entries entries =
      skerry::from_csr<Index>(context, length, {rod.offsets, rod.columns, rod.values});
  skerry::Matrix<double> matrix(entries, mine, mine);
  const skerry::ValueMap map(matrix, entries);
  skerry::Product a(matrix);
  Preconditioner preconditioner{
      {matrix, skerry::Triangle::lower}, {matrix, skerry::Triangle::upper}, Vector<double>(mine)};

  Vector<double> before(mine);
  for (const double time : {10.0, 100.0}) {
    const Rod later(length, rank * rows, rows, time);
    matrix.replace_values(map, later.values);
    preconditioner.diagonal.set_piece(later.diagonal);
    assign(before, x);
    const int iterations = solve(a, preconditioner, before, x);
    if (rank == 0)
      std::printf("after %g more: heat %.6f at the source, in %d iterations\n", time, heat.back(),
                  iterations);
  }
  const double total = skerry::reduce<skerry::PlusTimes<double>>(x);
  return std::abs(total - 1) < 1e-9 && skerry::reduce<skerry::MaxMin<double>>(x) < 0.1;
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  const skerry::Context context(MPI_COMM_WORLD);
  try {
    const skerry::DeviceChoice device = skerry::parse_device(argc > 1 ? argv[1] : "cpu");
    return let_heat_spread(context, device) ? 0 : 1;
  } catch (const std::exception& error) {
    if (context.world().rank() == 0) std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
