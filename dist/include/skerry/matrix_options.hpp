#pragma once

#include <cstddef>
#include <optional>

#include "skerry/repeats.hpp"

namespace skerry {

struct MatrixOptions {
  Repeats repeats = Repeats::add;
  /// Builds the transpose of the entries.
  bool transposed = false;
  /// Whether to keep values, of which a missing one is 1; or only where the entries lie.
  bool values = true;
  /// The largest array in a shard. By default it leaves room for padding under the device's cap.
  /// Not promised.
  std::optional<std::size_t> shard_bytes{};
};

}  // namespace skerry
