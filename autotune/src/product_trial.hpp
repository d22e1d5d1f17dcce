#pragma once

#include "skerry/candidates.hpp"
#include "skerry/detail/product_engines.hpp"

namespace skerry::autotune {

/// Times products of the same matrix with the same vector, under one plan after another.
class ProductTrial {
 public:
  explicit ProductTrial(bool transposed) : transposed_(transposed) {}

  /// Collective. The median of so many products. Throws an Error if the answer is not the first
  /// plan's.
  Measurement of(const detail::MatrixData& matrix, detail::ProductEngine& product, int runs);

 private:
  // Sums over y with a weight for each index, which no layout can change.
  struct Fingerprint {
    double sum;
    double size;
    double unbounded;  // The weights of the entries that are not finite.
  };

  static Fingerprint fingerprint_of(const detail::VectorData& y);

  bool transposed_;
  std::optional<Fingerprint> first_;
};

}  // namespace skerry::autotune
