// Smoothed aggregation (Vaněk, Mandel and Brezina, 1996) as the preconditioner of conjugate
// gradients, for a symmetric matrix such as Poisson's.
//
//     build/bin/multigrid mesh:40x40x40 [cpu|gpu|opencl]

#include <cstdio>
#include <skerry/skerry.hpp>
#include <stdexcept>

namespace {

using Matrix = skerry::Matrix<double>;
using Vector = skerry::Vector<double>;
using Product = skerry::Product<skerry::PlusTimes<double>>;

/// Those of Jacobi's steps, from the rows' sizes, with which no step can diverge.
Vector weights_of(const Matrix& a) {
  Vector weights = reduce_rows(apply(a, SKERRY_EXPRESSION(abs(a))));
  apply(weights, weights, SKERRY_EXPRESSION(s / a), 4.0 / 3);
  return weights;
}

/// The roots of the aggregates are at least three steps apart, and each row joins the nearest.
Matrix prolongation_of(const Matrix& a, const Vector& weights) {
  const Matrix sizes = apply(a, SKERRY_EXPRESSION(abs(a)));
  const Matrix near = multiply(sizes, sizes);
  const auto is_root = mis(skerry::Graph(near));
  std::vector<skerry::Index> own;
  for (std::size_t i = 0; const skerry::Index row : is_root.indices()) {
    if (is_root[i++] != 0) own.push_back(row);
  }
  skerry::Vector<skerry::Index> roots(skerry::Distribution::of_pieces(a.grid(), own.size()));
  roots.set_piece(own);
  const Matrix p =
      apply(largest(extract(near, skerry::Indices::all(), roots), 1), SKERRY_EXPRESSION(s), 1.0);
  return ewise_add(p, combine(multiply(a, p), per_row(weights), SKERRY_EXPRESSION(-a * b)));
}

class Level {
 public:
  explicit Level(const Matrix& a) : a_(a), weights_(weights_of(a)), rest_(a.row_distribution()) {
    const Matrix p = prolongation_of(a, weights_);
    if (2 * p.columns() >= p.rows()) return;
    const Matrix r = transpose(p);
    coarse_.emplace(Coarse{std::make_unique<Level>(multiply(r, multiply(a, p))), Product(r),
                           Product(p), Vector(r.row_distribution()), Vector(r.row_distribution())});
  }

  /// One V-cycle for A·x = b, from x = 0.
  void operator()(const Vector& b, Vector& x) {
    combine(x, b, weights_, SKERRY_EXPRESSION(a * b));
    if (coarse_) {
      coarse_->down.multiply(residual(b, x), coarse_->b);
      (*coarse_->level)(coarse_->b, coarse_->x);
      coarse_->up.multiply(coarse_->x, x, {.beta = 1});
    }
    combine(rest_, residual(b, x), weights_, SKERRY_EXPRESSION(a * b));
    add_scaled(x, 1, rest_);
  }

 private:
  struct Coarse {
    std::unique_ptr<Level> level;
    Product down, up;
    Vector b, x;
  };

  const Vector& residual(const Vector& b, const Vector& x) {
    a_.multiply(x, rest_);
    add_scaled(rest_, 1, b, -1);
    return rest_;
  }

  Product a_;
  Vector weights_, rest_;
  std::optional<Coarse> coarse_;
};

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  const skerry::Context context(MPI_COMM_WORLD);
  try {
    if (argc < 2) throw std::invalid_argument("give a matrix");
    const Matrix a(skerry::read_entries(context, argv[1]),
                   {.device = skerry::parse_device(argc > 2 ? argv[2] : "cpu"),
                    .order = skerry::Order::natural});
    Level cycle(a);
    Vector b(a.row_distribution(), 1), x(a.row_distribution());
    const auto [iterations, residual] =
        skerry::LinearSolver<double>(a, {}, {.preconditioner = std::ref(cycle)}).solve(b, x);
    if (context.world().rank() == 0)
      std::printf("residual %.2g after %ld iterations\n", residual, iterations);
  } catch (const std::exception& error) {
    if (context.world().rank() == 0) std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
