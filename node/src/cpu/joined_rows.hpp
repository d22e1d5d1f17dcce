#pragma once

#include "skerry/detail/matrix_kernels.hpp"

namespace skerry::detail::cpu {

Block<std::byte> joined(const Block<std::byte>& a, const Block<std::byte>& b, Type type,
                        const JoinSetup& setup, int threads);

}  // namespace skerry::detail::cpu
