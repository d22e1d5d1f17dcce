#include "plan_options.hpp"

#include <fmt/format.h>

#include "options.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

Tuning tuning_from(const Arguments& arguments) {
  Tuning tuning;
  if (const auto block = arguments.choice("block")) {
    const std::size_t cross = block->find('x');
    const auto side = [&](std::string_view digits, int least) {
      return static_cast<int>(
          parse_integer("each side of --block RxC", digits, least, BlockShape::most));
    };
    tuning.block = {side(block->substr(0, cross), 1),
                    side(cross == std::string::npos ? "" : block->substr(cross + 1), 3)};
  }
  if (arguments.choice("near-diagonals"))
    tuning.near_diagonals =
        static_cast<int>(arguments.integer("near-diagonals", 0, Tuning::most_near_diagonals));
  if (arguments.choice("group-size"))
    tuning.group_size = static_cast<int>(arguments.integer("group-size", 32, 1024));
  if (const auto share = arguments.choice("cpu-share"))
    tuning.sharing.cpu_share = parse_real("--cpu-share", *share);
  if (arguments.choice("turn-length"))
    tuning.sharing.turn_length = static_cast<int>(arguments.integer("turn-length", 1, 1 << 30));
  if (const auto growth = arguments.choice("growth")) {
    if (growth != "in-place" && growth != "copy")
      throw Error(Fault::bad_input,
                  fmt::format("there is no growth '{}'; choose in-place or copy", *growth));
    tuning.growth = growth == "copy" ? Growth::by_copy : Growth::in_place;
  }
  if (const auto name = arguments.choice("schedule")) tuning.schedule = parse_schedule(*name);
  if (const auto name = arguments.choice("partitioner"))
    tuning.partitioner = parse_partitioner(*name);
  if (const auto size = arguments.choice("part-capacity"))
    tuning.part_capacity = parse_bytes("--part-capacity", *size);
  return tuning;
}

// A setting implies the variant or the device that has it.
void follow_tuning(autotune::PlanOptions& requested) {
  const auto require = [](bool holds, const char* otherwise) {
    if (!holds) throw Error(Fault::bad_input, otherwise);
  };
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

void follow_schedule(autotune::PlanOptions& requested, const char* scheduled_variant) {
  std::optional<Schedule>& schedule = requested.tuning.schedule;
  if (requested.tuning.partitioner || requested.tuning.part_capacity) {
    schedule = schedule.value_or(Schedule::cache_fit_queue);
    if (schedule == Schedule::none)
      throw Error(Fault::bad_input, "--partitioner and --part-capacity are for a schedule");
  }
  if (schedule.value_or(Schedule::none) == Schedule::none) return;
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

std::vector<Option> choice_options(const std::string& variants) {
  return {
      {"grid", "RxC", "the processor grid, with R x C ranks, or auto"},
      {"device", "NAME", "cpu, gpu, opencl, opencl:N, hybrid or auto"},
      {"variant", "NAME", variants + " or auto"},
      {"order", "NAME", "natural, degree, rcm, partition or auto"},
      {"runs", "N",
       "choose for so many runs; by default for those of --repeat, and in plan for very many"},
      {"cpu-share", "F", "a hybrid's CPU takes this part of the rows' work, from 0 to 1, or auto"},
      {"turn-length", "N", "a hybrid's processors take turns of N iterations, or auto"},
      {"device-memory", "SIZE",
       "budget per rank on the OpenCL device; on an APU it can also raise it"},
      file_to_read("profile", "FILE",
                   "what `skerry tune --output` wrote; the cached profile by default"),
  };
}

std::vector<Option> plan_options(const std::string& variants) {
  return choice_options(variants) +
         std::vector<Option>{
             {"schedule", "NAME", "none or auto"},
             {"precision", "NAME", "double, single or integer, where there is arithmetic"},
             {"check", "", "verify the result by an independent method"},
         };
}

std::vector<Option> with_schedules(std::vector<Option> options) {
  const auto schedule = std::ranges::find(options, "schedule", &Option::name);
  schedule->help = "cache-fit, cache-fit-queue, split-join, split-join-queue, none or auto";
  options.insert(schedule + 1,
                 {{"partitioner", "NAME", "what cuts a schedule's parts: linear, metis or auto"},
                  {"part-capacity", "SIZE", "how much of the vectors a part may touch, or auto"}});
  return options;
}

std::vector<Option> product_options() {
  return {
      {"transpose", "", "multiply by the transpose"},
      {"products", "N", "the same as --runs"},
      {"block", "RxC", "the register blocks of bitmask and symmetric, from 1x3 to 4x4, or auto"},
      {"near-diagonals", "N", "the block diagonals that symmetric runs in rounds, or auto"},
      {"group-size", "N", "the size of OpenCL's work-groups, or auto"},
  };
}

std::optional<Precision> precision_from(const Arguments& arguments) {
  const auto name = arguments.choice("precision");
  if (!name) return std::nullopt;
  if (name == "double") return Precision::f64;
  if (name == "single") return Precision::f32;
  if (name == "integer") return Precision::i64;
  throw Error(Fault::bad_input,
              fmt::format("there is no precision '{}'; choose double, single or integer", *name));
}

std::optional<double> expected_runs(const Arguments& arguments) {
  if (arguments.has("runs") && arguments.has("products"))
    throw Error(Fault::bad_input, "--products is the same as --runs, so give only one");
  const auto count = arguments.has("runs") ? arguments.text("runs") : arguments.text("products");
  return count ? std::optional(parse_count("the number of runs", *count, 0x1p62)) : std::nullopt;
}

autotune::PlanOptions plan_options_from(const Job& job, const char* scheduled_variant) {
  const Arguments& arguments = job.arguments();
  autotune::PlanOptions requested{.may_probe = true};
  if (arguments.choice("threads")) requested.threads = job.context().threads();
  if (const auto grid = arguments.choice("grid")) requested.grid = parse_grid(*grid);
  if (const auto device = arguments.choice("device")) requested.device = parse_device(*device);
  if (const auto order = arguments.choice("order")) requested.order = parse_order(*order);
  requested.variant = arguments.choice("variant");
  if (const auto size = arguments.choice("device-memory")) {
    requested.limits.memory = parse_bytes("--device-memory", *size);
  }

  precision_from(arguments);
  requested.tuning = tuning_from(arguments);
  follow_tuning(requested);
  follow_schedule(requested, scheduled_variant);
  requested.workload.transposed = arguments.has("transpose");
  requested.workload.runs = expected_runs(arguments).value_or(
      parse_count("the number of runs", arguments.text("repeat").value_or("1"), 0x1p62));
  if (const auto path = arguments.text("profile")) {
    requested.profile = autotune::read_profile(job.context(), *path);
  }
  return requested;
}

void require_order_for_triangles(const autotune::PlanOptions& requested) {
  if (requested.order.value_or(Order::degree) != Order::degree)
    throw Error(Fault::bad_input, "triangles are counted in degree order alone");
}

}  // namespace skerry::app
