#pragma once

#include <optional>
#include <string>

namespace skerry::detail {

/// For a process that MPI has made the only rank: what went wrong, if its launcher says that it is
/// one of several. Each of those would do the whole job, and write the same files.
std::optional<std::string> launcher_mismatch();

bool has_launcher();

enum class LauncherKind { open_mpi, mpich, intel_mpi, slurm };

/// The one that has started this process, or else that of its MPI.
LauncherKind launcher_kind();

}  // namespace skerry::detail
