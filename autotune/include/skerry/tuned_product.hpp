#pragma once

#include <memory>

#include "skerry/autotune.hpp"
#include "skerry/product.hpp"

namespace skerry::autotune {

/// For `tuned_product`; not promised.
std::unique_ptr<detail::ProductEngine> try_products(
    const std::shared_ptr<detail::MatrixData>& matrix, const detail::SemiringCode& code,
    const Features& features, const PlanOptions& requested);

/// Collective. Prepares products by the plan that `a` was built with. If so many are expected that
/// trials repay their time, it also times the other variants that the model rates well, and other
/// work-group sizes, and keeps the fastest. A trial whose answer differs is an Error.
/// The features and options are those that the plan was made from, with `workload.runs` products.
template <Semiring S>
Product<S> tuned_product(const Matrix<typename S::Value>& a, const Features& features,
                         const PlanOptions& requested) {
  return Product<S>(try_products(a.data(), detail::code_of<S>(), features, requested));
}

}  // namespace skerry::autotune
