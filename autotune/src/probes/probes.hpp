#pragma once

#include <functional>
#include <vector>

#include "skerry/profile.hpp"

// The microbenchmarks. Each is collective, and takes about the `seconds` that it is given.
namespace skerry::autotune {

/// The slowest rank's time for one call of `work`: the median of a few batches after a warm-up.
double time_calls(const Communicator& ranks, double seconds, const std::function<void()>& work);

/// Over the ranks of one node, each of which has `threads` and may take `bytes`, a power of two.
/// The first of them gets the whole result.
Rates probe_cpu(const Communicator& node, int threads, std::size_t bytes, double seconds);

/// On one rank, by itself.
OperatorTimes probe_operators(double seconds);

/// `Profile::straggling`, on one thread of each node. Its step takes about a tenth of a
/// millisecond.
inline constexpr std::size_t straggling_reads = 1 << 16;
inline constexpr std::size_t straggling_set = 256 << 10;
double probe_straggling(const Context& context, double seconds);

/// On one rank, which is all of `self`.
DeviceProfile probe_device(const Communicator& self, int number, double seconds);

/// The rows and the columns of every grid that the context's ranks can form, or of as many as there
/// is time for.
std::vector<LinkProfile> probe_links(const Context& context, double seconds);

/// Replaces the figures of the CPU and the network, in under a second.
void probe_briefly(const Context& context, Profile& profile);

/// A moment's other work on a machine holds up whole teams of threads, and a brief probe cannot
/// tell. So this takes from it only what a single thread has done, and gains beyond that.
Rates with_typical_teams(Rates probed, const Rates& typical);

}  // namespace skerry::autotune
