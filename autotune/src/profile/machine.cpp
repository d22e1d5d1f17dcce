#include "profile/machine.hpp"

#include <hwloc.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

namespace skerry::autotune {
namespace {

Topology read_topology(int usable_processors) {
  Topology topology{.cores = usable_processors, .processors = usable_processors};
  hwloc_topology_t tree = nullptr;
  if (hwloc_topology_init(&tree) != 0) return topology;
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> cleanup(tree,
                                                                            hwloc_topology_destroy);
  if (hwloc_topology_load(tree) != 0) return topology;

  const auto count = [&](hwloc_obj_type_t type) {
    return std::max(1, hwloc_get_nbobjs_by_type(tree, type));
  };
  topology.packages = count(HWLOC_OBJ_PACKAGE);
  topology.numa_nodes = count(HWLOC_OBJ_NUMANODE);
  topology.cores = std::min(count(HWLOC_OBJ_CORE), usable_processors);
  for (const auto level : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
    if (const hwloc_obj* cache = hwloc_get_obj_by_type(tree, level, 0)) {
      topology.caches.push_back(cache->attr->cache.size);
    }
  }
  return topology;
}

}  // namespace

Topology rough_topology(int usable_processors) {
  Topology topology{.cores = usable_processors, .processors = usable_processors};
#ifdef _SC_LEVEL1_DCACHE_SIZE
  for (const int level : {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE}) {
    if (const long bytes = sysconf(level); bytes > 0)
      topology.caches.push_back(static_cast<std::size_t>(bytes));
  }
#endif
  return topology;
}

Machine describe_machine(const Context& context, bool with_drivers) {
  Machine machine{.nodes = context.world().sum(context.node().rank() == 0 ? 1 : 0),
                  .ranks = context.world().size()};
  context.world().together([&] {
    if (context.world().rank() != 0) return;
    const DeviceInfo cpu = cpu_info();
    machine.processor = cpu.name;
    machine.topology = read_topology(cpu.compute_units);
    if (!with_drivers) return;
    for (const DeviceInfo& device : opencl_devices()) {
      machine.drivers.push_back(device.name + ", " + device.driver);
    }
  });
  return machine;
}

std::vector<DeviceInfo> common_devices(const Context& context) {
  const Communicator& world = context.world();
  std::vector<DeviceInfo> devices = world.together(opencl_devices);
  devices.resize(world.min(devices.size()));
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (world.min(int{devices[i].gpu}) != world.max(int{devices[i].gpu})) devices.resize(i);
  }
  return devices;
}

std::optional<int> gpus_beyond(const Context& context, int seen) {
  const Communicator& world = context.world();
  const int ranks = context.node().size();
  const int most_ranks = world.max(ranks);
  const int gpus = context.gpus_on_node();
  // A node with fewer ranks than the others needs fewer.
  const int fewest = world.min(gpus < ranks ? gpus : std::max(gpus, most_ranks));
  return fewest > seen ? std::optional(fewest) : std::nullopt;
}

}  // namespace skerry::autotune
