#include "algebra/direct_product.hpp"

#include "algebra/overflow.hpp"

namespace skerry::detail {

void DirectProduct::multiply(const Bytes* x, Bytes& y, bool transposed) {
  const SideInput factors =
      x != nullptr ? side(transposed ? Along::rows : Along::columns).expand(*x) : SideInput();
  SideExchange& out = side(transposed ? Along::columns : Along::rows);
  const LocalMatrix& block = *matrix_->local;
  if (transposed) {
    with_kernels(matrix_->grid(), &code_, [&](MatrixKernels& kernels) {
      kernels.multiply_transposed(code_, block, factors, out.sums_for(y));
    });
  } else {
    with_kernels(
        matrix_->grid(), &code_,
        [&](MatrixKernels& kernels) {
          kernels.multiply(code_, block, factors, width_, out.sums_for(y));
        },
        x != nullptr ? width_ : 0);
  }
  out.fold(y);
}

SideExchange& DirectProduct::side(Along along) {
  std::optional<SideExchange>& known = along == Along::rows ? rows_ : columns_;
  return known ? *known : known.emplace(*matrix_, along, code_, width_);
}

VectorData reduce_entries(const SharedMatrix& matrix, const SemiringCode& code, Along along,
                          const MaskOptions& options) {
  const SharedMatrix a = operand_of(matrix, options);
  const bool transposed = along == Along::columns;
  VectorData sums = VectorData::blank(side_of(*a, along), a->type);
  if (code.can_overflow() && code.is_plus_times) {
    const Scalar one = with_integer(code.type, []<class T>(T) { return Scalar(T{1}); });
    const VectorData ones = VectorData::dense(transposed ? a->rows : a->columns, a->type, one);
    ProductGuard(a, code).require_exact(ones, sums, transposed, {}, nullptr);
  }
  DirectProduct(a, code).multiply(nullptr, sums.output().values, transposed);
  return sums;
}

}  // namespace skerry::detail
