// Runs a method in cycles, each from the true residual. That restarts GMRES, mends the drift of a
// recurrence, and gets past a breakdown. A cycle that gains nothing ends the solve.

#include "skerry/linear_solver.hpp"

#include <fmt/format.h>

#include "algebra/krylov/choices.hpp"
#include "algebra/krylov/gmres.hpp"
#include "algebra/krylov/short_recurrences.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/product.hpp"

namespace skerry {

void KrylovOptions::require_valid() const {
  detail::require(!tolerance || (*tolerance > 0 && *tolerance < 1),
                  "the tolerance must lie between 0 and 1");
  detail::require(most_iterations > 0, "a solve needs at least one iteration");
  detail::require(restart > 0 && restart <= 10'000, "the restart must be from 1 to 10000");
}

template <class T>
class LinearSolver<T>::State {
 public:
  State(const SharedDistribution& distribution, std::optional<Matrix<T>> matrix,
        const KrylovOptions& options, LinearMaps<T> own)
      : matrix_(std::move(matrix)),
        options_(options),
        has_own_preconditioner_(own.preconditioner),
        system_{{distribution, detail::to_size(options.restart) + 8},
                {.map = std::move(own.product)},
                {.map = std::move(own.preconditioner)}} {
    follow_matrix();
  }

  KrylovVariant variant() const { return variant_; }
  Preconditioning preconditioning() const { return preconditioning_; }
  double tolerance() const {
    return options_.tolerance.value_or(std::is_same_v<T, float> ? 1e-4 : 1e-8);
  }

  Convergence solve(const Vector<T>& b, Vector<T>& x) {
    const auto rows = [] { return "the rows of the system"; };
    detail::require_layout("b", b.data(), *steps_.distribution(), rows);
    detail::require_layout("x", x.data(), *steps_.distribution(), rows);
    steps_.drop_waiting();
    follow_matrix();
    assign(residual_, b);
    const double size = steps_.norm(residual_, correction_);
    detail::require(std::isfinite(size), "the right-hand side is not finite");
    if (size == 0) {
      steps_.grid().wait();
      assign(x, residual_);
      return {};
    }

    Convergence reached;
    const char* failure = iterate(b, x, size, reached);
    // A diagonal of one sign does not make a matrix definite, and only trying tells.
    if (failure != nullptr && variant_ == KrylovVariant::cg && !options_.variant &&
        reached.iterations < options_.most_iterations && !(reached.residual < 1)) {
      options_.variant = KrylovVariant::gmres;
      version_.reset();
      follow_matrix();
      failure = iterate(b, x, size, reached);
    }
    if (failure != nullptr) fail(failure, reached);
    assign(x, solution_);
    return reached;
  }

 private:
  void follow_matrix() {
    if (!matrix_ || version_ == matrix_->data()->version) return;
    detail::krylov::Choices<T> choices(*matrix_, options_, system_, factors_);
    variant_ = choices.variant();
    if (!has_own_preconditioner_) preconditioning_ = choices.precondition(variant_);
    version_ = matrix_->data()->version;
  }

  // From x to `solution_`. Returns how it failed, if it did.
  const char* iterate(const Vector<T>& b, const Vector<T>& x, double size, Convergence& reached) {
    assign(solution_, x);
    reached.residual = true_residual(b) / size;
    detail::require(std::isfinite(reached.residual),
                    "the matrix, or the x to start from, has a value that is not finite");
    // BiCGStab's residual may well have risen when it breaks down.
    int retries = variant_ == KrylovVariant::bicgstab ? 3 : 0;
    while (reached.residual > tolerance()) {
      if (reached.iterations >= options_.most_iterations) return "ran out of iterations";
      const double before = reached.residual;
      const bool broke_down = !improve(reached, size);
      reached.residual = true_residual(b) / size;
      if (!std::isfinite(reached.residual)) return "broke down";
      const bool goes_on = reached.residual <= std::max(0.999 * before, tolerance()) ||
                           reached.iterations >= options_.most_iterations;
      if (!goes_on && !broke_down) return "stalled";
      if (!goes_on && retries-- == 0) return "broke down";
    }
    return nullptr;
  }

  // Leaves it in `residual_`, and returns its norm.
  double true_residual(const Vector<T>& b) {
    steps_.apply(system_.a, solution_, residual_);
    add_scaled(residual_, T(1), b, T(-1));
    const double norm = steps_.norm(residual_, correction_);
    steps_.grid().wait();
    return norm;
  }

  // One cycle, which sees a residual of norm 1 whatever the `size` of b. False if it broke down.
  bool improve(Convergence& reached, double size) {
    const Grid& grid = steps_.grid();
    const auto report = [&](double residual) {
      const double done = std::log(residual * reached.residual) / std::log(tolerance());
      grid.context().progress("solving", std::clamp(done, 0.0, 1.0));
    };
    const Index left = options_.most_iterations - reached.iterations;
    detail::krylov::Cycle cycle{
        .goal = std::min(tolerance() / reached.residual, 0.5),
        .most_iterations =
            variant_ == KrylovVariant::gmres ? std::min<Index>(left, options_.restart) : left,
        .is_waiting_dear = grid.world().size() == 1 && grid.plan().device.kind != DeviceKind::cpu,
        .report = report};
    const double norm = reached.residual * size;
    // In two steps, since 1 / norm may overflow.
    for (int half = 0; half < 2; ++half)
      steps_.set(residual_, {{&residual_, static_cast<T>(1 / std::sqrt(norm))}});
    steps_.set(correction_, {{&residual_, T{}}});
    switch (variant_) {
      case KrylovVariant::cg:
        conjugate_gradients(system_, cycle, residual_, correction_);
        break;
      case KrylovVariant::gmres:
        gmres(system_, cycle, residual_, correction_);
        break;
      case KrylovVariant::bicgstab:
        bicgstab(system_, cycle, residual_, correction_);
    }
    steps_.set(solution_, {{&solution_}, {&correction_, static_cast<T>(norm)}});
    reached.iterations += cycle.iterations;
    return !cycle.broke_down;
  }

  [[noreturn]] void fail(const char* how, const Convergence& reached) const {
    const std::string residual = std::isfinite(reached.residual)
                                     ? fmt::format("of {:.3g}", reached.residual)
                                     : "that is not finite";
    const char* advice = variant_ == KrylovVariant::gmres ? "; a longer restart may help" : "";
    throw Error(
        Fault::check_failed,
        fmt::format("{} {}: iteration {} left a relative residual {}, and the tolerance is {:g}{}",
                    to_string(variant_), how, reached.iterations, residual, tolerance(), advice));
  }

  std::optional<Matrix<T>> matrix_;
  KrylovOptions options_;
  bool has_own_preconditioner_;
  detail::krylov::BlockFactors<T> factors_;
  detail::krylov::System<T> system_;
  detail::krylov::VectorSteps<T>& steps_ = system_.steps;
  KrylovVariant variant_ = options_.variant.value_or(KrylovVariant::gmres);
  Preconditioning preconditioning_ = Preconditioning::none;
  std::optional<std::uint64_t> version_;
  Vector<T> solution_{steps_.distribution()};
  Vector<T> residual_{steps_.distribution()};
  Vector<T> correction_{steps_.distribution()};
};

template <class T>
LinearSolver<T>::LinearSolver(const Matrix<T>& a, const KrylovOptions& options, LinearMaps<T> own) {
  options.require_valid();
  detail::require(
      a.rows() == a.columns(),
      fmt::format("a solve needs a square matrix, not one of {} x {}", a.rows(), a.columns()));
  detail::require(a.row_distribution()->is_like(*a.column_distribution()),
                  "a solve needs one distribution for the rows and the columns");
  detail::require(!own.preconditioner || !options.preconditioning,
                  "a solve takes a built-in preconditioner or the caller's own, not both");
  if (!own.product) {
    own.product = [product = std::make_shared<Product<PlusTimes<T>>>(a)](
                      const Vector<T>& x, Vector<T>& y) { product->multiply(x, y); };
  }
  state_ = std::make_unique<State>(a.row_distribution(), a, options, std::move(own));
}

template <class T>
LinearSolver<T>::LinearSolver(const SharedDistribution& distribution, const KrylovOptions& options,
                              LinearMaps<T> own) {
  options.require_valid();
  detail::require(own.product != nullptr, "a solve needs a matrix or the caller's own product");
  detail::require(options.preconditioning.value_or(Preconditioning::none) == Preconditioning::none,
                  "a built-in preconditioner needs a matrix");
  state_ = std::make_unique<State>(distribution, std::nullopt, options, std::move(own));
}

template <class T>
LinearSolver<T>::LinearSolver(LinearSolver&&) noexcept = default;
template <class T>
LinearSolver<T>& LinearSolver<T>::operator=(LinearSolver&&) noexcept = default;
template <class T>
LinearSolver<T>::~LinearSolver() = default;

template <class T>
KrylovVariant LinearSolver<T>::variant() const {
  return state_->variant();
}

template <class T>
Preconditioning LinearSolver<T>::preconditioning() const {
  return state_->preconditioning();
}

template <class T>
double LinearSolver<T>::tolerance() const {
  return state_->tolerance();
}

template <class T>
Convergence LinearSolver<T>::solve(const Vector<T>& b, Vector<T>& x) {
  return state_->solve(b, x);
}

template class LinearSolver<float>;
template class LinearSolver<double>;
template class LinearSolver<Complex>;

}  // namespace skerry
