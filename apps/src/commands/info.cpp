#include <fmt/format.h>

#include <array>

#include "input.hpp"
#include "options.hpp"
#include "skerry/summary.hpp"

namespace skerry::app {
namespace {

void run_info(Job& job) {
  constexpr std::array value_kinds{"pattern", "real", "integer", "complex"};
  constexpr std::array symmetries{"general", "symmetric", "skew-symmetric", "hermitian"};

  ReadOptions options = read_options_from(job.arguments());
  options.insists_on_values = false;
  Entries entries = job.timed(
      "read", [&] { return read_entries(job.context(), job.arguments().operand(0), options); });
  const char* values = value_kinds.at(entries.values.index());
  const char* symmetry = symmetries.at(static_cast<std::size_t>(entries.symmetry));
  const std::size_t stored = job.context().world().sum(entries.tuples.size());
  entries.values = {};
  const Summary summary = job.timed("run", [&] { return summarize(entries); });

  job.result() = {{"rows", entries.rows},
                  {"columns", entries.columns},
                  {"entries", summary.entries},
                  {"row_length_variation", summary.row_length_variation},
                  {"longest_row", summary.longest_row},
                  {"empty_rows", summary.empty_rows},
                  {"tuples", stored},
                  {"values", values},
                  {"symmetry", symmetry}};
  job.say(fmt::format("{} x {}, {} {}", entries.rows, entries.columns, values, symmetry));
  job.say(fmt::format("{} entries, from {} stored tuples", summary.entries, stored));
  job.say(fmt::format("row lengths: longest {}, {} empty, variation {:.4g}", summary.longest_row,
                      summary.empty_rows, summary.row_length_variation));
  if (entries.rows == 0) return;
  const auto ends = entries.ids.labels_of(std::array{Index{0}, entries.rows - 1});
  job.say(
      fmt::format("{} from {} to {}", entries.ids.has_names() ? "names" : "ids", ends[0], ends[1]));
}

}  // namespace

Command info_command() {
  return {"info", {"INPUT"}, "Describe a matrix or graph", input_options(), run_info};
}

}  // namespace skerry::app
