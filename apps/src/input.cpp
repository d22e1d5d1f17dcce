#include "input.hpp"

#include "options.hpp"
#include "skerry/io.hpp"
#include "skerry/magnitudes.hpp"

namespace skerry::app {

Entries read_matrix(Job& job, const std::string& input) {
  return job.timed("read", [&] {
    return read_entries(job.context(), input, read_options_from(job.arguments()));
  });
}

Entries read_pattern(Job& job, const std::string& input) {
  ReadOptions options = read_options_from(job.arguments());
  options.values = false;
  return job.timed("read", [&] { return read_edges(job.context(), input, options); });
}

Entries read_undirected(Job& job, const std::string& input) {
  Entries edges = read_pattern(job, input);
  edges.symmetry = Symmetry::symmetric;
  return edges;
}

Entries read_weighted(Job& job, const std::string& input) {
  return job.timed(
      "read", [&] { return read_edges(job.context(), input, read_options_from(job.arguments())); });
}

Entries read_graph(Job& job, const std::string& input, Kernel kernel) {
  if (kernel == Kernel::sssp || kernel == Kernel::apsp || kernel == Kernel::pagerank) {
    Entries edges = read_weighted(job, input);
    if (kernel != Kernel::pagerank) require_unrounded(job.arguments(), edges);
    return edges;
  }
  return read_undirected(job, input);
}

std::optional<Entries> read_vector(Job& job) {
  const auto input = job.arguments().text("vector");
  if (!input) return std::nullopt;
  return job.timed("read", [&] { return read_entries(job.context(), *input); });
}

void require_unrounded(const Arguments& arguments, const Entries& input) {
  if (!arguments.choice("precision"))
    require_exact_doubles(input, "give --precision double to round it");
}

bool is_complex(const Entries& entries) {
  return std::holds_alternative<Buffer<std::complex<double>>>(entries.values);
}

}  // namespace skerry::app
