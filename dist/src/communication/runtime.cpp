#include "skerry/runtime.hpp"

#include <mpi.h>

#include <cstdlib>

#include "communication/launcher.hpp"
#include "skerry/error.hpp"

namespace skerry {

Runtime::Runtime(int& argc, char**& argv) {
  int running = 0;
  MPI_Initialized(&running);
  if (running != 0) return;
  // Only the calling thread uses MPI, so whichever level is granted will do.
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  started_mpi_ = true;
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (const auto mismatch = ranks == 1 ? detail::launcher_mismatch() : std::nullopt) {
    MPI_Finalize();
    throw Error(Fault::bad_input, *mismatch);
  }
}

Runtime::~Runtime() {
  int finished = 0;
  MPI_Finalized(&finished);
  if (started_mpi_ && finished == 0) MPI_Finalize();
}

bool Runtime::is_launched() {
  return detail::has_launcher();
}

void Runtime::abort(int status) {
  int running = 0;
  MPI_Initialized(&running);
  if (running != 0) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace skerry
