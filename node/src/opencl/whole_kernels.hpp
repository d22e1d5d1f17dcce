#pragma once

#include "opencl/resident_matrix.hpp"
#include "skerry/detail/matrix_kernels.hpp"

namespace skerry::detail::opencl {

/// Each function stands beside the kernels for panels that it shares its work with.
class OpenClWholeKernels final : public WholeKernels {
 public:
  explicit OpenClWholeKernels(OpenClDevice& device) : device_(device) {}

  void load(const LocalMatrix& a) override { ResidentMatrix::of(device_, a); }
  SharedBlock transpose(const LocalMatrix& a, TransposeVariant variant) override;
  std::pair<SharedBlock, std::size_t> multiply(const SpgemmSetup& setup,
                                               const BlockFactors& factors,
                                               RowsWanted wanted) override;
  void refill(const SpgemmSetup& setup, const BlockFactors& factors, LocalMatrix& c) override;

 private:
  OpenClDevice& device_;
};

}  // namespace skerry::detail::opencl
