#include "skerry/plan_words.hpp"

#include <fmt/format.h>

#include "skerry/detail/require.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::autotune {
namespace {

std::optional<int> whole_choice(Spelling choice, const std::string& option, int least, int most) {
  const auto digits = choice(option);
  if (!digits) return std::nullopt;
  return static_cast<int>(parse_integer("--" + option, *digits, least, most));
}

Tuning tuning_from(Spelling choice) {
  Tuning tuning;
  if (const auto block = choice("block")) {
    const std::size_t cross = block->find('x');
    const auto side = [&](std::string_view digits, int least) {
      return static_cast<int>(
          parse_integer("each side of --block RxC", digits, least, BlockShape::most));
    };
    tuning.block = {side(block->substr(0, cross), 1),
                    side(cross == std::string::npos ? "" : block->substr(cross + 1), 3)};
  }
  tuning.near_diagonals = whole_choice(choice, "near-diagonals", 0, Tuning::most_near_diagonals);
  tuning.group_size = whole_choice(choice, "group-size", 32, 1024);
  if (const auto share = choice("cpu-share"))
    tuning.sharing.cpu_share = parse_real("--cpu-share", *share);
  tuning.sharing.turn_length = whole_choice(choice, "turn-length", 1, 1 << 30);
  if (const auto growth = choice("growth")) {
    if (growth != "in-place" && growth != "copy")
      throw Error(Fault::bad_input,
                  fmt::format("there is no growth '{}'; choose in-place or copy", *growth));
    tuning.growth = growth == "copy" ? Growth::by_copy : Growth::in_place;
  }
  if (const auto name = choice("schedule")) tuning.schedule = parse_schedule(*name);
  if (const auto name = choice("partitioner")) tuning.partitioner = parse_partitioner(*name);
  if (const auto size = choice("part-capacity"))
    tuning.part_capacity = parse_bytes("--part-capacity", *size);
  return tuning;
}

// A setting implies the variant or the device that has it.
void follow_tuning(PlanOptions& requested) {
  using detail::require;
  if (requested.tuning.near_diagonals) {
    requested.variant = requested.variant.value_or("symmetric");
    require(requested.variant == "symmetric", "--near-diagonals is for the variant symmetric");
  }
  if (requested.tuning.block) {
    requested.variant = requested.variant.value_or("bitmask");
    require(requested.variant == "bitmask" || requested.variant == "symmetric",
            "--block is for the variants bitmask and symmetric");
  }
  if (requested.tuning.growth) {
    requested.variant = requested.variant.value_or("progressive");
    require(requested.variant == "progressive", "--growth is for the variant progressive");
  }
  if (requested.tuning.sharing.cpu_share || requested.tuning.sharing.turn_length) {
    requested.device = requested.device.value_or(DeviceChoice{DeviceKind::hybrid});
    require(requested.device->kind == DeviceKind::hybrid,
            "--cpu-share and --turn-length are for --device hybrid");
  }
  if (requested.tuning.group_size) {
    requested.device = requested.device.value_or(DeviceChoice{DeviceKind::opencl});
    require(
        requested.device->kind != DeviceKind::cpu && requested.device->kind != DeviceKind::hybrid,
        "--group-size is for OpenCL alone");
  }
}

void follow_schedule(PlanOptions& requested, std::optional<Kernel> kernel) {
  std::optional<Schedule>& schedule = requested.tuning.schedule;
  if (requested.tuning.partitioner || requested.tuning.part_capacity) {
    schedule = schedule.value_or(Schedule::cache_fit_queue);
    if (schedule == Schedule::none)
      throw Error(Fault::bad_input, "--partitioner and --part-capacity are for a schedule");
  }
  if (schedule.value_or(Schedule::none) == Schedule::none) return;
  const char* scheduled_variant = kernel == Kernel::spmv       ? "csr"
                                  : kernel == Kernel::pagerank ? "power"
                                  : kernel == Kernel::sssp     ? "bellman-ford"
                                                               : nullptr;
  if (scheduled_variant == nullptr) {
    throw Error(Fault::bad_input,
                fmt::format("this command has no schedule '{}'; only spmv, pagerank and sssp have",
                            to_string(*schedule)));
  }
  requested.variant = requested.variant.value_or(scheduled_variant);
  if (requested.variant == scheduled_variant) return;
  throw Error(Fault::bad_input, fmt::format("a schedule is for the variant {}, not {}",
                                            scheduled_variant, *requested.variant));
}

}  // namespace

PlanOptions parse_plan_options(Spelling choice, std::optional<Kernel> kernel) {
  PlanOptions requested{.variant = choice("variant"), .may_probe = true};
  if (const auto grid = choice("grid")) requested.grid = parse_grid(*grid);
  if (const auto device = choice("device")) requested.device = parse_device(*device);
  if (const auto order = choice("order")) requested.order = parse_order(*order);
  if (const auto size = choice("device-memory"))
    requested.limits.memory = parse_bytes("--device-memory", *size);
  requested.tuning = tuning_from(choice);
  follow_tuning(requested);
  follow_schedule(requested, kernel);
  return requested;
}

}  // namespace skerry::autotune
