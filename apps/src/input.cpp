#include "input.hpp"

#include "options.hpp"
#include "skerry/io.hpp"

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

Entries read_graph(Job& job, const std::string& input, Kernel kernel) {
  if (kernel == Kernel::sssp || kernel == Kernel::apsp || kernel == Kernel::pagerank) {
    return job.timed("read", [&] {
      return read_edges(job.context(), input, read_options_from(job.arguments()));
    });
  }
  Entries edges = read_pattern(job, input);
  edges.symmetry = Symmetry::symmetric;
  return edges;
}

std::optional<Entries> read_vector(Job& job) {
  const auto input = job.arguments().text("vector");
  if (!input) return std::nullopt;
  return job.timed("read", [&] { return read_entries(job.context(), *input); });
}

bool is_complex(const Entries& entries) {
  return std::holds_alternative<Buffer<std::complex<double>>>(entries.values);
}

}  // namespace skerry::app
