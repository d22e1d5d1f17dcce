#include "skerry/graph500.hpp"

#include <fmt/format.h>

#include <limits>

#include "job.hpp"
#include "options.hpp"
#include "plan_options.hpp"
#include "skerry/error.hpp"
#include "skerry/grid.hpp"

namespace skerry::app {
namespace {

graph500::Problem problem_from(const Arguments& arguments) {
  const std::string kernels = arguments.choice("kernels").value_or("bfs");
  if (kernels != "bfs" && kernels != "sssp" && kernels != "bfs,sssp" && kernels != "sssp,bfs") {
    throw Error(Fault::bad_input,
                fmt::format("--kernels {} cannot be run; choose bfs, sssp or bfs,sssp", kernels));
  }
  if (kernels != "bfs" && precision_from(arguments).value_or(Precision::f32) != Precision::f32)
    throw Error(Fault::bad_input, "Graph500's shortest paths have single precision");
  arguments.integer("repeat", 1, 1, 1);
  arguments.integer("runs", 64, 64, 64);
  return {.scale = static_cast<int>(arguments.integer("scale", 1, 48)),
          .edgefactor = static_cast<int>(arguments.integer("edgefactor", 1, 1 << 14, 16)),
          .seed = arguments.integer("seed", 0, std::numeric_limits<std::int64_t>::max(), 1),
          .bfs = kernels != "sssp",
          .sssp = kernels != "bfs"};
}

Json json_of_series(const graph500::Series& series, bool validated) {
  const graph500::Series largest = series.in_largest_component();
  Json searches = Json::array();
  for (const graph500::Search& search : series.searches) {
    searches.push_back({{"root", search.root},
                        {"seconds", search.seconds},
                        {"edges", search.edges},
                        {"reached", search.reached}});
    if (search.edges_examined > 0) searches.back()["edges_examined"] = search.edges_examined;
  }
  return {{"harmonic_mean_teps", series.harmonic_mean_teps()},
          {"validated", validated},
          {"largest_component",
           {{"searches", largest.searches.size()},
            {"harmonic_mean_teps", largest.harmonic_mean_teps()}}},
          {"searches", searches}};
}

void run_graph500(Job& job) {
  const graph500::Problem problem = problem_from(job.arguments());
  autotune::PlanOptions requested = plan_options_from(job);
  requested.workload = {.runs = 64, .value_bytes = sizeof(float)};
  const Kernel kernel = problem.bfs ? Kernel::bfs : Kernel::sssp;
  Plan plan = job.timed("prepare", [&] {
    return autotune::plan(job.context(), autotune::features_of(problem), kernel, requested);
  });
  requested.device = plan.device;
  job.timed("start", [&] { job.expect(kernel, requested).wait_until_open(); });
  plan.tuning.sharing.learns = false;           // As the benchmark's own grid has it.
  const Grid open_device(job.context(), plan);  // So that the report can say how it was used.
  const graph500::Result result = graph500::run(job.context(), problem, plan);

  job.add_seconds("read", result.generation_seconds);
  job.add_seconds("build", result.construction_seconds);
  job.result() = {{"scale", problem.scale},
                  {"edgefactor", problem.edgefactor},
                  {"seed", problem.seed},
                  {"vertices", result.vertices},
                  {"version", result.setting.version},
                  {"nodes", result.setting.nodes},
                  {"binding", result.setting.binding},
                  {"mpi_library", result.setting.mpi_library}};
  for (const graph500::Series* series : {&result.bfs, &result.sssp}) {
    for (const graph500::Search& search : series->searches) {
      job.add_seconds("run", search.seconds);
      job.add_seconds("check", search.validation_seconds);
    }
  }
  if (problem.bfs)
    job.result()["bfs"] =
        json_of_series(result.bfs, result.failure.empty() || !result.sssp.searches.empty());
  if (problem.sssp) job.result()["sssp"] = json_of_series(result.sssp, result.failure.empty());
  const std::string how = job.report_plan(result.plan, result.device_name);
  if (!result.failure.empty()) return job.fail_check("validation failed: " + result.failure);

  std::string text = graph500::report(result);
  text += fmt::format("\nAll {} searches are valid: {}.",
                      result.bfs.searches.size() + result.sssp.searches.size(), how);
  const graph500::Series& first = problem.bfs ? result.bfs : result.sssp;
  const graph500::Series largest = first.in_largest_component();
  if (const std::size_t strays = first.searches.size() - largest.searches.size(); strays > 0) {
    text += fmt::format(
        "\n{} of the roots lay outside the largest component, which sinks the harmonic mean. "
        "Within it the mean is {:g} edges per second.",
        strays, largest.harmonic_mean_teps());
  }
  job.say(text);
  if (const auto path = job.arguments().text("output")) {
    const bool mine = job.context().world().rank() == 0;
    job.timed("write", [&] { write_text(job.context(), mine ? text + '\n' : "", *path); });
  }
}

}  // namespace

Command graph500_command() {
  const std::vector<Option> own{
      {"scale", "S", "the graph has 2^S vertices"},
      {"edgefactor", "E", "tuples per vertex; 16 by default"},
      {"seed", "N", "for the graph and the roots; 1 by default"},
      {"kernels", "LIST", "bfs, sssp or bfs,sssp; --variant is for sssp only if that runs alone"},
      {"repeat", "N", "only 1: the specification fixes the 64 searches"},
      file_to_write("output", OutputKind::report, "write the text report there too"),
  };
  return {"graph500",
          {},
          "Run and validate the Graph500 benchmark",
          own + plan_options(std::string(bfs_variants) + ", delta-stepping, bellman-ford"),
          run_graph500};
}

}  // namespace skerry::app
