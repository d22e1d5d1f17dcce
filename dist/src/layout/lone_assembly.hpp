#pragma once

#include "layout/device_tuples.hpp"
#include "skerry/detail/matrix_data.hpp"

namespace skerry::detail {

/// The block of a matrix on a single rank, which has nothing to send. It is made on the device if
/// that has the tuples and room for them.
Block<std::byte> assemble_alone(const Entries& entries, const MatrixData& matrix,
                                DeviceTuples& on_device);

}  // namespace skerry::detail
