#pragma once

#include "skerry/detail/product_kernels.hpp"
#include "skerry/detail/triangular.hpp"

namespace skerry::detail {

struct SolveSetup {
  const SemiringCode& code;  ///< Ordinary arithmetic.
  SolveVariant variant;
  Tuning tuning;
};

/// A right-hand side, and its solution, which may be the same array.
struct SolveOperands {
  const Bytes* b;
  Bytes* x;
};

/// Solves one rank's TriangularRows, which it may have put in another order.
class SolveKernels {
 public:
  virtual ~SolveKernels() = default;

  /// Needed after the values and the pivots have been set, and before they are. It may throw.
  virtual void load() = 0;
  virtual void unload() = 0;

  virtual void solve(std::size_t batch, std::span<const SolveOperands> operands) = 0;
};

}  // namespace skerry::detail
