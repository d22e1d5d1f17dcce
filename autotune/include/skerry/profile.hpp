#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skerry/context.hpp"
#include "skerry/devices.hpp"

// What microbenchmarks have found out about a machine. Times are in seconds and sizes in bytes.
//
// A program makes, stores and passes on a Profile as a whole. Its members and their types follow
// the cost model, and are not promised.
namespace skerry::autotune {

/// A function known at a few points, which ascend in x.
struct Curve {
  struct Point {
    double x;
    double y;
  };
  std::vector<Point> points;

  /// Straight between the points, and level beyond them.
  double operator()(double x) const;
};

/// One node, as hwloc sees it.
struct Topology {
  int packages = 1;
  int numa_nodes = 1;
  int cores = 1;
  int processors = 1;                 ///< The hardware threads that a job may use.
  std::vector<std::size_t> caches{};  ///< The size of one data cache on each level, from the first.

  friend bool operator==(const Topology&, const Topology&) = default;
};

/// What a profile is valid for. Its hardware is that of rank 0's node.
struct Machine {
  std::string processor{};
  Topology topology{};
  std::vector<std::string> drivers{};  ///< Each OpenCL device's name and driver version.
  int nodes = 1;
  int ranks = 1;

  friend bool operator==(const Machine&, const Machine&) = default;
};

/// The speed of a CPU or an OpenCL device. A device counts as one thread.
struct Rates {
  Curve latency;    ///< α_L: a random read that waits for the one before, by working set.
  Curve reference;  ///< The same where reads overlap, on one thread.
  Curve bandwidth;  ///< 1 / β_L: bytes streamed in a second, by the threads running on the node.
  Curve launch;     ///< Starting a thread team, by its size; or queueing a kernel.
  double atomic;    ///< Updating a random word that other threads update too.
  /// How many times longer a thread takes over cached reads, by the threads running on the node.
  Curve slowdown{{{1, 1}}};
};

struct DeviceProfile {
  DeviceInfo info;
  Rates rates;
  Curve hand_over;  ///< Lending a buffer to the host after a kernel and taking it back, by size.
};

enum class Side { row, column };

/// The rows or the columns of one grid shape, all communicating at once. The curves are by the
/// bytes for one partner.
struct LinkProfile {
  Side side;
  int ranks;         ///< In one row or column.
  bool spans_nodes;  ///< Whether those lie on more than one node.
  double reduce;     ///< Summing a number.
  double announce;   ///< Telling each partner a number of its own.
  double census;     ///< Telling all partners the same number.
  Curve all_to_all;  ///< α_N + β_a2a · bytes, for all partners together.
  Curve allgather;   ///< α_N + β_ag · bytes, likewise.
  Curve shift;       ///< Sending to one partner while receiving from another.
};

/// One run of each on a small graph that stays in the cache, by one thread.
struct OperatorTimes {
  double search;
  double relaxation;
  double reduction;
  double product;
};

struct Profile {
  Machine machine;
  std::size_t node_memory;  ///< What was free.
  Rates cpu;
  std::vector<DeviceProfile> devices{};  ///< Numbered as in `opencl_devices()`.
  std::vector<LinkProfile> links{};      ///< Typical figures stand in for those that are missing.
  /// How many times longer a short step takes the slowest node than one that runs alone, when all
  /// wait for each other between steps.
  double straggling = 1;
  bool measured = false;  ///< If not, all are typical figures.
  /// A node's GPUs, if each rank sees only some of them.
  std::optional<int> node_gpus{};
  /// Without these, the CPU is taken to be as good at each as at reading its first cache.
  std::optional<OperatorTimes> operators{};

  /// How many of the devices are GPUs. Those come first.
  int gpus() const {
    return static_cast<int>(std::ranges::count_if(
        devices, [](const DeviceProfile& device) { return device.info.gpu; }));
  }
  int gpus_on_node() const { return gpus() == 0 ? 0 : node_gpus.value_or(gpus()); }
};

/// Collective. Measures the machine that the context runs on, in about `seconds` at most.
Profile tune(const Context& context, double seconds = 20);

/// Collective. Typical figures for a machine like this one. Nothing is measured.
Profile typical_profile(const Context& context);

/// The text of a profile's file, which every later release reads.
std::string to_json(const Profile& profile);
/// Reads that text. Throws an Error that says what is wrong with it.
Profile profile_from_json(std::string_view text);

// These are collective. Rank 0 alone touches the file.

/// The profile in a file. Throws an Error if that cannot be read or holds none.
Profile read_profile(const Context& context, const std::string& path);
/// Writes the whole file, or else throws an Error and leaves whatever was there before.
void write_profile(const Context& context, const Profile& profile, const std::string& path);

/// The profile cached for this hardware, driver and rank layout, if any. A bad one costs a warning.
std::optional<Profile> cached_profile(const Context& context);
/// Stores it where `plan` finds it. Returns the file's name, or else warns and returns nothing.
std::optional<std::string> cache_profile(const Context& context, const Profile& profile);

}  // namespace skerry::autotune
