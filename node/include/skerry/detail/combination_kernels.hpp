#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "skerry/detail/product_kernels.hpp"

// The vector steps of an iterative method. Their inner products go to a table on the device, and
// their factors come from it, so the host need not wait in between.
namespace skerry::detail {

/// constant · table[over] / table[under], or 0 where that would divide by zero.
struct Coefficient {
  Scalar constant;
  std::uint32_t over;
  std::uint32_t under;
};

/// y = weights ∘ Σ coefficient · x, and then table[first_sum + k] = conj(against[k]) · y.
struct Combination {
  struct Term {
    Coefficient coefficient;
    const Bytes* x;  ///< The first term's may be y.
  };

  Bytes* y;
  std::vector<Term> terms{};  ///< Without any, y stays as it is.
  const Bytes* weights = nullptr;
  std::vector<const Bytes*> against{};
  std::uint32_t first_sum = 0;
};

/// For floats, doubles or Complex.
class CombinationKernels {
 public:
  virtual ~CombinationKernels() = default;

  /// One after the other, on vectors of one length. None may use a sum that another of them makes.
  virtual void combine(std::span<const Combination> combinations, Bytes& table) = 0;
};

}  // namespace skerry::detail
