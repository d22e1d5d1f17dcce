#include "communication/binding.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <map>

#include "skerry/detail/host.hpp"

namespace skerry::detail {
namespace {

std::string flags_for(LauncherKind launcher, int ranks, int processors) {
  if (launcher == LauncherKind::slurm) return fmt::format("`srun --cpus-per-task {}`", processors);
  if (launcher == LauncherKind::intel_mpi) return "`mpiexec -genv I_MPI_PIN_DOMAIN=auto:compact`";
  if (launcher == LauncherKind::mpich)
    return fmt::format("`mpiexec -bind-to hwthread:{}`", processors);
  // One of an odd number of ranks would span two sockets, which Open MPI 5 refuses.
  if (ranks % 2 != 0) return "`mpirun --bind-to none`";
  return fmt::format("`mpirun --use-hwthread-cpus --map-by slot:PE={}` or `mpirun --bind-to none`",
                     processors);
}

}  // namespace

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

std::optional<std::string> binding_advice(const Binding& binding, int threads, bool chosen,
                                          LauncherKind launcher) {
  const int fair = binding.usable / binding.ranks;
  const long running = long{threads} * binding.ranks;
  if (running > binding.usable) {
    return fmt::format(
        "{} threads share the {} processors of a node, so timings mean little; keep a node's "
        "ranks times --threads within {}",
        running, binding.usable, binding.usable);
  }
  const bool crowded = threads > binding.allowed || running > binding.covered;
  if (!crowded && (chosen || threads >= fair)) return std::nullopt;
  return fmt::format(
      "the binding gives this job {} of a node's {} processors; launch with {} to use them all",
      std::min<long>(running, binding.covered), binding.usable,
      flags_for(launcher, binding.ranks, fair));
}

}  // namespace skerry::detail
