#include <fmt/format.h>

#include "input.hpp"
#include "options.hpp"
#include "skerry/io.hpp"

namespace skerry::app {
namespace {

void run_convert(Job& job) {
  const std::string path = job.arguments().required("output");
  const Entries entries = read_matrix(job, job.arguments().operand(0));
  job.timed("write", [&] { write_entries(entries, path); });
  if (const auto loss = loss_in_writing(entries, path)) job.context().warn(*loss);

  const std::size_t tuples = job.context().world().sum(entries.tuples.size());
  job.result() = {{"rows", entries.rows}, {"columns", entries.columns}, {"tuples", tuples}};
  job.say(fmt::format("{} x {} with {} tuples, read in {:.3g} s and written to {} in {:.3g} s",
                      entries.rows, entries.columns, tuples, job.seconds("read"), path,
                      job.seconds("write")));
}

}  // namespace

Command convert_command() {
  const std::vector<Option> output{file_to_write(
      "output", OutputKind::entries, "a .mtx, .tsv or .csv, each with or without .gz, or a .skb")};
  return {"convert",
          {"INPUT"},
          "Write a matrix or graph in another format",
          output + input_options(),
          run_convert};
}

}  // namespace skerry::app
