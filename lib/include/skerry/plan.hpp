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
};

struct DeviceChoice {
  DeviceKind kind = DeviceKind::cpu;
  /// Which OpenCL device. Without it, a node's ranks are dealt over its GPUs.
  std::optional<int> number{};
};

/// Makes a device seem less able than it is, to share it or to stand in for a weaker one.
struct DeviceLimits {
  std::optional<std::size_t> memory{};      ///< Bytes in all.
  std::optional<std::size_t> allocation{};  ///< Bytes in one buffer.
  bool simd = true;
  bool fp64 = true;
  bool atomics64 = true;
  bool unified_memory = true;
};

/// How indices are placed on ranks. Results never show it.
enum class Order {
  natural,  ///< Consecutive ranges with equal numbers of entries, which keeps locality.
  degree,   ///< Dealt out in turn, each piece ordered by falling degree.
};

/// How a computation is to run. It is obeyed or refused, never changed in silence.
struct Plan {
  std::optional<GridShape> grid{};  ///< P × 1 if absent.
  std::optional<int> threads{};     ///< Per rank; the context's if absent.
  DeviceChoice device{};
  std::string variant{};  ///< The algorithm's first variant if empty.
  Order order = Order::degree;
  DeviceLimits limits{};
};

/// These read the spellings of the command's options, and throw an Error on any other.
GridShape parse_grid(std::string_view text);
DeviceChoice parse_device(std::string_view text);
Order parse_order(std::string_view text);

std::string to_string(GridShape grid);
std::string to_string(DeviceChoice device);
std::string to_string(Order order);

}  // namespace skerry
