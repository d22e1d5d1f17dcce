#pragma once

namespace skerry {

/// How many values become one.
enum class Reduction {
  sum,
  min,
  max,
  first,  ///< Whichever comes first stays. Only for `advance`.
};

}  // namespace skerry
