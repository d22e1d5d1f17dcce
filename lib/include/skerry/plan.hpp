#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace skerry {

/// An R × C processor grid. P × 1 and 1 × P are the two 1D layouts.
struct GridShape {
  int rows = 1;
  int columns = 1;

  friend bool operator==(const GridShape&, const GridShape&) = default;
};

enum class DeviceKind {
  cpu,
  gpu,     ///< An OpenCL GPU, or an error.
  opencl,  ///< Any OpenCL device, a GPU first.
  hybrid,  ///< The CPU and such a device together.
};

struct DeviceChoice {
  DeviceKind kind = DeviceKind::cpu;
  /// Which OpenCL device. Without it, a node's ranks are dealt over its GPUs.
  std::optional<int> number{};

  friend bool operator==(const DeviceChoice&, const DeviceChoice&) = default;
};

/// Makes a device seem less able than it is, to share it or to stand in for a weaker one.
struct DeviceLimits {
  std::optional<std::size_t> memory{};      ///< Bytes in all. On an APU it may also be more.
  std::optional<std::size_t> allocation{};  ///< Bytes in one buffer.

  // For tests; not promised. Each hides the feature if it is false.
  bool simd = true;
  bool fp64 = true;
  bool atomics64 = true;
  bool unified_memory = true;
  bool device_scope = true;
  /// For tests too. Any OpenCL device then builds matrices, however small, as a GPU does large
  /// ones.
  bool always_builds = false;

  /// What is left of the bytes that a device `has`. Where they are the host's, it can be more.
  std::size_t memory_of(std::size_t has, bool is_unified) const {
    return memory && (is_unified || *memory < has) ? *memory : has;
  }

  friend bool operator==(const DeviceLimits&, const DeviceLimits&) = default;
};

/// How indices are placed on ranks. Results never show it.
enum class Order {
  natural,    ///< Consecutive ranges with equal numbers of entries, which keeps locality.
  degree,     ///< Dealt out in turn, each piece ordered by falling degree.
  rcm,        ///< The same ranges as `natural`, each in reverse Cuthill-McKee order.
  partition,  ///< Each rank gets a region of the graph, however that is numbered.
};

/// The register blocks of the variant `bitmask`: 1 to 4 rows by 3 or 4 columns.
struct BlockShape {
  static constexpr int most = 4;

  int rows = 1;
  int columns = most;

  friend bool operator==(const BlockShape&, const BlockShape&) = default;
};

/// What one thread can do, from which kernels choose the details of their layouts. Its members
/// follow the cost model, and are not promised.
struct CostFigures {
  double bandwidth = 12e9;         ///< Bytes streamed in a second, while all threads stream.
  double operation = 0.5e-9;       ///< Seconds for a vector operation on cached data.
  double barrier = 2e-6;           ///< Seconds for the threads to meet.
  double cache = 512 << 10;        ///< Bytes in its own cache.
  double shared_cache = 16 << 20;  ///< Bytes in the last level.
};

/// How the strategy `progressive` gets more room for a product of matrices.
enum class Growth {
  in_place,  ///< The host extends the memory, which the device must share.
  by_copy,   ///< Allocates, copies and releases.
};

/// How a product goes through parts of the matrix whose vector entries fit the cache.
enum class Schedule {
  none,
  cache_fit,         ///< One launch for each part.
  cache_fit_queue,   ///< One launch, which takes chunks in order from a queue.
  split_join,        ///< Siblings are timed, and merge where they are faster together.
  split_join_queue,  ///< The same, with a queue within each merged part.
};

/// What cuts a matrix into those parts.
enum class Partitioner {
  linear,  ///< In near-linear time.
  metis,   ///< Split-and-connect, over METIS.
};

/// What one of a hybrid's two processors can do for a rank. Its members are not promised.
struct ProcessorFigures {
  double bandwidth;  ///< Bytes streamed in a second.
  double reference;  ///< Seconds for each of many random reads.
  double step;       ///< Seconds to start a step and to hear of its end.

  friend bool operator==(const ProcessorFigures&, const ProcessorFigures&) = default;
};

/// How a hybrid plan shares work between the CPU and the device.
struct Sharing {
  /// The CPU's part of the rows' work, from 0 to 1. If absent, it follows measured rates.
  std::optional<double> cpu_share{};
  /// Makes the processors take turns of so many iterations, whatever those cost.
  std::optional<int> turn_length{};

  // The autotuner fills these in; not promised.
  ProcessorFigures cpu{40e9, 0.5e-9, 2e-6};
  ProcessorFigures device{400e9, 0.05e-9, 20e-6};
  double hand_over_latency = 20e-6;  ///< Seconds.
  double hand_over_rate = 10e9;      ///< Bytes in a second, unless memory is unified.
  bool learns = true;                ///< Whether a run may go by the runs before it.

  friend bool operator==(const Sharing&, const Sharing&) = default;
};

/// The finer settings of a kernel. What is absent is chosen for each shard, by the figures.
struct Tuning {
  static constexpr int most_near_diagonals = 8;

  std::optional<BlockShape> block{};
  /// How many block diagonals beside the main one the variant `symmetric` runs in rounds.
  std::optional<int> near_diagonals{};
  /// Of OpenCL work-groups: a power of two from 32 up.
  std::optional<int> group_size{};
  CostFigures figures{};
  /// In place wherever that can be, if absent.
  std::optional<Growth> growth{};
  /// If absent, only the autotuner chooses one.
  std::optional<Schedule> schedule{};
  std::optional<Partitioner> partitioner{};
  /// The bytes of x and y that a part of a schedule may touch.
  std::optional<std::size_t> part_capacity{};
  Sharing sharing{};
};

/// How a computation is to run. It is obeyed or refused, never changed in silence.
struct Plan {
  std::optional<GridShape> grid{};  ///< P × 1 if absent.
  std::optional<int> threads{};     ///< Per rank; the context's if absent.
  DeviceChoice device{};
  /// It binds the operation that has a variant of this name. The others take their defaults, as all
  /// do if it is empty. A name that none has is an Error.
  std::string variant{};
  Order order = Order::degree;
  DeviceLimits limits{};
  Tuning tuning{};
};

/// These read the spellings of the command's options, and throw an Error on any other.
GridShape parse_grid(std::string_view text);
DeviceChoice parse_device(std::string_view text);
Order parse_order(std::string_view text);
Schedule parse_schedule(std::string_view text);
Partitioner parse_partitioner(std::string_view text);

/// The spellings that those read. A device's number is spelt only as `opencl:N`, so that of a
/// hybrid is left out.
std::string to_string(GridShape grid);
std::string to_string(DeviceChoice device);
std::string to_string(Order order);
std::string to_string(Schedule schedule);
std::string to_string(Partitioner partitioner);

}  // namespace skerry
