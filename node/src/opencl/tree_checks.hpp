#pragma once

#include "opencl/scan.hpp"
#include "skerry/detail/tuple_kernels.hpp"

namespace skerry::detail::opencl {

/// The checks of TupleKernels, for trees of one size.
class TreeChecks {
 public:
  TreeChecks(OpenClDevice& device, const Resident& tuples, std::size_t count, std::size_t vertices);

  std::optional<Index> check(const TreeArrays& tree, bool is_undirected);
  std::optional<Index> check(const PathArrays& tree, bool is_undirected);

 private:
  std::size_t start();
  std::optional<Index> finish(const cl::Program& program, const Array<Index>& parents,
                              Index source);

  OpenClDevice& device_;
  const Resident& tuples_;
  cl_uint count_;
  cl_uint vertices_;
  Scan scan_{device_, 0};
  Resident nodes_ = device_.allocate(vertices_ * sizeof(cl_uint2));
  Resident witnessed_ = device_.allocate(words_for(vertices_) * sizeof(Word));
  Resident weights_;
  Array<cl_uint> tallies_{device_, 2};
};

}  // namespace skerry::detail::opencl
