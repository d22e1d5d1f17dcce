#pragma once

#include <array>
#include <optional>
#include <variant>

#include "layout/sorted_rows.hpp"
#include "skerry/detail/matrix_data.hpp"
#include "skerry/detail/vector_data.hpp"

// Refuses an operation on integers, before it starts, if its result would overflow. All of it is
// collective, and for a code that `can_overflow`.
namespace skerry::detail {

/// The `size_bound` over all ranks.
double size_bound(const SemiringCode& code, const MatrixData& matrix);
/// No row of the matrix, or of its transpose, has more entries.
double most_terms(const MatrixData& matrix, bool transposed);

void require_exact_sum(const SemiringCode& code, const VectorData& a, const VectorData* b);
/// For `blend`, or of a sparse x for a `scatter` that adds.
void require_exact_update(const SemiringCode& code, const Blend& how, const VectorData& x,
                          const VectorData& y);

/// For the products of one matrix with vectors.
class ProductGuard {
 public:
  ProductGuard(std::shared_ptr<const MatrixData> matrix, const SemiringCode& code)
      : matrix_(std::move(matrix)), code_(code) {}

  void require_exact(const VectorData& x, const VectorData& y, bool transposed, const Blend& how,
                     const VectorData* mask);

 private:
  /// What is known of the matrix, or of its transpose.
  struct Side {
    std::uint64_t version;
    double largest;
    double terms;
    /// Once a bound has failed.
    std::optional<
        std::variant<std::vector<Triple<std::int32_t>>, std::vector<Triple<std::int64_t>>>>
        rows{};
  };

  std::shared_ptr<const MatrixData> matrix_;
  const SemiringCode& code_;
  std::array<std::optional<Side>, 2> sides_;
};

}  // namespace skerry::detail
