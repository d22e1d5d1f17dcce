#pragma once

#include <string_view>

namespace skerry::detail::opencl {

/// The text of a file in `kernels/`, which the build embeds.
std::string_view kernel_source(std::string_view file);

}  // namespace skerry::detail::opencl
