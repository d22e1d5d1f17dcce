#include "profile/typical.hpp"

#include <algorithm>

#include "profile/machine.hpp"
#include "skerry/candidates.hpp"

namespace skerry::autotune {
namespace {

constexpr double ns = 1e-9;
constexpr double us = 1e-6;
constexpr double mib = 1 << 20;
constexpr double gb = 1e9;

Curve straight_line(double latency, double bandwidth) {
  return {{{8, latency}, {4 * mib, latency + 4 * mib / bandwidth}}};
}

}  // namespace

Rates typical_cpu(const Topology& topology) {
  // A last cache is shared with other cores' data.
  const double cache =
      topology.caches.empty()
          ? 8 * mib
          : std::clamp(static_cast<double>(topology.caches.back()) / 4, 2 * mib, 64 * mib);
  const auto by_size = [&](double first, double second, double last, double memory) {
    return Curve{{{mib / 32, first * ns},
                  {mib / 2, second * ns},
                  {cache, last * ns},
                  {8 * cache, memory * ns}}};
  };
  const double sockets = topology.packages;
  return {.latency = by_size(2.5, 10, 35, 150),
          .reference = by_size(1.7, 2.8, 5, 17),
          .bandwidth = {{{1, 15 * gb}, {8 * sockets, 100 * gb * sockets}}},
          .launch = {{{1, 0}, {2, 1.5 * us}, {64, 6 * us}}},
          .atomic = 15 * ns,
          .slowdown = {{{1, 1}, {16, 1.5}}}};
}

// By compute unit, after a discrete card that has 132 of them. An APU has the host's memory.
DeviceProfile typical_device(const DeviceInfo& info) {
  const double units = info.compute_units;
  if (!info.gpu) {
    Rates rates = typical_cpu({});
    for (Curve::Point& point : rates.reference.points) point.y *= 2 / units;
    rates.bandwidth = {{{1, rates.bandwidth(units)}}};
    rates.launch = {{{1, 10 * us}}};
    return {info, rates, {{{8, 80 * us}}}};
  }
  const double bandwidth = std::min(23 * gb * units, info.unified_memory ? 80 * gb : 4000 * gb);
  return {info,
          {.latency =
               {{{mib / 64, 40 * ns}, {mib, 140 * ns}, {16 * mib, 150 * ns}, {64 * mib, 300 * ns}}},
           .reference = {{{mib / 16, 0.17 * ns / units},
                          {mib, 0.9 * ns / units},
                          {16 * mib, 1.0 * ns / units},
                          {256 * mib, 80 / bandwidth}}},
           .bandwidth = {{{1, bandwidth}}},
           .launch = {{{1, 5 * us}}},
           .atomic = 2.3 * ns / units},
          straight_line(16 * us, info.unified_memory ? 1000 * gb : 10 * gb)};
}

DeviceProfile assumed_gpu(std::size_t memory) {
  return typical_device({.name = "a typical discrete GPU",
                         .gpu = true,
                         .compute_units = 132,
                         .memory = memory,
                         .largest_allocation = memory / 4,
                         .unified_memory = false});
}

LinkProfile typical_link(bool spans_nodes) {
  const double latency = spans_nodes ? 2 * us : 0.7 * us;
  const Curve transfer = straight_line(latency, spans_nodes ? 11 * gb : 5 * gb);
  return {Side::row, 2, spans_nodes, latency, latency, latency, transfer, transfer, transfer};
}

Profile typical_profile(const Context& context, bool with_devices) {
  const Machine machine = describe_machine(context, with_devices);
  Profile profile{machine, context.world().together(cpu_info).memory,
                  typical_cpu(machine.topology)};
  if (with_devices) {
    for (const DeviceInfo& info : common_devices(context)) {
      profile.devices.push_back(typical_device(info));
    }
    profile.node_gpus = gpus_beyond(context, profile.gpus());
  }
  return shared(context.world(), profile);
}

Profile typical_profile(const Context& context) {
  return typical_profile(context, true);
}

Profile rough_profile(int cores) {
  const Topology topology = rough_topology(cores);
  return {{.topology = topology}, 0, typical_cpu(topology)};
}

Profile shared(const Communicator& world, const Profile& profile) {
  if (world.size() == 1) return profile;
  return profile_from_json(world.broadcast(world.rank() == 0 ? to_json(profile) : "", 0));
}

}  // namespace skerry::autotune
