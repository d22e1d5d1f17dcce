#pragma once

namespace skerry {

/// What becomes of the values of entries that stand in the same place.
enum class Repeats {
  add,
  keep_lightest,  ///< The least, or of complex values the one of least magnitude. A NaN wins.
};

}  // namespace skerry
