#pragma once

#include <numeric>

#include "algebra/halo.hpp"
#include "operators/local_graph.hpp"

namespace skerry::detail {

/// The way between the owners and the ghosts of one side, for a value of each.
class DenseLink {
 public:
  DenseLink(const Grid& grid, const GhostSide& side, const SemiringCode& code)
      : code_(code),
        kernels_(kernels_for(grid, code)),
        halo_(grid, side.owners, side.axis, side.touched, code),
        exchange_(grid.world().together([&] {
          Array<LocalIndex> numbers(grid.device(), side.touched.size());
          const HostView<LocalIndex> view = numbers.write({0, numbers.size()});
          std::iota(view.begin(), view.end(), side.first);
          return numbers;
        })) {}

  void expand(Bytes& values) {
    halo_.start_expand(values);
    halo_.finish_expand();
    kernels_.scatter(code_, halo_.block(), exchange_, {0, exchange_.size()}, false, values);
  }

  void fold(Bytes& values) {
    kernels_.gather(code_, values, exchange_, {0, exchange_.size()}, halo_.block());
    halo_.start_fold();
    halo_.finish_fold(values);
  }

 private:
  const SemiringCode& code_;
  VectorKernels& kernels_;
  Halo halo_;
  Array<LocalIndex> exchange_;
};

}  // namespace skerry::detail
