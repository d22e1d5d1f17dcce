#include "options.hpp"

#include "skerry/text.hpp"

namespace skerry::app {

std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Option> job_options() {
  return {
      {"threads", "N", "threads per rank; by default the rank's share of its processors"},
      {"memory", "SIZE", "budget per rank, such as 8G; by default its share of what is free"},
      file_to_write("trace", OutputKind::json, "write each phase of each rank as Trace Event JSON"),
      {"json", "", "print one JSON object in place of the summary"},
      {"help", "", "show this help", 'h'},
  };
}

ContextOptions context_options_from(const Arguments& arguments) {
  constexpr int most_threads = 4096;
  ContextOptions options;
  if (arguments.choice("threads")) {
    options.threads = static_cast<int>(arguments.integer("threads", 1, most_threads));
  }
  if (const auto size = arguments.choice("memory")) options.memory = parse_bytes("--memory", *size);
  options.trace = arguments.has("trace");
  return options;
}

Option repeat_option(const std::string& runs) {
  return {"repeat", "N", "time N " + runs + " after a warm-up, and report the median"};
}

std::vector<Option> input_options() {
  return {
      {"format", "NAME", "mtx, edges, adjacency, dimacs, metis or binary; detected by default"},
      {"undirected", "", "every edge also runs the other way"},
      {"unweighted", "", "the input as if it had no weights or values"},
      {"ids", "KIND", "numbers or names: what a list's vertices are; detected by default"},
      {"columns", "LIST", "an edge list's SOURCE,TARGET[,WEIGHT], by header word or from 1"},
      {"decimal", "MARK", "point or comma; the other may then group thousands"},
  };
}

ReadOptions read_options_from(const Arguments& arguments) {
  return {.format = arguments.choice("format").value_or(""),
          .undirected = arguments.has("undirected"),
          .values = !arguments.has("unweighted"),
          .ids = arguments.choice("ids").value_or(""),
          .columns = arguments.choice("columns").value_or(""),
          .decimal = arguments.choice("decimal").value_or("")};
}

}  // namespace skerry::app
