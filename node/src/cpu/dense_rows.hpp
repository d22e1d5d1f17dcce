#pragma once

#include "cpu/cpu_device.hpp"
#include "skerry/detail/matrix_kernels.hpp"

// The products of MatrixKernels.
namespace skerry::detail::cpu {

void multiply_rows(const SemiringCode& code, const Block<std::byte>& a, SideInput x,
                   std::size_t width, SideOutput y, Resources resources);
void multiply_columns(const SemiringCode& code, const Block<std::byte>& a, SideInput x,
                      SideOutput y, int threads);

}  // namespace skerry::detail::cpu
