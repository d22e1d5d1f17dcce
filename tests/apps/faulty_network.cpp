// Loaded into the command to make it compute a wrong tree: the ranks come to agree that the
// frontier is empty when it is not.

#include <mpi.h>

#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Allreduce(const void* mine, void* result, int count, MPI_Datatype type,
                             MPI_Op operation, MPI_Comm ranks) {
  const int status = PMPI_Allreduce(mine, result, count, type, operation, ranks);
  if (count == 2 && type == MPI_UINT64_T) *static_cast<std::uint64_t*>(result) = 0;
  return status;
}
