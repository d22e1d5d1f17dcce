#pragma once

#include "algebra/krylov/block_factors.hpp"
#include "algebra/krylov/cycle.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/matrix_algebra.hpp"

namespace skerry::detail::krylov {

/// Chooses the method and makes the preconditioner for a matrix's present values. All of it is
/// collective.
template <class T>
class Choices {
 public:
  Choices(const Matrix<T>& a, const KrylovOptions& options, System<T>& system)
      : a_(a), options_(options), system_(system) {
    const Vector<T> diagonal = diagonal_of(a);
    indices_ = diagonal.indices();
    diagonal_ = diagonal.values();
  }

  KrylovVariant variant() {
    if (!options_.variant)
      return has_one_sign() && is_hermitian() ? KrylovVariant::cg : KrylovVariant::gmres;
    require(options_.variant != KrylovVariant::cg || is_hermitian(),
            std::string("cg needs a ") + (std::is_same_v<T, Complex> ? "Hermitian" : "symmetric") +
                " matrix, and this one is not; choose gmres or bicgstab");
    return *options_.variant;
  }

  /// Gives the system its preconditioner, and returns which.
  Preconditioning precondition(KrylovVariant variant) {
    if (options_.preconditioning) return precondition_by(*options_.preconditioning);
    if (first_zero()) return precondition_by(Preconditioning::none);
    try {
      if (variant != KrylovVariant::cg) return precondition_by(Preconditioning::ilu);
    } catch (const Error& error) {
      if (error.fault() != Fault::bad_input) throw;  // Anything but a pivot that cancelled.
    }
    return precondition_by(Preconditioning::jacobi);
  }

 private:
  Preconditioning precondition_by(Preconditioning kind) {
    Operator<T>& preconditioner = system_.preconditioner = {};
    if (kind == Preconditioning::jacobi) {
      if (const std::optional<Index> row = first_zero()) refuse_pivot(*row, options_.ids, false);
      fill(preconditioner.diagonal.emplace(a_.row_distribution()),
           [&](std::size_t i) { return T(1) / diagonal_[i]; });
    } else if (kind != Preconditioning::none) {
      preconditioner.map = block_factors(a_, kind, options_.ids);
    }
    return kind;
  }

  std::optional<Index> first_zero() const {
    const std::size_t at = to_size(std::ranges::find(diagonal_, T{}) - diagonal_.begin());
    const Index row = world().min(at < indices_.size() ? indices_[at] : a_.rows());
    return row < a_.rows() ? std::optional(row) : std::nullopt;
  }

  bool has_one_sign() const {
    const auto all_have = [&](float sign) {
      return !world().any(
          std::ranges::any_of(diagonal_, [&](T pivot) { return sign * std::real(pivot) <= 0; }));
    };
    return all_have(1) || all_have(-1);
  }

  // Unscaled, a huge pivot would hide all else; scaled by the pivots, a tiny one would.
  bool is_hermitian() {
    return passes_probe(/*is_scaled=*/false) && passes_probe(/*is_scaled=*/true);
  }

  // Compares u·A·v with v·A·u for two random vectors. That is cheaper than transposing, and
  // forgives the rounding of an assembly.
  bool passes_probe(bool is_scaled) {
    VectorSteps<T>& steps = system_.steps;
    Vector<T>& u = system_.spare(0);
    Vector<T>& v = system_.spare(1);
    Vector<T> image(a_.row_distribution());
    for (const Index k : {0, 1}) {
      fill(k == 0 ? u : v, [&](std::size_t i) {
        const auto bits = mix(static_cast<std::uint64_t>(2 * indices_[i] + k + 1));
        const double scale =
            is_scaled && diagonal_[i] != T{} ? std::sqrt(std::abs(diagonal_[i])) : 1;
        return static_cast<T>((static_cast<double>(bits) * 0x1p-63 - 1) / scale);
      });
    }
    steps.inner(1, {&u}, steps.apply(system_.a, v, image));
    steps.inner(2, {&v}, steps.apply(system_.a, u, image));
    steps.add_up(1, 2);
    const std::vector<T> sums = steps.read(3);
    steps.weigh(image, v, image);
    const double rounding = (sizeof(T) == sizeof(float) ? 2e-5 : 1e-11) * steps.norm(image, u);
    // What is not a number is for the solve to report.
    return !(std::abs(Complex(sums[1]) - std::conj(Complex(sums[2]))) > rounding);
  }

  template <class Value>
  void fill(Vector<T>& vector, Value value_at) const {
    auto values = world().together([&] { return Buffer<T>(diagonal_.size()); });
    parallel_for(a_.grid().threads(), values.size(),
                 [&](std::size_t i) { values[i] = value_at(i); });
    vector.set_piece(values);
  }

  const Communicator& world() const { return a_.grid().world(); }

  const Matrix<T>& a_;
  const KrylovOptions& options_;
  System<T>& system_;
  std::vector<Index> indices_;
  Buffer<T> diagonal_;
};

}  // namespace skerry::detail::krylov
