#pragma once

namespace skerry {

/// Keeps MPI running for as long as it lives. If the caller has started MPI, it does nothing.
class Runtime {
 public:
  /// Collective over the whole job, as is the destructor. Skerry's other objects may be destroyed
  /// after it, but not used. Throws an Error if a launcher has started several processes that MPI
  /// has not joined.
  Runtime(int& argc, char**& argv);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Whether the environment shows any sign of an MPI launcher. If not, MPI would give this process
  /// no other ranks, and `Communicator::alone()` saves the time that it takes to start.
  static bool is_launched();

  /// Ends every rank of the job at once, for a failure that the other ranks cannot know of.
  [[noreturn]] static void abort(int status);

 private:
  bool started_mpi_ = false;
};

}  // namespace skerry
