#include <fmt/format.h>

#include <cmath>

#include "skerry/matrix_product.hpp"
#include "skerry/product.hpp"
#include "skerry/transpose.hpp"
#include "skerry/triangular_solver.hpp"
#include "study/trial.hpp"

namespace skerry::app::study {
namespace {

using Real = PlusTimes<double>;

double bytes_of(Index entries, Index rows) {
  constexpr double index = sizeof(LocalIndex);
  return static_cast<double>(entries) * (sizeof(double) + index) +
         static_cast<double>(rows) * index;
}

double bytes_of(const Matrix<double>& matrix) {
  return bytes_of(matrix.entries(), matrix.rows());
}

double bytes_of(const Vector<double>& x) {
  return static_cast<double>(x.size()) * sizeof(double);
}

double ratio(Index dividend, Index divisor) {
  return static_cast<double>(dividend) / static_cast<double>(divisor);
}

// Ones would hide a kernel that reads the wrong entries.
Vector<double> uneven_vector(const std::shared_ptr<const Distribution>& distribution) {
  constexpr Index period = 1009;
  Vector<double> x(distribution);
  std::vector<double> values;
  for (const Index index : x.indices()) values.push_back(1 + ratio(index % period, period));
  x.set_piece(values);
  return x;
}

// What an earlier run has left would hide one that reads it too soon, or writes nothing.
void spoil(Vector<double>& result) {
  result.set_piece(std::vector<double>(result.distribution()->piece_size(), NAN));
}

class MatrixTrial : public Trial {
 public:
  explicit MatrixTrial(const Subject& subject) : subject_(subject) {}

  const Entries& entries() const override { return subject_.entries; }

 protected:
  const Subject& subject_;
  Layout<Matrix<double>> layout_;
  Referee referee_{subject_.entries.context.world()};
};

class SpmvTrial final : public MatrixTrial {
 public:
  using MatrixTrial::MatrixTrial;

  Outcome run(const Plan& plan) override {
    const Matrix<double>& a = layout_.of(entries(), plan);
    const Vector<double> x = uneven_vector(a.column_distribution());
    Vector<double> y(a.row_distribution());
    Product product(a, parse_product_variant(plan.variant), plan.tuning);
    const double seconds = subject_.time([&] {
      product.multiply(x, y);
      a.grid().wait();
    });
    spoil(y);
    product.multiply(x, y);
    return {seconds, referee_.judge(y, [&] { return check_product<Real>(entries(), x, y); }),
            bytes_of(a) + bytes_of(x) + bytes_of(y)};
  }
};

// The square.
class SpgemmTrial final : public MatrixTrial {
 public:
  explicit SpgemmTrial(const Subject& subject) : MatrixTrial(subject) {
    const Matrix<double> a(entries(), {.order = Order::natural});
    const double terms = MatrixProduct(a, a).estimate().terms;
    if (terms > subject.options.most_terms)
      throw Unsuitable(fmt::format(
          "its square has about {:.2g} terms; raise --max-terms, and give --retry", terms));
  }

  Outcome run(const Plan& plan) override {
    const Matrix<double>& a = layout_.of(entries(), plan);
    MatrixProduct product(a, a, {.variant = parse_spgemm_variant(plan.variant)});
    const double seconds = subject_.time([&] {
      product.run();
      if (plan.device.kind == DeviceKind::cpu) product.result();
    });
    const Matrix<double> c = product.result();
    return {.seconds = seconds,
            .verdict = referee_.judge(c, [&] { return check_product<Real>(a, a, c); }),
            .bytes = bytes_of(a) + bytes_of(product.terms(), a.entries()) + bytes_of(c),
            .features = {{"compression_rate", to_cell(ratio(product.terms(), c.entries()))}}};
  }
};

class TransposeTrial final : public MatrixTrial {
 public:
  using MatrixTrial::MatrixTrial;

  Outcome run(const Plan& plan) override {
    const Matrix<double>& a = layout_.of(entries(), plan);
    Transposition<double> transposition(a, parse_transpose_variant(plan.variant));
    const double seconds = subject_.time([&] { transposition.run(); });
    const Matrix<double> result = transposition.result();
    return {seconds, referee_.judge(result, [&] { return check_transpose(entries(), result); }),
            bytes_of(a) + bytes_of(result)};
  }
};

// Most inputs lack pivots, or have solutions that overflow. So it solves with the lower triangle's
// pattern, under a unit diagonal that dominates.
class SolveTrial final : public MatrixTrial {
 public:
  explicit SolveTrial(const Subject& subject) : MatrixTrial(subject) {
    auto values =
        system_.context.world().together([&] { return Buffer<double>(system_.tuples.size()); });
    std::ranges::fill(values, ratio(-1, subject.summary.longest_row + 1));
    system_.values = std::move(values);
  }

  const Entries& entries() const override { return system_; }

  Outcome run(const Plan& plan) override {
    const Matrix<double>& a = layout_.of(system_, plan, MatrixOptions{Repeats::keep_lightest});
    const SolveOptions options{.unit_diagonal = true, .variant = parse_solve_variant(plan.variant)};
    TriangularSolver solver(a, Triangle::lower, options);
    if (solver.variant() != options.variant) throw Unsuitable("the device lacks this variant");
    const Vector<double> b = uneven_vector(a.row_distribution());
    Vector<double> x(a.row_distribution());
    const double seconds = subject_.time([&] {
      solver.solve(b, x);
      a.grid().wait();
    });
    spoil(x);
    solver.solve(b, x);
    const auto verify = [&] { return check_solution(a, Triangle::lower, b, x, options); };
    return {.seconds = seconds,
            .verdict = referee_.judge(x, verify),
            .bytes = bytes_of(solver.entries(), a.rows()) + bytes_of(b) + bytes_of(x),
            .features = {{"parallelism", to_cell(ratio(a.rows(), solver.levels()))},
                         {"iterations", std::to_string(solver.levels())}}};
  }

 private:
  Entries system_ = subject_.pattern(/*undirected=*/false);
};

}  // namespace

std::unique_ptr<Trial> spmv_trial(const Subject& subject) {
  return std::make_unique<SpmvTrial>(subject);
}

std::unique_ptr<Trial> spgemm_trial(const Subject& subject) {
  return std::make_unique<SpgemmTrial>(subject);
}

std::unique_ptr<Trial> transpose_trial(const Subject& subject) {
  return std::make_unique<TransposeTrial>(subject);
}

std::unique_ptr<Trial> sptrsv_trial(const Subject& subject) {
  return std::make_unique<SolveTrial>(subject);
}

}  // namespace skerry::app::study
