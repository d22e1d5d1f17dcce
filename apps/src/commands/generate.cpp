#include <fmt/format.h>

#include "job.hpp"
#include "skerry/io.hpp"

namespace skerry::app {
namespace {

void run_generate(Job& job) {
  const auto generator = Generator::from_spec(job.arguments().operand(0));
  const auto path = job.arguments().text("output");
  const Entries entries = job.timed("run", [&] {
    return generate(job.context(), *generator, !job.arguments().has("unweighted"));
  });
  if (path) job.timed("write", [&] { write_entries(entries, *path, {.isolated = false}); });

  const std::size_t tuples = job.context().world().sum(entries.tuples.size());
  const bool undirected = entries.symmetry != Symmetry::general;
  job.result() = {{"rows", entries.rows},
                  {"columns", entries.columns},
                  {"tuples", tuples},
                  {"undirected", undirected}};
  job.say(fmt::format("{} x {} with {} {} tuples, generated in {:.3g} s", entries.rows,
                      entries.columns, tuples, undirected ? "undirected" : "directed",
                      job.seconds("run")));
}

}  // namespace

Command generate_command() {
  return {"generate",
          {"SPEC"},
          "Make a graph or matrix, such as kronecker:scale=20 or mesh:100x100",
          {file_to_write("output", OutputKind::entries,
                         "write the raw tuples, in the format that the name says"),
           {"unweighted", "", "leave the weights out"}},
          run_generate};
}

}  // namespace skerry::app
