#pragma once

#include "model/kernel_model.hpp"

// What a job pays once.
namespace skerry::autotune {

/// For loading the drivers, making a context and ending it.
inline constexpr double seconds_to_open_a_gpu = 0.55;
/// For the kernels of an operation, from the driver's cache.
inline constexpr double compiling_seconds = 0.04;

/// From the tuples to each rank's block, with the opening of its device.
double seconds_to_build(const Features& features, const Plan& plan, const Hardware& hardware);

/// With the compiling.
double seconds_to_upload(double bytes, const Hardware& hardware);

}  // namespace skerry::autotune
