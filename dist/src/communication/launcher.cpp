#include "communication/launcher.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace skerry::detail {
namespace {

struct Launcher {
  const char* size_variable;
  const char* name;
};

constexpr Launcher open_mpi_launcher{"OMPI_COMM_WORLD_SIZE", "Open MPI's mpirun"};
constexpr Launcher pmi_launcher{"PMI_SIZE", "a PMI launcher, such as MPICH's mpiexec or srun,"};
// SLURM_NTASKS would be set for the one process of a batch script too.
constexpr Launcher slurm_launcher{"SLURM_STEP_NUM_TASKS", "srun"};

// Launchers nest, as mpirun does within a Slurm step, and then this MPI's own has the last word.
#ifdef OPEN_MPI
constexpr std::array launchers{open_mpi_launcher, pmi_launcher, slurm_launcher};
constexpr const char* mpi_name = "Open MPI";
constexpr const char* slurm_plugin = "pmix";
#else
constexpr std::array launchers{pmi_launcher, open_mpi_launcher, slurm_launcher};
constexpr const char* mpi_name = "MPICH or an MPI like it";
constexpr const char* slurm_plugin = "pmi2";
#endif

}  // namespace

std::optional<std::string> launcher_mismatch() {
  for (const Launcher& launcher : launchers) {
    const char* size = std::getenv(launcher.size_variable);
    if (size == nullptr) continue;
    if (std::strtol(size, nullptr, 10) <= 1) break;
    return fmt::format(
        "the launcher does not match the MPI: {0} started {1} processes ({2}={1}), but this "
        "program, built with {3}, finds itself alone. Use that MPI's own mpirun, or srun "
        "--mpi={4}; if each process is meant to run a job of its own, set {2}=1 for it",
        launcher.name, size, launcher.size_variable, mpi_name, slurm_plugin);
  }
  return std::nullopt;
}

LauncherKind launcher_kind() {
  const auto is_set = [](const char* variable) { return std::getenv(variable) != nullptr; };
  // The others start their helpers by srun, whose variables their ranks then inherit.
  if (is_set(slurm_launcher.size_variable) && !is_set(open_mpi_launcher.size_variable) &&
      !is_set("MPI_LOCALNRANKS"))
    return LauncherKind::slurm;
#if defined(OPEN_MPI)
  return LauncherKind::open_mpi;
#elif defined(I_MPI_VERSION)
  return LauncherKind::intel_mpi;
#else
  return LauncherKind::mpich;
#endif
}

bool has_launcher() {
#ifdef SMPI_H
  return true;
#else
  // Every MPI learns of its other ranks from the environment.
  constexpr std::array signs{"PMI_",           "PMIX_RANK",
                             "PMIX_NAMESPACE", "OMPI_COMM_",
                             "SLURM_STEP",     "SLURM_PROCID",
                             "ALPS_APP_",      "PALS_",
                             "MPI_LOCAL",      "MPI_ENVIRONMENT",
                             "MPIRUN_",        "MV2_COMM_",
                             "MP_CHILD",       "JSM_",
                             "FLUX_JOB_",      "OMPI_MCA_orte_hnp_uri"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view name = *variable;
    if (std::ranges::any_of(signs, [&](const char* sign) { return name.starts_with(sign); }))
      return true;
  }
  return false;
#endif
}

}  // namespace skerry::detail
