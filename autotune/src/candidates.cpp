// Lists the plans that a launch allows, and ranks them by a kernel's model.

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "model/partition_model.hpp"
#include "offer.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/error.hpp"

namespace skerry::autotune {
namespace {

struct DeviceOption {
  DeviceChoice choice;
  const DeviceProfile* profile;  // Null for the CPU.
  int count;                     // On a node.
};

std::vector<GridShape> grids_for(int ranks, const PlanOptions& requested) {
  std::vector<GridShape> grids;
  for (int columns = 1; columns <= ranks; ++columns) {
    const GridShape grid{ranks / columns, columns};
    if (ranks % columns == 0 && requested.grid.value_or(grid) == grid) grids.push_back(grid);
  }
  return grids;
}

// The most first, so that they win a tie: they also build the graph. A device needs none.
std::vector<int> threads_for(const Launch& launch, const DeviceOption& device,
                             const PlanOptions& requested) {
  std::vector<int> counts{requested.threads.value_or(launch.threads)};
  const bool uses_cpu = device.profile == nullptr || device.choice.kind == DeviceKind::hybrid;
  while (!requested.threads && uses_cpu && counts.back() > 1) {
    counts.push_back(counts.back() / 2);
  }
  return counts;
}

// Unasked, a device is used only if it is a GPU and each rank can have its own.
std::vector<DeviceOption> devices_for(const Profile& profile, const Launch& launch,
                                      std::optional<DeviceChoice> asked) {
  const std::vector<DeviceProfile>& devices = profile.devices;
  const int gpus = profile.gpus_on_node();
  const DeviceOption cpu{{}, nullptr, 1};
  if (!asked) {
    if (gpus < launch.ranks_per_node) return {cpu};
    return {cpu, {{DeviceKind::gpu}, devices.data(), gpus}};
  }
  const DeviceChoice choice = *asked;
  if (choice.kind == DeviceKind::cpu) return {cpu};
  const int number = choice.number.value_or(0);
  if (number >= (choice.kind == DeviceKind::gpu ? profile.gpus() : std::ssize(devices))) {
    throw Error(Fault::resources,
                fmt::format("the machine has no device {}; `skerry devices` lists what there is",
                            to_string(choice)));
  }
  return {{choice, devices.data() + number, choice.number ? 1 : std::max(gpus, 1)}};
}

bool fits_device(const Prediction& prediction, const DeviceOption& device, const Launch& launch,
                 const DeviceLimits& limits, double piece) {
  if (device.profile == nullptr) return true;
  const DeviceInfo& info = device.profile->info;
  const std::size_t share =
      info.memory / detail::to_size(detail::divide_up(launch.ranks_per_node, device.count));
  const std::size_t one_array =
      std::min(info.largest_allocation, limits.allocation.value_or(share));
  return prediction.device_memory <=
             static_cast<double>(limits.memory_of(share, info.unified_memory)) &&
         piece * sizeof(Index) <= static_cast<double>(one_array);
}

}  // namespace

Launch Launch::of(const Context& context) {
  const Communicator& world = context.world();
  return {.ranks = world.size(),
          .ranks_per_node = world.max(context.node().size()),
          .threads = context.threads(),
          .cores = world.max(context.device({})->info().compute_units),
          .memory = static_cast<double>(world.min(context.memory_budget()))};
}

std::vector<Launch> Launch::all_on(int nodes, int cores_per_node, double node_memory) {
  constexpr int most_ranks = 1 << 24;
  if (nodes < 1 || cores_per_node < 1 || nodes > most_ranks) {
    throw Error(Fault::bad_input, "a cluster needs from 1 to 2^24 nodes, each with a core or more");
  }
  std::vector<Launch> launches;
  for (int ranks = 1; ranks <= std::min(cores_per_node, most_ranks / nodes); ++ranks) {
    if (cores_per_node % ranks != 0) continue;
    launches.push_back(
        {nodes * ranks, ranks, cores_per_node / ranks, cores_per_node, node_memory / ranks});
  }
  return launches;
}

std::vector<Candidate> candidates(const Profile& profile, const std::vector<Launch>& launches,
                                  const Features& features, Kernel kernel,
                                  const PlanOptions& requested) {
  const std::unique_ptr<KernelModel> model = model_of(kernel, features, requested.workload);
  detail::require(requested.order != Order::partition || features.is_square(),
                  "the order partition needs a square matrix");
  std::unique_ptr<KernelModel> partitioned;  // Made at first need.
  const auto orders_on = [&](const Launch& launch) {
    if (requested.order) return std::vector{*requested.order};
    std::vector<Order> orders = model->orders();
    if (launch.ranks > 1 && may_gain_by_partition(kernel, features))
      orders.push_back(Order::partition);
    return orders;
  };
  const std::optional<DeviceChoice> asked = requested_device(kernel, requested);
  std::vector<Candidate> all;
  const auto add = [&](const Launch& launch, const DeviceOption& device, GridShape grid,
                       int threads, const std::vector<Order>& orders) {
    Plan plan{.grid = grid,
              .threads = threads,
              .device = device.choice,
              .limits = requested.limits,
              .tuning = requested.tuning};
    for (const Order order : orders) {
      if (order == Order::partition && !partitioned)
        partitioned = partitioned_model_of(kernel, features, requested.workload);
      const Offer offer(order == Order::partition ? *partitioned : *model, kernel, profile,
                        device.profile, device.count, launch, plan);
      offer.fill_in(plan.tuning);
      for (const std::string& variant : offer.variants(requested)) {
        const bool has_choice = !requested.variant || !asked;
        if (has_choice && device.profile != nullptr &&
            !model->variant_runs_on(variant, device.profile->info))
          continue;
        plan.order = order;
        plan.variant = variant;
        if (!requested.variant && model->repeats_another(plan)) continue;
        for (const std::optional<Schedule> schedule : offer.schedules(plan, requested)) {
          plan.tuning.schedule = schedule;
          const Prediction prediction = offer.predict(plan);
          const bool fits = model->is_addressable(plan) && prediction.memory <= launch.memory &&
                            fits_device(prediction, device, launch, requested.limits,
                                        features.vertices / launch.ranks);
          all.push_back({launch, plan, prediction, fits});
        }
      }
    }
  };
  for (const Launch& launch : launches) {
    const std::vector<Order> orders = orders_on(launch);
    for (const DeviceOption& device : devices_for(profile, launch, asked)) {
      if (!asked && device.profile != nullptr && !model->runs_on(device.profile->info)) continue;
      for (const GridShape grid : grids_for(launch.ranks, requested)) {
        for (const int threads : threads_for(launch, device, requested))
          add(launch, device, grid, threads, orders);
      }
    }
  }
  std::ranges::stable_sort(all, {}, [&](const Candidate& candidate) {
    const Prediction& predicted = candidate.prediction;
    return std::tuple(!candidate.fits, !model->is_addressable(candidate.plan),
                      candidate.fits ? predicted.whole(requested.workload.runs)
                                     : predicted.memory + predicted.device_memory);
  });
  return all;
}

}  // namespace skerry::autotune
