// The module skerry._core, and those of its calls that take no graph or matrix.

#include <omp.h>

#include "settings.hpp"
#include "skerry/chain.hpp"
#include "skerry/devices.hpp"
#include "skerry/graph500.hpp"
#include "skerry/io.hpp"
#include "skerry/text.hpp"

namespace skerry::python {
namespace {

// Of this process alone, or of the communicator that has this handle in Fortran.
Context context_of(std::optional<int> handle) {
  if (!handle) return Context(Communicator::alone(), reporting_options(true));
  int is_running = 0;
  MPI_Initialized(&is_running);
  if (is_running == 0)
    throw Error(Fault::resources,
                "mpi4py uses another MPI than the one that Skerry was built with");
  const Communicator ranks(MPI_Comm_f2c(*handle));
  return Context(ranks, reporting_options(ranks.size() == 1));
}

void write_phases(const Context& context, const nb::bytes& path) {
  const std::string output = text_of(path);
  const Turn turn;
  write_trace(context, output);
}

std::vector<Report> list_devices() {
  std::vector<DeviceInfo> devices = opencl_devices();
  devices.insert(devices.begin(), cpu_info());
  std::vector<Report> reports;
  reports.reserve(devices.size());
  for (const DeviceInfo& device : devices) {
    const std::size_t before = reports.size();
    reports.push_back({{"device", before == 0 ? "cpu" : "opencl:" + std::to_string(before - 1)},
                       {"name", device.name},
                       {"platform", device.platform},
                       {"gpu", device.gpu},
                       {"compute_units", Index{device.compute_units}},
                       {"memory", static_cast<Index>(device.memory)},
                       {"unified_memory", device.unified_memory},
                       {"fp64", device.fp64}});
  }
  return reports;
}

Report run_graph500(const Context& context, const Settings& settings, int scale, int edgefactor,
                    std::int64_t seed, bool bfs, bool sssp) {
  const graph500::Problem problem{scale, edgefactor, seed, bfs, sssp};
  autotune::PlanOptions requested = settings.requested(context);
  requested.workload = {.runs = 64, .value_bytes = sizeof(float)};
  const graph500::Result result =
      graph500::run(context, problem,
                    autotune::plan(context, autotune::features_of(problem),
                                   bfs ? Kernel::bfs : Kernel::sssp, requested));
  if (!result.failure.empty()) require_sound(result.failure);
  Report report = report_of(result.plan);
  report["construction_seconds"] = result.construction_seconds;
  if (bfs) report["bfs_teps"] = result.bfs.harmonic_mean_teps();
  if (sssp) report["sssp_teps"] = result.sssp.harmonic_mean_teps();
  report["text"] = graph500::report(result);
  return report;
}

std::pair<std::uint64_t, std::string> order_chain(const Context& context, const Settings& settings,
                                                  const std::vector<Index>& dimensions) {
  require(dimensions.size() >= 2, "a chain needs at least two dimensions");
  const Plan plan =
      autotune::plan(context, {.vertices = static_cast<double>(dimensions.size() - 1)},
                     Kernel::chain, settings.requested(context));
  const ChainOrder order = chain_order(context, dimensions, plan);
  if (settings.check) require_sound(check_chain(context, dimensions, order));
  return {order.cost, to_string(order)};
}

std::string tune_machine(const Context& context, double seconds) {
  const autotune::Profile profile = autotune::tune(context, seconds);
  cache_profile(context, profile);
  return to_json(profile);
}

}  // namespace
}  // namespace skerry::python

NB_MODULE(_core, module) {
  using namespace skerry::python;

  nb::set_leak_warnings(false);  // A daemon thread or a cache may hold objects to the end.
  translate_errors();
  end_calls_at_exit();
  module.attr("version") = SKERRY_VERSION;
  nb::class_<skerry::Context>(module, "Context")
      .def("limit_memory", &skerry::Context::limit_memory, Released())
      .def("restart_trace", &skerry::Context::restart_trace, Released())
      .def("write_trace", write_phases);
  nb::class_<Settings>(module, "Settings")
      .def(nb::init<std::optional<int>, std::optional<std::string>, std::optional<double>, bool,
                    std::map<std::string, std::string>>());
  module.def("context", context_of, Released());
  module.def("parse_bytes",
             [](const std::string& size) { return skerry::parse_bytes("the memory", size); });
  module.def("devices", list_devices, Released());
  module.def("graph500", run_graph500, Released());
  module.def("chain", order_chain, Released());
  module.def("tune", tune_machine, Released());
  module.def("end_threads", [] { omp_pause_resource_all(omp_pause_hard); });
  bind_networks(module);
  bind_numbering(module);
  bind_graphs(module);
  bind_matrices(module);
  bind_networkx(module);
}
