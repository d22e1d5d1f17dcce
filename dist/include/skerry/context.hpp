#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "skerry/communicator.hpp"
#include "skerry/devices.hpp"
#include "skerry/plan.hpp"
#include "skerry/trace.hpp"

namespace skerry {

namespace detail {
class Device;
}

struct ContextOptions {
  /// Threads per rank. By default OMP_NUM_THREADS, or else the rank's share of its processors.
  std::optional<int> threads{};
  /// Bytes that each rank may take. By default its share of what the node or cgroup has free.
  std::optional<std::size_t> memory{};
  /// Longer messages are sent in parts. For tests; not promised.
  std::size_t message_limit = Communicator::default_message_limit;
  /// Whether to record each phase in `Context::trace()`.
  bool trace = false;
  /// The library never prints. These are called instead, on rank 0 alone, so they must not
  /// communicate. Nor may they throw, except that `on_progress` can so end a call of a single rank.
  /// What they refer to must outlive all that is made in the context.
  std::function<void(std::string_view message)> on_warning{};
  std::function<void(std::string_view task, double fraction_done)> on_progress{};
};

/// The ranks that work together, and what each may use. Copies share one state. An MPI_Comm
/// converts to a Context with the default options: a new one each time, and operands must share
/// one. All that is made in a context keeps a copy of it. A call communicates only where it says
/// so.
class Context {
 public:
  /// Collective. It works on a duplicate of `ranks`. Fewer than one thread is an Error.
  Context(MPI_Comm ranks, ContextOptions options = {});
  /// The same on ranks as they are, with their own limit on messages. `Communicator::alone()`
  /// spares a program the start of MPI.
  explicit Context(Communicator ranks, ContextOptions options = {});

  const Communicator& world() const;
  /// The ranks of `world()` on this rank's node.
  const Communicator& node() const;
  /// The same on every rank.
  int threads() const;
  Trace& trace() const;

  /// Both pass on what rank 0 says, and ignore the other ranks.
  void warn(std::string_view message) const;
  void progress(std::string_view task, double fraction_done) const;

  /// Collective. Starts `work` on all ranks at once, and returns the seconds that the slowest took.
  /// The trace shows it as `phase`, which must be a literal. `work` must throw on all ranks or on
  /// none.
  double time(const char* phase, const std::function<void()>& work) const;

  /// Bytes that this rank may take in all.
  std::size_t memory_budget() const;
  /// Bytes of this rank's budget that it has not taken yet.
  std::size_t free_memory() const;

  /// Collective. Throws an Error that names `purpose` unless each rank has its `bytes` free.
  void require_memory(double bytes, std::string_view purpose) const;

  /// Collective. The most memory that each rank has held, summed over the ranks.
  std::size_t peak_memory() const;

  /// Collective. Summed over all ranks, and over the devices of the grids that still exist.
  DeviceUsage device_usage() const;

  /// The seconds that this rank has spent on what operators make at first need: kernels, and lists
  /// of edges.
  double seconds_preparing() const;

  // Not promised.

  /// Gives this rank another budget, or the default one, for what it takes from now on. Returns the
  /// one that it had been given.
  std::optional<std::size_t> limit_memory(std::optional<std::size_t> bytes) const;
  /// Drops what the trace has recorded, and turns it on or off.
  void restart_trace(bool enabled) const;
  /// Runs `work`, and counts its time as that.
  void prepare(FunctionRef<void()> work) const;
  /// Collective. In words, how the first rank's threads are bound to processors.
  std::string binding() const;
  /// Collective. Gives a choice without a number that of this rank's GPU.
  DeviceChoice own(DeviceChoice choice) const;
  /// Collective. How many different GPUs the ranks of this node see between them.
  int gpus_on_node() const;
  /// Collective. Opens a device, unless the same is open already.
  std::shared_ptr<detail::Device> device(const Plan& plan) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace skerry
