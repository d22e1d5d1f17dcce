#pragma once

#include <memory>
#include <optional>

#include "skerry/detail/code_of.hpp"
#include "skerry/detail/product_engines.hpp"
#include "skerry/matrix.hpp"
#include "skerry/variants.hpp"
#include "skerry/vector.hpp"

// Products of a matrix with a vector, over any semiring. All but `plan` is collective. x lies as
// the matrix's columns, and y and a mask as its rows; for the transpose it is the other way round.
// Anything else is an Error, as is an integer that overflows, and y then stays as it was. A
// prepared product shares its matrix, which need not outlive it.
namespace skerry {

template <class T>
struct ProductOptions {
  /// Multiplies by Aᵀ, which is not stored. On OpenCL that takes atomics as wide as a real number,
  /// so an addition that mixes the two parts of a complex one is an Error.
  bool transposed = false;
  /// y = alpha ⊗ A·x ⊕ beta ⊗ y. If beta is absent or the semiring's zero, y is not read.
  std::optional<T> alpha{};
  std::optional<T> beta{};
  /// y changes only where the mask is true, or with `complement` where it is false.
  const Vector<bool>* mask = nullptr;
  bool complement = false;
};

/// A matrix that is prepared once, for many products with dense vectors. After the first of its
/// kind, a product allocates nothing. It sends just the entries of x that each block touches, and
/// multiplies the rank's own part meanwhile.
template <Semiring S>
class Product {
 public:
  using Value = typename S::Value;

  /// By the variant and the tuning in the plan of the matrix's grid. A variant that cannot serve is
  /// an Error that says why.
  explicit Product(const Matrix<Value>& a)
      : Product(a, detail::variant_for<ProductVariant>(a.grid().plan()), a.grid().plan().tuning) {}
  Product(const Matrix<Value>& a, ProductVariant variant, const Tuning& tuning = {})
      : engine_(detail::guarded(
            detail::prepare_product(a.data(), detail::code_of<S>(), variant, tuning), a.data(),
            detail::code_of<S>())) {}

  /// x may be y. A row without entries gives the semiring's zero. On OpenCL this returns once the
  /// work is queued; whatever reads y waits for it, as does `Grid::wait`.
  void multiply(const Vector<Value>& x, Vector<Value>& y,
                const ProductOptions<Value>& options = {}) {
    detail::Blend how{.complement = options.complement};
    if (options.alpha) how.alpha = detail::Scalar(*options.alpha);
    if (options.beta) how.beta = detail::Scalar(*options.beta);
    if constexpr (std::equality_comparable<Value>) {
      if (options.beta == S::zero()) how.beta.reset();
    }
    engine_->multiply(x.data(), y.data(), options.transposed, how,
                      options.mask != nullptr ? &options.mask->data() : nullptr);
  }

  /// The variant and the tuning that it runs with, among the rest.
  const Plan& plan() const { return engine_->plan(); }

  // For the autotuner; not promised.
  explicit Product(std::unique_ptr<detail::ProductEngine> engine) : engine_(std::move(engine)) {}

 private:
  std::unique_ptr<detail::ProductEngine> engine_;
};

template <class T>
Product(const Matrix<T>&) -> Product<PlusTimes<T>>;
template <class T>
Product(const Matrix<T>&, ProductVariant, const Tuning& = {}) -> Product<PlusTimes<T>>;

struct SparseProductOptions {
  bool transposed = false;
  /// y gets entries only where the mask is true, or with `complement` where it is false.
  const Vector<bool>* mask = nullptr;
  bool complement = false;
  /// By default the plan's; or else each rank takes the cheaper way, from the entries that x
  /// touches there.
  std::optional<Direction> direction{};
};

/// A matrix that is prepared for products with sparse vectors, for which it is kept by rows and by
/// columns. On OpenCL it takes atomics, as a transposed Product does.
template <Semiring S>
class SparseProduct {
 public:
  using Value = typename S::Value;

  explicit SparseProduct(const Matrix<Value>& a)
      : engine_(detail::prepare_sparse_product(a.data(), detail::code_of<S>())) {}

  /// y gets an entry for each row that meets an entry of x, and may be x. Returns the way that this
  /// rank went.
  Direction multiply(const SparseVector<Value>& x, SparseVector<Value>& y,
                     const SparseProductOptions& options = {}) {
    return engine_->multiply(x.data(), y.data(), options.transposed,
                             options.mask != nullptr ? &options.mask->data() : nullptr,
                             options.complement, options.direction);
  }

  /// How many of the matrix's entries meet an entry of x.
  Index terms(const SparseVector<Value>& x, bool transposed = false) {
    return engine_->terms(x.data(), transposed);
  }

 private:
  std::unique_ptr<detail::SparseProductEngine> engine_;
};

template <class T>
SparseProduct(const Matrix<T>&) -> SparseProduct<PlusTimes<T>>;

/// A·x in ordinary arithmetic, prepared for this once.
template <class T>
Vector<T> multiply(const Matrix<T>& a, const Vector<T>& x) {
  Vector<T> y(a.row_distribution());
  Product(a).multiply(x, y);
  return y;
}

/// Works out a plain product from the raw entries, with no code of the kernels. Returns what is
/// wrong with y beyond rounding, if anything. x and y are both dense or both sparse.
template <Semiring S>
std::optional<std::string> check_product(const Entries& a, const AnyVector<typename S::Value>& x,
                                         const AnyVector<typename S::Value>& y,
                                         bool transposed = false) {
  return detail::check_product<typename S::Value>(a, x.data(), y.data(), transposed,
                                                  detail::plain_semiring<S>());
}

}  // namespace skerry
