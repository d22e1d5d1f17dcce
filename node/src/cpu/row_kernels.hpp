#pragma once

#include <vector>

#include "skerry/detail/operators/row_calls.hpp"

namespace skerry::detail::cpu {

/// The kernels of row_calls.hpp. Each thread has arrays by vertex, of which it touches only what
/// its rows reach.
class RowKernels {
 public:
  explicit RowKernels(int threads) : threads_(threads), lanes_(static_cast<std::size_t>(threads)) {}

  void run(const KeyCall& call, KeyLoop loop);
  void run(const TriangleCall& call) const;

 private:
  struct Lane {
    Buffer<std::byte> sums;
    Buffer<LocalIndex> seen;
  };

  int threads_;
  std::vector<Lane> lanes_;
};

}  // namespace skerry::detail::cpu
