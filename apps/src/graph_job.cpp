#include "graph_job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "skerry/error.hpp"

namespace skerry::app {
namespace {

Json json_of(const IdTable& ids, const std::string& label) {
  return ids.has_names() ? Json(label) : Json::parse(label);
}

}  // namespace

std::vector<Option> analytics_options(const std::vector<Option>& own, const std::string& result,
                                      const std::string& variants) {
  const std::vector<Option> shared{
      file_to_write("output", OutputKind::vertex_table, "write each vertex's " + result),
      repeat_option()};
  return own + shared + input_options() + plan_options(variants);
}

void require_only_variant(const Job& job, const char* command, const char* only) {
  if (job.arguments().choice("variant").value_or(only) == only) return;
  throw Error(Fault::bad_input,
              fmt::format("{} has no such variant; the only one is {}", command, only));
}

autotune::PlanOptions operators_wanted(Job& job, std::vector<OperatorUse> operators,
                                       bool needs_cpu) {
  top_count(job.arguments());
  autotune::PlanOptions requested = plan_options_from(job);
  const auto is_wide = [](const OperatorUse& use) {
    return use.value_bytes + use.weight_bytes > 4;
  };
  if (std::ranges::any_of(operators, is_wide) && wants_single(job.arguments()))
    throw Error(Fault::bad_input, "this command has no precision single");
  requested.variant.reset();
  requested.workload.operators = std::move(operators);
  if (needs_cpu && !requested.device) requested.device.emplace();
  job.expect(Kernel::operators, requested);
  return requested;
}

void prefer_whole_rows(const Job& job, autotune::PlanOptions& requested) {
  if (!requested.grid) requested.grid = {job.context().world().size(), 1};
}

Option seed_option(const std::string& purpose) {
  return {"seed", "N", purpose + "; 1 by default"};
}

std::int64_t seed_from(const Arguments& arguments) {
  return arguments.integer("seed", 0, std::numeric_limits<std::int64_t>::max(), 1);
}

bool wants_single(const Arguments& arguments) {
  if (precision_from(arguments) == Precision::i64)
    throw Error(Fault::bad_input, "this command has no precision integer; choose double or single");
  return precision_from(arguments) == Precision::f32;
}

Graph build_graph(Job& job, Entries& edges, Kernel kernel, const autotune::PlanOptions& requested) {
  Graph graph =
      job.timed("build", [&] { return Graph(edges, autotune::plan(edges, kernel, requested)); });
  if (!job.arguments().has("check")) {
    edges.tuples = {};
    edges.values = {};
  }
  return graph;
}

void write_columns(Job& job, const Graph& graph, const Partition& partition,
                   const std::vector<VertexColumn>& columns) {
  if (const auto path = job.arguments().text("output"))
    job.timed("write", [&] { write_vertex_table(graph.ids(), partition, columns, *path); });
}

void write_graph(Job& job, const Entries& edges, WriteOptions options) {
  const auto path = job.arguments().text("output");
  if (!path) return;
  job.timed("write", [&] { write_entries(edges, *path, options); });
  if (const auto loss = loss_in_writing(edges, *path)) job.context().warn(*loss);
}

std::size_t top_count(const Arguments& arguments) {
  return static_cast<std::size_t>(arguments.integer("top", 0, 100'000, 0));
}

template <class T>
void report_top(Job& job, const Graph& graph, const VertexValues<T>& values, const char* vertex,
                const char* value) {
  const std::size_t count = top_count(job.arguments());
  if (count == 0) return;
  const std::vector<VertexValue<T>> best = top(job.context(), values, count);
  std::vector<Index> indices(best.size());
  std::ranges::transform(best, indices.begin(), &VertexValue<T>::vertex);
  const std::vector<std::string> ids = graph.ids().labels_of(indices);
  Json& list = job.result()["top"] = Json::array();
  job.say(fmt::format("\n{}\t{}", vertex, value));
  for (std::size_t i = 0; i < best.size(); ++i) {
    list.push_back({{vertex, json_of(graph.ids(), ids[i])}, {value, best[i].value}});
    job.say(fmt::format("{}\t{}", ids[i], best[i].value));
  }
}

template void report_top(Job&, const Graph&, const VertexValues<double>&, const char*, const char*);
template void report_top(Job&, const Graph&, const VertexValues<Index>&, const char*, const char*);

void report_run(Job& job, const Graph& graph, const std::string& finding,
                const std::string& variant) {
  Plan plan = graph.plan();
  if (!variant.empty()) plan.variant = variant;
  job.result()["vertices"] = graph.vertices();
  job.say(finding + job.if_checked());
  job.say(fmt::format("ran in {:.3g} ms, after {:.3g} s to read and {:.3g} s to build",
                      1e3 * job.seconds("run"), job.seconds("read"),
                      job.seconds("build") + job.seconds("prepare")));
  job.say(job.report_plan(plan, graph.device_info().name));
}

Option source_option() {
  return {"source", "V", "the vertex to start from, by its id in the input"};
}

Option target_option() {
  return {"target", "W", "print the route to this vertex"};
}

std::optional<Index> target_from(const Job& job, const IdTable& ids) {
  const auto id = job.arguments().text("target");
  return id ? std::optional(ids.find(*id)) : std::nullopt;
}

void report_route(Job& job, const IdTable& ids, const std::vector<Index>& route) {
  const std::vector<std::string> labels = ids.labels_of(route);
  Json& list = job.result()["route"] = Json::array();
  for (const std::string& label : labels) list.push_back(json_of(ids, label));
  job.say(route.empty() ? "no route leads to " + job.arguments().required("target")
                        : fmt::format("route: {}", fmt::join(labels, " ")));
}

}  // namespace skerry::app
