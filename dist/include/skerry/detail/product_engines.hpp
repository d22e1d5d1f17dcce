#pragma once

#include <memory>
#include <optional>
#include <string>

#include "skerry/detail/code_of.hpp"
#include "skerry/detail/matrix_data.hpp"
#include "skerry/detail/vector_data.hpp"

// The products of skerry/product.hpp, for any semiring.
namespace skerry::detail {

class ProductEngine {
 public:
  virtual ~ProductEngine() = default;
  virtual const Plan& plan() const = 0;
  virtual void multiply(const VectorData& x, VectorData& y, bool transposed, const Blend& how,
                        const VectorData* mask) = 0;
};

class SparseProductEngine {
 public:
  virtual ~SparseProductEngine() = default;
  virtual Direction multiply(const VectorData& x, VectorData& y, bool transposed,
                             const VectorData* mask, bool complement,
                             std::optional<Direction> direction) = 0;
  virtual Index terms(const VectorData& x, bool transposed) = 0;
};

std::unique_ptr<ProductEngine> prepare_product(std::shared_ptr<const MatrixData> matrix,
                                               const SemiringCode& code, ProductVariant variant,
                                               const Tuning& tuning);
/// The same product, but one that refuses integers that would overflow.
std::unique_ptr<ProductEngine> guarded(std::unique_ptr<ProductEngine> product,
                                       std::shared_ptr<const MatrixData> matrix,
                                       const SemiringCode& code);
std::unique_ptr<SparseProductEngine> prepare_sparse_product(
    std::shared_ptr<const MatrixData> matrix, const SemiringCode& code);

/// Throws an Error that names the first vector that does not lie as the product needs.
void require_operands(const MatrixData& matrix, bool transposed, const VectorData& x,
                      const VectorData& y, const VectorData* mask);

template <class T>
struct PlainSemiring {
  T zero;
  T (*add)(T, T);
  T (*multiply)(T, T);
  bool is_plus_times;
  bool is_min_plus;
};

template <Semiring S, class T = typename S::Value>
PlainSemiring<T> plain_semiring() {
  return {S::zero(), S::add, S::multiply, OfKind<S, PlusTimes>, OfKind<S, MinPlus>};
}

template <class T>
std::optional<std::string> check_product(const Entries& a, const VectorData& x, const VectorData& y,
                                         bool transposed, PlainSemiring<T> semiring);

}  // namespace skerry::detail
