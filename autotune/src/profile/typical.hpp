#pragma once

#include "skerry/profile.hpp"

// The figures that stand in for what has not been measured.
namespace skerry::autotune {

Rates typical_cpu(const Topology& topology);
DeviceProfile typical_device(const DeviceInfo& info);
/// Two ranks that share memory, or that have a 100 Gb/s network between them.
LinkProfile typical_link(bool spans_nodes);

/// Collective. With no OpenCL devices unless `with_devices`.
Profile typical_profile(const Context& context, bool with_devices);

/// For a first estimate, from what is known at once. It does not communicate.
Profile rough_profile(int cores);

/// Collective. Gives all ranks the profile of rank 0.
Profile shared(const Communicator& world, const Profile& profile);

}  // namespace skerry::autotune
