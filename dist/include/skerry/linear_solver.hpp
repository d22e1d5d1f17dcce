#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "skerry/matrix.hpp"
#include "skerry/variants.hpp"
#include "skerry/vector.hpp"

// Solves A·x = b by iteration, for floats, doubles or Complex. Everything here but the plain
// accessors is collective.
namespace skerry {

struct KrylovOptions {
  /// By default `cg` for a symmetric (or Hermitian) matrix whose diagonal has one sign, and
  /// `gmres` otherwise or if that breaks down.
  std::optional<KrylovVariant> variant{};
  /// By default `jacobi` for `cg` and otherwise `ilu`, or a simpler one if a pivot is zero.
  std::optional<Preconditioning> preconditioning{};
  /// Of ‖b − A·x‖ / ‖b‖ in the 2-norm. By default 1e-8, and 1e-4 for floats.
  std::optional<double> tolerance{};
  Index most_iterations = 10'000;
  /// GMRES starts afresh after so many iterations, and keeps a vector for each.
  int restart = 30;
  /// What messages call the rows, which otherwise count from 0.
  std::optional<IdTable> ids{};

  /// Throws an Error that names a setting that is out of range.
  void require_valid() const;
};

/// Replaces all of y by a fixed linear function of x, which is another vector.
template <class T>
using LinearMap = std::function<void(const Vector<T>& x, Vector<T>& y)>;

/// The caller's own, in place of the matrix's product or of the built-in preconditioners.
template <class T>
struct LinearMaps {
  LinearMap<T> product{};
  LinearMap<T> preconditioner{};  ///< Close to A's inverse. For `cg` it must be symmetric too.
};

struct Convergence {
  Index iterations = 0;
  double residual = 0;  ///< ‖b − A·x‖ / ‖b‖, from a product with the final x.
};

/// A system that is prepared once, for many right-hand sides.
template <class T>
class LinearSolver {
 public:
  /// It shares the matrix, and follows its new values. A matrix that is not square, a zero pivot
  /// in the preconditioner that was named, and `cg` without symmetry are Errors.
  explicit LinearSolver(const Matrix<T>& a, const KrylovOptions& options = {},
                        LinearMaps<T> own = {});
  /// Without a matrix. `cg` then takes the caller's word for the symmetry.
  LinearSolver(const SharedDistribution& distribution, const KrylovOptions& options,
               LinearMaps<T> own);
  LinearSolver(LinearSolver&&) noexcept;
  LinearSolver& operator=(LinearSolver&&) noexcept;
  ~LinearSolver();

  KrylovVariant variant() const;
  /// `none` if it is the caller's own.
  Preconditioning preconditioning() const;
  double tolerance() const;

  /// Starts from x. Both lie as the matrix's rows. If it stalls, breaks down or runs out of
  /// iterations, an Error of `Fault::check_failed` gives the residual, and x stays as it was.
  Convergence solve(const Vector<T>& b, Vector<T>& x);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// The x with A·x = b, prepared for this once.
template <class T>
Vector<T> solve(const Matrix<T>& a, const Vector<T>& b, const KrylovOptions& options = {}) {
  Vector<T> x(a.row_distribution());
  LinearSolver<T>(a, options).solve(b, x);
  return x;
}

}  // namespace skerry
