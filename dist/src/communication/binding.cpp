#include "communication/binding.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <map>

#include "skerry/detail/host.hpp"

namespace skerry::detail {

Binding survey_binding(const Communicator& node) {
  const std::vector<int> mine = allowed_processors();
  std::map<int, int> ranks_on;
  for (const int processor : node.concatenate<int>(mine)) ++ranks_on[processor];

  double share = 1e-6;  // So that rounding never loses a processor.
  for (const int processor : mine) share += 1.0 / ranks_on[processor];
  const int usable = usable_processors();
  return {.ranks = node.size(),
          .usable = usable,
          .covered = static_cast<int>(ranks_on.size()),
          .allowed = static_cast<int>(mine.size()),
          .share = std::max(1, std::min(static_cast<int>(share), usable / node.size()))};
}

std::string describe(const Binding& binding) {
  return fmt::format("{} rank{} on {} of a node's {} processors, {} to each; threads {}",
                     binding.ranks, binding.ranks == 1 ? "" : "s", binding.covered, binding.usable,
                     binding.allowed,
                     omp_get_proc_bind() == omp_proc_bind_false ? "not pinned" : "pinned");
}

std::optional<std::string> binding_advice(const Binding& binding, int threads, bool chosen) {
  const int fair = binding.usable / binding.ranks;
  const long running = long{threads} * binding.ranks;
  if (running > binding.usable) {
    return fmt::format(
        "{} threads share the {} processors of a node, so timings mean little; launch with "
        "`mpirun --map-by ppr:N:node --bind-to none` and keep N times --threads within {}",
        running, binding.usable, binding.usable);
  }
  const bool crowded = threads > binding.allowed || running > binding.covered;
  if (!crowded && (chosen || threads >= fair)) return std::nullopt;
  return fmt::format(
      "the binding gives this job {} of a node's {} processors; launch with "
      "`mpirun --use-hwthread-cpus --map-by slot:PE={}` or `mpirun --bind-to none` to use them all",
      std::min<long>(running, binding.covered), binding.usable, fair);
}

}  // namespace skerry::detail
