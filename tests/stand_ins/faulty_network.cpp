// Loaded into the command to make it compute a wrong tree: the ranks come to agree that the
// frontier is empty when it is not. With FAULTY_NETWORK_CRASHES set, they die there instead.

#include <mpi.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Allreduce(const void* mine, void* result, int count, MPI_Datatype type,
                             MPI_Op operation, MPI_Comm ranks) {
  const int status = PMPI_Allreduce(mine, result, count, type, operation, ranks);
  if (count != 2 || type != MPI_UINT64_T) return status;
  if (std::getenv("FAULTY_NETWORK_CRASHES") != nullptr) std::raise(SIGKILL);
  *static_cast<std::uint64_t*>(result) = 0;
  return status;
}
