#include <fmt/format.h>

#include <cmath>

#include "graph_job.hpp"
#include "skerry/all_pairs.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

// What becomes of the rows, whether they come all at once or wave by wave.
class Destination {
 public:
  Destination(Job& job, const Entries& edges, bool single) : job_(job), edges_(edges) {
    using enum DistanceFile::Content;
    const auto output = job.arguments().text("output");
    const auto routes = job.arguments().text("predecessors");
    if (output) files_.emplace_back(job.context(), *output, edges.rows, single ? floats : doubles);
    if (routes) {
      const double besides = output ? files_.front().bytes() : 0;
      files_.emplace_back(job.context(), *routes, edges.rows, predecessors, besides);
    }
  }

  /// Waves come in no order, so they need files to land in.
  bool takes_waves() const {
    const auto is_stream = [&](const char* option) {
      return job_.arguments().has(option) && job_.output(option).is_stream;
    };
    return !files_.empty() && !is_stream("output") && !is_stream("predecessors");
  }

  void take(const DistanceRows& rows) {
    if (job_.arguments().has("check"))
      job_.timed_check([&] { return check_distances(edges_, rows); });
    for (DistanceFile& file : files_) job_.timed("write", [&] { file.write(rows); });
    for (std::size_t row = 0; row < rows.sources.size(); ++row) {
      for (Index target = 0; target < rows.vertices; ++target) {
        const double distance = rows.distance(row, target);
        if (std::isinf(distance)) continue;
        ++pairs_;
        diameter_ = std::max(diameter_, distance);
      }
    }
  }

  /// Returns what was found.
  std::string finish() {
    for (DistanceFile& file : files_) job_.timed("write", [&] { file.commit(); });
    const Index pairs = job_.context().world().sum(pairs_) - edges_.rows;
    const double diameter = job_.context().world().max(diameter_);
    job_.result().update({{"diameter", diameter}, {"pairs", pairs}});
    return fmt::format("{} pairs of {} vertices have a path, the longest of length {}", pairs,
                       edges_.rows, diameter);
  }

 private:
  Job& job_;
  const Entries& edges_;
  std::vector<DistanceFile> files_;
  Index pairs_ = 0;
  double diameter_ = 0;
};

ApspSummary keep(Job& job, AllPairs& pairs, Destination& destination) {
  ApspSummary summary;
  job.timed_runs([&] { summary = pairs.run(); }, [&] { pairs.reset(); });
  job.timed("fetch", [&] { pairs.rows(); });
  destination.take(pairs.rows());
  return summary;
}

ApspSummary stream(Job& job, AllPairs& pairs, Destination& destination) {
  const ApspSummary summary = job.timed("run", [&] {
    return pairs.stream([&](const DistanceRows& rows) { destination.take(rows); });
  });
  job.add_seconds("run", -job.seconds("write") - job.seconds("check"));
  return summary;
}

void run_apsp(Job& job) {
  const Arguments& arguments = job.arguments();
  const ApspOptions options{.single_precision = wants_single(arguments),
                            .predecessors = arguments.has("predecessors")};
  autotune::PlanOptions requested = plan_options_from(job);
  requested.workload.value_bytes = options.single_precision ? sizeof(float) : sizeof(double);
  if (options.predecessors)
    requested.variant = requested.variant.value_or(to_string(ApspVariant::sssp));
  job.expect(Kernel::apsp, requested);

  Entries edges = read_graph(job, arguments.operand(0), Kernel::apsp);
  Destination destination(job, edges, options.single_precision);
  const bool may_stream = destination.takes_waves() && !arguments.has("repeat") &&
                          requested.variant.value_or("sssp") == "sssp";
  if (!may_stream) {
    const double bytes =
        std::pow(edges.rows, 2) * (requested.workload.value_bytes + (options.predecessors ? 4 : 0));
    job.context().require_memory(
        bytes / job.context().world().size(),
        fmt::format("a result of {}, unless the variant sssp streams it to a file,",
                    format_bytes(bytes)));
  }
  const Graph graph = build_graph(job, edges, Kernel::apsp, requested);
  AllPairs pairs = job.timed("prepare", [&] { return AllPairs(graph, options); });
  const bool streams = may_stream && pairs.variant() == ApspVariant::sssp && !pairs.fits();
  const ApspSummary summary = (streams ? stream : keep)(job, pairs, destination);

  const std::string finding = destination.finish();
  job.result().update({{"streamed", streams},
                       {"rounds", summary.rounds},
                       {"tile_products", summary.tile_products},
                       {"streamed_tiles", summary.streamed_tiles},
                       {"copy_seconds", summary.copy_seconds},
                       {"bytes_copied", summary.bytes_copied}});
  report_run(job, graph, finding);
}

}  // namespace

Command apsp_command() {
  const std::vector<Option> own{
      file_to_write("output", OutputKind::distances, "write the distances as a NumPy array"),
      file_to_write("predecessors", OutputKind::distances,
                    "write the vertex before the last of each route, as another"),
      repeat_option()};
  return {"apsp",
          {"GRAPH"},
          "Find the distances between all pairs of vertices",
          own + input_options() + plan_options("sssp, floyd-warshall, min-plus, recursive"),
          run_apsp};
}

}  // namespace skerry::app
