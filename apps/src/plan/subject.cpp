#include "plan/subject.hpp"

#include <fmt/format.h>

#include <map>

#include "input.hpp"
#include "options.hpp"
#include "plan_options.hpp"
#include "skerry/bfs.hpp"
#include "skerry/candidates.hpp"
#include "skerry/chain.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

void refuse(const Arguments& arguments, std::initializer_list<const char*> options,
            std::string_view reason) {
  for (const char* option : options) {
    if (arguments.has(option))
      throw Error(Fault::bad_input, fmt::format("--{} {}", option, reason));
  }
}

std::string some_source(const Entries& edges) {
  const std::vector<std::string> sources = edges.ids.labels_of(draw_sources(edges, 1));
  return sources.empty() ? "V" : sources.front();
}

PlanSubject from_input(Job& job, const std::string& input) {
  refuse(job.arguments(), {"vertices", "edges", "scale"}, "stands in for an input; give just one");
  Entries entries = read_pattern(job, input);
  return {autotune::features_of(entries),
          {"bfs", input, "--source", some_source(entries)},
          std::move(entries)};
}

PlanSubject from_sizes(const Arguments& arguments) {
  if (!arguments.has("vertices") && !arguments.has("edges")) {
    throw Error(Fault::bad_input, "give an INPUT, or its size as --vertices and --edges");
  }
  refuse(arguments, {"measure", "scale"}, "does not go with --vertices and --edges");
  const auto count = [&](const char* option, double most) {
    return parse_count(std::string("--") + option, arguments.required(option), most);
  };
  return {autotune::features_of(count("vertices", 0x1p48), count("edges", 0x1p62)),
          {"bfs", "GRAPH", "--source", "V"}};
}

PlanSubject from_scale(Job& job) {
  const Arguments& arguments = job.arguments();
  refuse(arguments, {"vertices", "edges"}, "does not go with graph500, which takes --scale");
  const graph500::Problem problem{.scale = static_cast<int>(arguments.integer("scale", 1, 48))};
  PlanSubject subject{autotune::features_of(problem),
                      {"graph500", "--scale", std::to_string(problem.scale)}};
  if (arguments.has("measure")) subject.entries = read_pattern(job, problem.spec());
  return subject;
}

PlanSubject from_matrix(Job& job, Kernel kernel) {
  const Arguments& arguments = job.arguments();
  refuse(arguments, {"vertices", "edges", "scale"}, "is for a search");
  if (arguments.operand_count() < 2) throw Error(Fault::bad_input, "this kernel needs an INPUT");
  Entries entries = kernel == Kernel::triangles || autotune::is_analytics(kernel)
                        ? read_graph(job, arguments.operand(1), kernel)
                        : read_matrix(job, arguments.operand(1));
  std::vector<std::string> words{arguments.operand(0), arguments.operand(1)};
  if (kernel == Kernel::spgemm) {
    require_product_shapes({entries.rows, entries.columns}, {entries.rows, entries.columns});
    words.push_back(arguments.operand(1));
  }
  if (kernel == Kernel::sptrsv) words.insert(words.end(), {"--triangle", "lower"});
  if (kernel == Kernel::sssp) words.insert(words.end(), {"--source", some_source(entries)});
  return {autotune::features_of(entries, kernel), std::move(words), std::move(entries)};
}

PlanSubject without_options(Job& job) {
  const Arguments& arguments = job.arguments();
  const std::string& kernel = arguments.operand(0);
  const bool has_input = arguments.operand_count() > 1;
  for (const Option& option : has_input ? std::vector<Option>() : input_options()) {
    refuse(arguments, {option.name.c_str()}, "needs an INPUT");
  }
  if (!arguments.has("measure")) refuse(arguments, {"repeat"}, "needs --measure");
  for (const Option& option : kernel == "spmv" ? std::vector<Option>() : product_options()) {
    refuse(arguments, {option.name.c_str()}, "is for the kernel spmv");
  }
  if (const Kernel named = kernel_named(kernel); named != Kernel::bfs)
    return from_matrix(job, named);
  if (kernel == "bfs")
    return has_input ? from_input(job, arguments.operand(1)) : from_sizes(arguments);
  if (has_input) throw Error(Fault::bad_input, "graph500 takes --scale, and no INPUT");
  return from_scale(job);
}

// The options that the planned command must be given too.
std::vector<std::string> with_options(std::vector<std::string> words, const Arguments& arguments) {
  const std::vector<Option> others{{"memory", "SIZE", ""},
                                   {"device-memory", "SIZE", ""},
                                   {"cpu-share", "F", ""},
                                   {"turn-length", "N", ""}};
  for (const Option& option : input_options() + product_options() + others) {
    if (!arguments.has(option.name)) continue;
    words.push_back("--" + option.name);
    if (!option.value.empty()) words.push_back(arguments.required(option.name));
  }
  return words;
}

}  // namespace

Kernel kernel_named(const std::string& name) {
  using enum Kernel;
  static const std::map<std::string, Kernel> kernels{
      {"apsp", apsp},          {"bfs", bfs},           {"graph500", bfs},
      {"sssp", sssp},          {"pagerank", pagerank}, {"components", components},
      {"color", color},        {"mis", mis},           {"triangles", triangles},
      {"spmv", spmv},          {"spgemm", spgemm},     {"sptrsv", sptrsv},
      {"transpose", transpose}};
  if (kernels.contains(name)) return kernels.at(name);
  std::string names;
  for (const auto& known : kernels) names += (names.empty() ? "" : ", ") + known.first;
  throw Error(Fault::bad_input,
              fmt::format("there is no kernel '{}'; choose one of {}", name, names));
}

PlanSubject subject_of(Job& job) {
  PlanSubject subject = without_options(job);
  subject.command = with_options(std::move(subject.command), job.arguments());
  return subject;
}

}  // namespace skerry::app
