#include <fmt/format.h>

#include <cstdio>
#include <optional>

#include "job.hpp"
#include "signals.hpp"
#include "skerry/error.hpp"
#include "skerry/runtime.hpp"

namespace skerry::app {
namespace {

std::vector<Command> all_commands() {
  return {
      graph500_command(),   bfs_command(),         sssp_command(),     paths_command(),
      apsp_command(),       degrees_command(),     pagerank_command(), betweenness_command(),
      components_command(), communities_command(), cores_command(),    clustering_command(),
      forest_command(),     subgraph_command(),    color_command(),    mis_command(),
      triangles_command(),  spmv_command(),        spgemm_command(),   sptrsv_command(),
      solve_command(),      transpose_command(),   chain_command(),    info_command(),
      convert_command(),    generate_command(),    devices_command(),  tune_command(),
      plan_command(),       study_command(),
  };
}

std::string overview() {
  std::string text = "Usage: [mpirun -np P] skerry COMMAND [options]\n\nCommands:\n";
  for (const Command& command : all_commands()) {
    text += fmt::format("  {:<13}{}\n", command.name, command.summary);
  }
  return text + "\n`skerry COMMAND --help` lists a command's options.\n";
}

void dispatch(const Communicator& world, const std::vector<std::string>& words,
              const Stopwatch& age) {
  const auto print = [&](const std::string& text) {
    if (world.rank() == 0) std::fputs(text.c_str(), stdout);
  };
  if (words.empty()) throw Error(Fault::bad_input, "no command given\n\n" + overview());
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") return print(overview());
  if (name == "--version") return print("skerry " SKERRY_VERSION "\n");

  for (const Command& command : all_commands()) {
    if (command.name != name) continue;
    Arguments arguments(command, {words.begin() + 1, words.end()});
    if (arguments.has("help")) return print(Arguments::help(command));
    const auto run_on = [&](const Communicator& ranks) {
      Job job(command, std::move(arguments), ranks, age);
      command.run(job);
      job.finish();
    };
    if (!command.is_serial || world.size() == 1 || arguments.choice("grid")) return run_on(world);
    return world.on_first_rank([&] { run_on(Communicator::alone()); });
  }
  throw Error(Fault::bad_input, fmt::format("there is no command '{}'; see `skerry --help`", name));
}

int run(int argc, char** argv) {
  const Stopwatch age;
  handle_signals();
  std::optional<Runtime> runtime;
  if (Runtime::is_launched()) runtime.emplace(argc, argv);
  const Communicator world = runtime ? Communicator(MPI_COMM_WORLD) : Communicator::alone();
  std::optional<Error> shared_error;
  bool failed_alone = false;
  try {
    dispatch(world, {argv + 1, argv + argc}, age);
  } catch (const Error& error) {
    shared_error = error;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "skerry: rank %d failed: %s\n", world.rank(), error.what());
    failed_alone = true;
  }
  // The other ranks may be waiting for this one.
  if (failed_alone) Runtime::abort(static_cast<int>(Fault::resources));
  if (!shared_error) return 0;
  if (world.rank() == 0) std::fprintf(stderr, "skerry: %s\n", shared_error->what());
  // The launcher ends the job at the first failed rank, which must not cut the message off.
  world.barrier();
  return static_cast<int>(shared_error->fault());
}

}  // namespace
}  // namespace skerry::app

int main(int argc, char** argv) {
  try {
    return skerry::app::run(argc, argv);
  } catch (const skerry::Error& error) {  // From a start that has left no ranks to share it.
    std::fprintf(stderr, "skerry: %s\n", error.what());
    return static_cast<int>(error.fault());
  }
}
