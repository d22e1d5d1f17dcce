#include "skerry/plan.hpp"

#include <fmt/format.h>

#include <array>

#include "names.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry {
namespace {

constexpr int most_ranks = 1 << 24;

// In the order of the enumerations.
constexpr std::array order_names{"natural", "degree", "rcm", "partition"};
constexpr std::array schedule_names{"none", "cache-fit", "cache-fit-queue", "split-join",
                                    "split-join-queue"};
constexpr std::array partitioner_names{"linear", "metis"};

}  // namespace

GridShape parse_grid(std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  if (cross == text.npos) {
    throw Error(Fault::bad_input, fmt::format("a grid is written RxC, as in 2x3, not '{}'", text));
  }
  const auto side = [](std::string_view digits) {
    return static_cast<int>(parse_integer("each side of the grid", digits, 1, most_ranks));
  };
  return {side(text.substr(0, cross)), side(text.substr(cross + 1))};
}

DeviceChoice parse_device(std::string_view text) {
  constexpr std::string_view numbered = "opencl:";
  if (text == "cpu") return {DeviceKind::cpu};
  if (text == "gpu") return {DeviceKind::gpu};
  if (text == "opencl") return {DeviceKind::opencl};
  if (text == "hybrid") return {DeviceKind::hybrid};
  if (text.starts_with(numbered)) {
    const auto number = parse_integer("a device's number", text.substr(numbered.size()), 0, 9999);
    return {DeviceKind::opencl, static_cast<int>(number)};
  }
  throw Error(
      Fault::bad_input,
      fmt::format("there is no device '{}'; choose cpu, gpu, opencl, opencl:N or hybrid", text));
}

Order parse_order(std::string_view text) {
  return detail::choice_named<Order>(order_names, text, "there is no order");
}

Schedule parse_schedule(std::string_view text) {
  return detail::choice_named<Schedule>(schedule_names, text, "there is no schedule");
}

Partitioner parse_partitioner(std::string_view text) {
  return detail::choice_named<Partitioner>(partitioner_names, text, "there is no partitioner");
}

std::string to_string(GridShape grid) {
  return fmt::format("{}x{}", grid.rows, grid.columns);
}

std::string to_string(DeviceChoice device) {
  if (device.kind == DeviceKind::cpu) return "cpu";
  if (device.kind == DeviceKind::hybrid) return "hybrid";
  if (device.number) return fmt::format("opencl:{}", *device.number);
  return device.kind == DeviceKind::gpu ? "gpu" : "opencl";
}

std::string to_string(Order order) {
  return order_names.at(static_cast<std::size_t>(order));
}

std::string to_string(Schedule schedule) {
  return schedule_names.at(static_cast<std::size_t>(schedule));
}

std::string to_string(Partitioner partitioner) {
  return partitioner_names.at(static_cast<std::size_t>(partitioner));
}

}  // namespace skerry
