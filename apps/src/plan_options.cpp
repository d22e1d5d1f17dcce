#include "plan_options.hpp"

#include <fmt/format.h>

#include "options.hpp"
#include "skerry/error.hpp"
#include "skerry/plan_words.hpp"
#include "skerry/text.hpp"

namespace skerry::app {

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

autotune::PlanOptions plan_options_from(const Job& job, std::optional<Kernel> scheduled) {
  const Arguments& arguments = job.arguments();
  autotune::PlanOptions requested = autotune::parse_plan_options(
      [&](const std::string& option) { return arguments.choice(option); }, scheduled);
  if (arguments.choice("threads")) requested.threads = job.context().threads();
  precision_from(arguments);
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
