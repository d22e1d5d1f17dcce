#pragma once

#include "model/matrix_models.hpp"

namespace skerry::autotune {

/// What a cache-fit schedule makes of one rank's block. The four differ too little to be told
/// apart.
class ScheduleModel {
 public:
  ScheduleModel(const BlockShare& block, double value_bytes, const Tuning& tuning);

  /// Whether most reads of x would miss the cache without one, and can share lines with one.
  bool may_gain() const;
  /// For each entry, with so many bytes of its value.
  double seconds(const Processor& processor, double stored_bytes) const;
  /// For all entries.
  double preparation(const Processor& host) const;

 private:
  /// The bytes of x and y that come from memory for each entry.
  double reloaded() const;

  BlockShare block_;
  double value_bytes_;
  double capacity_;
  bool by_metis_;
};

}  // namespace skerry::autotune
