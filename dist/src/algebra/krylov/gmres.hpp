#pragma once

#include <complex>

#include "algebra/krylov/cycle.hpp"

namespace skerry::detail::krylov {

/// The least squares of a Hessenberg matrix and e₁, which Givens rotations keep triangular.
class LeastSquares {
 public:
  /// Takes a column and the entry below it. Returns false if it adds nothing to the others.
  bool add(std::vector<Complex> column, double below) {
    for (std::size_t k = 0; k < rotations_.size(); ++k)
      rotations_[k].turn(column[k], column[k + 1]);
    const double length = std::hypot(std::abs(column.back()), below);
    if (!std::isnormal(length)) return false;
    rotations_.push_back({column.back() / length, below / length});
    column.back() = length;
    columns_.push_back(std::move(column));
    side_.emplace_back();
    rotations_.back().turn(side_.end()[-2], side_.back());
    return true;
  }

  double residual() const { return std::abs(side_.back()); }

  std::vector<Complex> solution() const {
    std::vector<Complex> y(side_.begin(), side_.end() - 1);
    for (std::size_t j = y.size(); j-- > 0;) {
      y[j] /= columns_[j][j];
      for (std::size_t i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  struct Rotation {
    Complex cosine;
    double sine;

    void turn(Complex& upper, Complex& lower) const {
      const Complex before = upper;
      upper = std::conj(cosine) * before + sine * lower;
      lower = cosine * lower - sine * before;
    }
  };

  std::vector<Rotation> rotations_;
  std::vector<std::vector<Complex>> columns_;
  std::vector<Complex> side_{1};
};

template <class T>
T narrowed(Complex value) {
  if constexpr (std::is_same_v<T, Complex>) {
    return value;
  } else {
    return static_cast<T>(value.real());
  }
}

/// Takes the basis out of w by classical Gram-Schmidt, in two reductions, and once more if nearly
/// all of it cancelled. Returns the coefficients, and the norm of what is left.
template <class T>
std::pair<std::vector<Complex>, double> orthogonalise(VectorSteps<T>& steps,
                                                      const std::vector<const Vector<T>*>& basis,
                                                      Vector<T>& w, Vector<T>& room) {
  constexpr Register ww = 1;
  constexpr Register first = 2;
  std::vector<Term<T>> terms{{&w}};
  for (Register k = 0; k < basis.size(); ++k) terms.push_back({basis[k], T(-1), first + k});

  std::vector<Complex> column(basis.size());
  double left = 0;
  for (int pass = 0; pass < 2; ++pass) {
    steps.inner(first, basis, w);
    steps.add_up(first, basis.size());
    steps.set(w, terms);
    steps.inner(ww, {&w}, w);
    steps.add_up(ww, 1);
    const std::vector<T> sums = steps.read(first + basis.size());
    double taken = 0;
    for (std::size_t k = 0; k < basis.size(); ++k) {
      column[k] += Complex(sums[first + k]);
      taken = std::hypot(taken, std::abs(column[k]));
    }
    left = std::isnormal(std::abs(sums[ww])) ? std::sqrt(std::abs(sums[ww])) : steps.norm(w, room);
    if (left > (sizeof(T) == sizeof(float) ? 0.1 : 0.01) * taken) break;
  }
  return {std::move(column), left};
}

/// Saad and Schultz's, preconditioned from the right, so it minimises the true residual. Adds to x
/// what solves A·x = r.
template <class T>
void gmres(System<T>& system, Cycle& cycle, Vector<T>& r, Vector<T>& x) {
  VectorSteps<T>& steps = system.steps;
  Vector<T>& room = system.spare(0);
  std::vector<const Vector<T>*> basis;
  LeastSquares problem;
  for (Vector<T>* last = &r;;) {
    basis.push_back(last);
    Vector<T>& w = system.spare(basis.size());
    steps.apply(system.a, steps.apply(system.preconditioner, *last, room), w);
    auto [column, below] = orthogonalise(steps, basis, w, room);
    const bool is_sound = problem.add(std::move(column), below);
    cycle.step();
    if (cycle.ends(problem.residual(), is_sound)) break;
    steps.set(w, {{&w, static_cast<T>(1 / below)}});
    last = &w;
  }

  std::vector<Term<T>> terms;
  for (const Complex y : problem.solution()) terms.push_back({basis[terms.size()], narrowed<T>(y)});
  if (terms.empty()) return;
  steps.set(r, terms);
  steps.set(x, {{&x}, {&steps.apply(system.preconditioner, r, room)}});
}

}  // namespace skerry::detail::krylov
