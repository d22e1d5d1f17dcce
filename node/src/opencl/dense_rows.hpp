#pragma once

#include "opencl/resident_matrix.hpp"
#include "skerry/detail/matrix_kernels.hpp"

// The products of MatrixKernels.
namespace skerry::detail::opencl {

void multiply_rows(OpenClDevice& device, const SemiringCode& code, const ResidentMatrix& a,
                   SideInput x, std::size_t width, SideOutput y);
void multiply_columns(OpenClDevice& device, const SemiringCode& code, const ResidentMatrix& a,
                      SideInput x, SideOutput y);
/// Of y's values, counted from 0.
void clear_values(OpenClDevice& device, const SemiringCode& code, Bytes& y, std::size_t first);

}  // namespace skerry::detail::opencl
