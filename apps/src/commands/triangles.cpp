#include "skerry/triangles.hpp"

#include <fmt/core.h>

#include "options.hpp"
#include "plan_options.hpp"
#include "skerry/error.hpp"

namespace skerry::app {
namespace {

void run(Job& job) {
  const Arguments& arguments = job.arguments();
  const autotune::Wishes wishes = wishes_from(job);
  if (wishes.order.value_or(Order::degree) != Order::degree)
    throw Error(Fault::bad_input, "triangles are counted in degree order alone");
  autotune::require_feasible(job.context(), Kernel::triangles, wishes);
  Entries edges = read_pattern(job, arguments.operand(0));
  edges.symmetry = Symmetry::symmetric;
  const Graph graph = job.timed(
      "build", [&] { return Graph(edges, autotune::plan(edges, Kernel::triangles, wishes)); });
  edges.tuples = {};

  Index triangles = 0;
  job.timed_runs([&] { triangles = count_triangles(graph); });
  if (arguments.has("check")) job.timed_check([&] { return check_triangles(graph, triangles); });

  job.result().update({{"triangles", triangles}, {"vertices", graph.vertices()}});
  job.say(fmt::format("{} triangles among {} vertices{}", triangles, graph.vertices(),
                      arguments.has("check") ? ", checked" : ""));
  job.say(fmt::format("counted in {:.3g} ms, after {:.3g} s to read and {:.3g} s to build",
                      1e3 * job.seconds("run"), job.seconds("read"), job.seconds("build")));
  job.say(job.report_plan(graph.plan(), graph.device_info().name));
}

}  // namespace

Command triangles_command() {
  const std::vector<Option> own{
      {"repeat", "N", "time N counts after a warm-up, and report the median"}};
  return {"triangles",
          {"GRAPH"},
          "Count a graph's triangles",
          own + input_options() + plan_options("masked"),
          run};
}

}  // namespace skerry::app
