#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skerry/output.hpp"

namespace skerry::app {

class Job;

struct Option {
  std::string name;
  std::string value;  ///< What `--help` calls its value; empty for a flag.
  std::string help;
  char letter = 0;  ///< Of its short form, if it has one.
  bool is_read = false;
  std::optional<OutputKind> writes{};
};

/// An option that names an input, which no output may then be.
inline Option file_to_read(std::string name, std::string value, std::string help) {
  return {std::move(name), std::move(value), std::move(help), 0, true};
}

/// An option that names an output, which the job checks before any work.
inline Option file_to_write(std::string name, OutputKind kind, std::string help) {
  return {std::move(name), "FILE", std::move(help), 0, false, kind};
}

/// One subcommand. Besides its own options, each takes those of `job_options()`.
struct Command {
  std::string name;
  std::vector<std::string>
      operands;  ///< The last is optional if it is in brackets, and repeats if it has dots.
  std::string summary;
  std::vector<Option> options;
  void (*run)(Job&);
  /// If so, the first rank runs it alone, unless it is given a grid.
  bool is_serial = false;
};

Command apsp_command();
Command betweenness_command();
Command bfs_command();
Command chain_command();
Command clustering_command();
Command color_command();
Command communities_command();
Command components_command();
Command convert_command();
Command cores_command();
Command degrees_command();
Command devices_command();
Command forest_command();
Command generate_command();
Command graph500_command();
Command info_command();
Command mis_command();
Command pagerank_command();
Command paths_command();
Command plan_command();
Command spgemm_command();
Command spmv_command();
Command solve_command();
Command sptrsv_command();
Command sssp_command();
Command study_command();
Command subgraph_command();
Command transpose_command();
Command triangles_command();
Command tune_command();

}  // namespace skerry::app
