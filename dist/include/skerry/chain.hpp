#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skerry/context.hpp"
#include "skerry/index.hpp"
#include "skerry/plan.hpp"

// The best order for a chain of matrix products.
namespace skerry {

struct ChainOrder {
  /// The product of the factors [first, split] times that of (split, last], counted from 0.
  struct Step {
    std::size_t first;
    std::size_t split;
    std::size_t last;
  };

  std::uint64_t cost = 0;     ///< Multiplications.
  std::vector<Step> steps{};  ///< Each after those that it needs.
};

/// Such as `(A1 (A2 A3))`.
std::string to_string(const ChainOrder& order);

/// Collective. For dense factors, of which number k is dimensions[k] × dimensions[k + 1]. Rank 0
/// works it out, on the plan's device and threads. Fewer than two dimensions, a negative one, or
/// a least cost of 2^63 or more is an Error.
ChainOrder chain_order(const Context& context, std::span<const Index> dimensions,
                       const Plan& plan = {});

/// Collective. Adds up the order's steps, and finds the least cost by the plain loop. Returns what
/// is wrong, if anything.
std::optional<std::string> check_chain(const Context& context, std::span<const Index> dimensions,
                                       const ChainOrder& order);

struct SparseShape {
  Index rows;
  Index columns;
  Index entries = 0;
};

/// For sparse factors whose entries lie at random. It does not communicate, nor do the two below.
/// No factors, or shapes that cannot be multiplied, are an Error.
ChainOrder chain_order(std::span<const SparseShape> factors, int threads = 1);

// For the command; not promised.

/// Throws an Error that names both, unless they can be multiplied.
void require_product_shapes(SparseShape left, SparseShape right);
/// The same unless they are equal.
void require_mask_shape(SparseShape mask, SparseShape product);

}  // namespace skerry
