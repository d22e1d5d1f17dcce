#pragma once

#include "algebra/entrywise/sides.hpp"

namespace skerry::detail {

/// Products with dense operands, on the matrix's own block where it lies. They have no layout of
/// their own, so new values cost nothing. Everything is collective.
class DirectProduct {
 public:
  /// For operands with rows of `width` values. The matrix must have values.
  DirectProduct(SharedMatrix matrix, const SemiringCode& code, std::size_t width = 1)
      : matrix_(std::move(matrix)), code_(code), width_(width) {}

  /// Of pieces that do not overlap. Without x, the entries are added up as they are.
  void multiply(const Bytes* x, Bytes& y, bool transposed);

 private:
  SideExchange& side(Along along);

  SharedMatrix matrix_;
  const SemiringCode& code_;
  std::size_t width_;
  std::optional<SideExchange> rows_;
  std::optional<SideExchange> columns_;
};

}  // namespace skerry::detail
