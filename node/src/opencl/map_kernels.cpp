#include <fmt/format.h>

#include "opencl/operators.hpp"

namespace skerry::detail::opencl {
namespace {

cl::Program build_map(OpenClDevice& device, const MapCall& call) {
  StepProgram program(device, call.values != nullptr ? call.values->type : StepType::none,
                      StepType::none);
  call.rows != nullptr ? program.add_row_step(call.step) : program.add_vertex_step(call.step);
  const std::vector<Partials*> totals = call.totals();
  std::string list;
  for (std::size_t k = 0; k < totals.size(); ++k) {
    const StepType type = type_of_total(*totals[k]);
    list += fmt::format("X({}, {}, {}, {}) ", k, name_of(type), name_of(totals[k]->how),
                        identity_text(totals[k]->how, type));
  }
  program.define("TOTALS(X)", list);
  program.define("ROWS", call.rows != nullptr ? "1" : "0");
  program.define("KEEPS", call.kept != nullptr ? "1" : "0");
  program.define("Result", call.stored != nullptr ? name_of(call.step.result) : "uint");
  program.define("RESULT", call.kept != nullptr     ? "keeps ="
                           : call.stored != nullptr ? "results[item] ="
                           : call.total != nullptr  ? fmt::format("total_{} =", totals.size() - 1)
                                                    : "");
  return program.build({"map.cl"});
}

}  // namespace

std::size_t MapKernels::most_groups(std::size_t totals) const {
  const std::size_t room = device_.info().largest_allocation / sizeof(RawValue);
  return std::min(device_.resident_groups(), room / std::max<std::size_t>(totals, 1));
}

Kernel& MapKernels::prepare(const MapCall& call) {
  if (call.rows != nullptr) resident(device_, *call.rows);
  const std::size_t parts = call.totals().size() * most_groups(call.totals().size());
  if (!parts_ || parts_->size() < parts) parts_.emplace(device_, parts);
  const std::string key = call.key();
  const auto known = kernels_.find(key);
  if (known != kernels_.end()) return known->second;
  return kernels_.emplace(key, device_.kernel(build_map(device_, call), "map")).first->second;
}

void MapKernels::run(const MapCall& call) {
  Kernel& kernel = prepare(call);
  const StepArguments captures = arguments_of(call.step);
  if (call.rows != nullptr) {
    for (const ResidentPanel& panel : resident(device_, *call.rows).panels())
      launch_over(device_, kernel, panel.height, panel.arguments(), captures);
    return;
  }
  const std::vector<Partials*> totals = call.totals();
  std::size_t groups = divide_up(call.items.count, kernel.group_size);
  // Each group ends with a reduction, and leaves a part that the host must read.
  if (!totals.empty())
    groups = std::min(divide_up<std::size_t>(groups, 4), most_groups(totals.size()));
  if (groups == 0) return read_totals(totals, 0);
  using Results = std::variant<const Array<std::byte>*, const Array<LocalIndex>*>;
  const Results results = call.kept != nullptr ? Results(&call.kept->items) : Results(call.stored);
  device_.launch(kernel, groups, call.list, to_uint(call.items.offset), to_uint(call.items.end()),
                 call.values != nullptr ? &call.values->values : nullptr, results, kept_.array(),
                 call.kept != nullptr ? kept_.start_of(0, *call.kept) : 0, parts_.value(),
                 captures);
  if (call.kept != nullptr) kept_.update({call.kept});
  read_totals(totals, groups);
}

void MapKernels::read_totals(const std::vector<Partials*>& totals, std::size_t groups) const {
  const auto parts = parts_.value().read({0, totals.size() * groups});
  for (std::size_t k = 0; k < totals.size(); ++k) {
    totals[k]->parts.assign(parts.data() + k * groups, parts.data() + (k + 1) * groups);
    if (totals[k]->type != StepType::f32) continue;
    for (RawValue& part : totals[k]->parts) part = to_raw<double>(from_raw<float>(part));
  }
}

}  // namespace skerry::detail::opencl
