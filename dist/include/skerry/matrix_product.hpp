#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/chain.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/product_engines.hpp"
#include "skerry/mask.hpp"
#include "skerry/variants.hpp"

// Products of matrices, over any semiring. Everything here is collective, except for
// `chain_order` and the plain accessors.
namespace skerry {

struct MatrixProductOptions {
  /// The product has entries only where the mask does, or with `complement` where it does not.
  Mask mask{};
  bool complement = false;
  /// By default the plan's, or else `progressive` on the CPU and `two_pass` on OpenCL.
  std::optional<SpgemmVariant> variant{};
  /// Of `progressive`; by default the plan's.
  std::optional<Growth> growth{};
};

struct ProductSize {
  double terms = 0;  ///< Pairs of entries that are multiplied.
  double entries = 0;
};

namespace detail {

class MatrixProductEngine {
 public:
  virtual ~MatrixProductEngine() = default;
  virtual ProductSize estimate() const = 0;
  virtual SpgemmVariant variant() const = 0;
  virtual Index terms() const = 0;
  virtual bool fits() const = 0;
  virtual void run() = 0;
  virtual std::shared_ptr<MatrixData> result() = 0;
  virtual Index stream(const std::string& path) = 0;
};

std::unique_ptr<MatrixProductEngine> prepare_matrix_product(std::shared_ptr<const MatrixData> a,
                                                            std::shared_ptr<const MatrixData> b,
                                                            const SemiringCode& code,
                                                            const MatrixProductOptions& options);

template <class T>
std::optional<std::string> check_matrix_product(const MatrixData& a, const MatrixData& b,
                                                const MatrixData& c,
                                                const MatrixProductOptions& options,
                                                PlainSemiring<T> semiring);

}  // namespace detail

/// A·B, whose rows lie as A's and whose columns lie as B's. It has an entry wherever there is a
/// term, even if the terms cancel. The operands must be on one grid; B and the mask are copied if
/// they do not lie as A's columns and as the product. On OpenCL it takes atomics, as a transposed
/// Product does.
template <Semiring S>
class MatrixProduct {
 public:
  using Value = typename S::Value;

  /// Puts the operands on the device. It shares them, so they need not
  /// outlive it. Shapes or grids that do not fit are an Error.
  MatrixProduct(const Matrix<Value>& a, const Matrix<Value>& b,
                const MatrixProductOptions& options = {})
      : engine_(detail::prepare_matrix_product(a.data(), b.data(), detail::code_of<S>(), options)) {
  }

  /// From a sample of the rows.
  ProductSize estimate() const { return engine_->estimate(); }
  /// Whether the memory can hold a result of that size. If not, `run` and `result` throw an Error.
  bool fits() const { return engine_->fits(); }

  /// The first call multiplies. If A or B has got new values, a later call gives the same matrix
  /// new values too, without finding its structure again unless it is `layered`. An operand that is
  /// the result of a MatrixProduct or a Transposition that still exists is brought up to date
  /// first. Here and below, an integer that overflows is an Error.
  Matrix<Value> result() { return Matrix<Value>(engine_->result()); }

  /// Multiplies from scratch and waits for the device, where the result stays. While an earlier
  /// result is in use, this gives that one its values anew instead.
  void run() { engine_->run(); }

  /// Writes the product as `write_matrix` would, without ever holding it. Returns its entries.
  Index stream(const std::string& path) { return engine_->stream(path); }

  /// Of the last run or stream.
  Index terms() const { return engine_->terms(); }
  SpgemmVariant variant() const { return engine_->variant(); }

 private:
  std::unique_ptr<detail::MatrixProductEngine> engine_;
};

template <class T>
MatrixProduct(const Matrix<T>&, const Matrix<T>&, const MatrixProductOptions& = {})
    -> MatrixProduct<PlusTimes<T>>;

/// A·B in ordinary arithmetic.
template <class T>
Matrix<T> multiply(const Matrix<T>& a, const Matrix<T>& b,
                   const MatrixProductOptions& options = {}) {
  return MatrixProduct(a, b, options).result();
}

/// The order with the fewest terms, if the factors' entries lay at random.
template <class T>
ChainOrder chain_order(const std::vector<Matrix<T>>& factors) {
  std::vector<SparseShape> shapes;
  shapes.reserve(factors.size());
  for (const Matrix<T>& a : factors) shapes.push_back({a.rows(), a.columns(), a.entries()});
  return chain_order(shapes, factors.empty() ? 1 : factors.front().grid().threads());
}

/// The product of one or more factors, in that order of theirs. S's multiplication must be
/// associative. No factors, or shapes that do not fit, are an Error.
template <Semiring S>
Matrix<typename S::Value> multiply(const std::vector<Matrix<typename S::Value>>& factors) {
  std::map<std::size_t, Matrix<typename S::Value>> runs;  // By their first factor.
  for (const auto& factor : factors) runs.emplace(runs.size(), factor);
  for (const ChainOrder::Step& step : chain_order(factors).steps) {
    const auto right = runs.extract(step.split + 1);
    runs.at(step.first) = MatrixProduct<S>(runs.at(step.first), right.mapped()).result();
  }
  return runs.at(0);
}

/// Works out every term of A·B from sorted entries, with no code of the kernels. Returns what is
/// wrong with C beyond rounding, if anything.
template <Semiring S, class T = typename S::Value>
std::optional<std::string> check_product(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c,
                                         const MatrixProductOptions& options = {}) {
  return detail::check_matrix_product<T>(*a.data(), *b.data(), *c.data(), options,
                                         detail::plain_semiring<S>());
}

}  // namespace skerry
