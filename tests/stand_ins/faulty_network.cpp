// Loaded into the command to make it compute a wrong tree: the ranks come to agree that the
// frontier is empty when it is not. With FAULTY_NETWORK_CRASHES set, they die there instead.

#include <mpi.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Allgather(const void* mine, int bytes, MPI_Datatype type, void* all, int each,
                             MPI_Datatype type_of_all, MPI_Comm ranks) {
  // A search tells its own places, and then the vertices and the edges of the frontier.
  using Share = std::array<std::uint64_t, 3>;
  const int status = PMPI_Allgather(mine, bytes, type, all, each, type_of_all, ranks);
  if (bytes != sizeof(Share)) return status;
  if (std::getenv("FAULTY_NETWORK_CRASHES") != nullptr) std::raise(SIGKILL);
  int size = 0;
  MPI_Comm_size(ranks, &size);
  for (int rank = 0; rank < size; ++rank) static_cast<Share*>(all)[rank][1] = 0;
  return status;
}
