#include "model/schedule_model.hpp"

#include <algorithm>
#include <cmath>

#include "skerry/detail/schedule/settings.hpp"

namespace skerry::autotune {
namespace {

constexpr double line = 64;

}  // namespace

ScheduleModel::ScheduleModel(const BlockShare& block, double value_bytes, const Tuning& tuning)
    : block_(block),
      value_bytes_(value_bytes),
      capacity_(static_cast<double>(detail::part_bytes(tuning))),
      by_metis_(tuning.partitioner == Partitioner::metis) {}

bool ScheduleModel::may_gain() const {
  return block_.scattered > 0.5 && value_bytes_ * block_.hot_columns > 3 * capacity_ &&
         reloaded() < line;
}

double ScheduleModel::seconds(const Processor& processor, double stored_bytes) const {
  const auto seconds = [&](const Demand& demand) {
    return processor.seconds(demand, {0, capacity_ / 2, 0}, processor.threads());
  };
  const bool on_device = processor.device() != nullptr;
  return std::hypot(seconds({.bytes = stored_bytes + (on_device ? 6 : 4) + reloaded()}),
                    seconds({.vertex = on_device ? 1 : 0.7}));
}

double ScheduleModel::preparation(const Processor& host) const {
  return block_.entries * (host.seconds({.operations = 30}, {}, host.threads()) +
                           host.seconds({.operations = by_metis_ ? 2000.0 : 0}, {}, 1));
}

// Parts are about square, and each finds half of its vectors left by the one before.
double ScheduleModel::reloaded() const {
  const double parts_across =
      1 + block_.scattered * value_bytes_ * block_.hot_columns / (capacity_ / 2);
  return std::min(1.5 * value_bytes_ * parts_across * block_.rows / std::max(block_.entries, 1.0),
                  2 * line);
}

}  // namespace skerry::autotune
