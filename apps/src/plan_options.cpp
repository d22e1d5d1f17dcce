#include "plan_options.hpp"

#include <fmt/core.h>

#include "options.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::app {

std::vector<Option> choice_options(const std::string& variants) {
  return {
      {"grid", "RxC", "the processor grid, with R x C ranks, or auto"},
      {"device", "NAME", "cpu, gpu, opencl, opencl:N or auto"},
      {"variant", "NAME", variants + " or auto"},
      {"order", "NAME", "natural, degree or auto"},
      {"device-memory", "SIZE", "budget per rank on the OpenCL device"},
      {"profile", "FILE", "what `skerry tune --output` wrote; the cached profile by default"},
  };
}

std::vector<Option> plan_options(const std::string& variants) {
  return choice_options(variants) +
         std::vector<Option>{
             {"schedule", "NAME", "none or auto"},
             {"precision", "NAME", "double or single, where there is arithmetic"},
             {"check", "", "verify the result by an independent method"},
         };
}

autotune::Wishes wishes_from(const Job& job) {
  const Arguments& arguments = job.arguments();
  autotune::Wishes wishes{.may_probe = true};
  if (arguments.choice("threads")) wishes.threads = job.context().threads();
  if (const auto grid = arguments.choice("grid")) wishes.grid = parse_grid(*grid);
  if (const auto device = arguments.choice("device")) wishes.device = parse_device(*device);
  if (const auto order = arguments.choice("order")) wishes.order = parse_order(*order);
  wishes.variant = arguments.choice("variant");
  if (const auto size = arguments.choice("device-memory")) {
    wishes.limits.memory = parse_bytes("--device-memory", *size);
  }

  const std::string schedule = arguments.choice("schedule").value_or("none");
  if (schedule != "none") {
    throw Error(Fault::bad_input, fmt::format("this command has no schedule '{}'", schedule));
  }
  const std::string precision = arguments.choice("precision").value_or("double");
  if (precision != "double" && precision != "single") {
    throw Error(Fault::bad_input,
                fmt::format("there is no precision '{}'; choose double or single", precision));
  }
  if (const auto path = arguments.text("profile")) {
    wishes.profile = autotune::read_profile(job.context(), *path);
  }
  return wishes;
}

}  // namespace skerry::app
