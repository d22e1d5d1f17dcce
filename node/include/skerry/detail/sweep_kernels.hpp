#pragma once

#include <cmath>

#include "skerry/detail/adjacency.hpp"
#include "skerry/detail/product_kernels.hpp"

// What Bellman-Ford needs beside a min-plus product, when each of its rounds is one.
namespace skerry::detail {

/// MinPlus with each sum rounded up, so that no cycle can seem negative that is not.
template <std::floating_point T>
struct MinPlusRoundedUp : MinPlus<T> {
  static T multiply(T a, T b) {
    const T sum = a + b;
    return (a - (sum - (sum - a))) + (b - (sum - a)) > 0 ? std::nextafter(sum, highest<T>) : sum;
  }
  static constexpr std::string_view multiply_source =
      "(a - ((a + b) - ((a + b) - a))) + (b - ((a + b) - a)) > 0 "
      "? nextafter(a + b, (Value)INFINITY) : a + b";
};

/// The local vertex that a target's least offer came from, and when.
struct Witness {
  LocalIndex parent;
  LocalIndex round;
};

/// All that it refers to must outlive its kernels.
struct SweepSetup {
  const LocalVertices& vertices;
  const Adjacency& incoming;
  const SemiringCode& code;  ///< MinPlus, or MinPlusRoundedUp if it `rounds_up`.
  bool rounds_up;
  Bytes& distances;           ///< Of each local vertex.
  const Bytes& sums;          ///< The product, for each target.
  Bytes& offers;              ///< The least sum that the block has had for each target.
  Array<Witness>& witnesses;  ///< Of those.
};

class SweepKernels {
 public:
  virtual ~SweepKernels() = default;

  /// Lowers the offers to the sums. Only a row whose offer falls is searched for its witness.
  virtual void find_witnesses(LocalIndex round) = 0;
  /// Lowers the own distances to the sums, and says whether any fell.
  virtual bool accept_sums() = 0;
};

}  // namespace skerry::detail
