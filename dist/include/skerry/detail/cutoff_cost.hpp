#pragma once

namespace skerry::detail {

/// Whether delta-stepping draws a cutoff, for which it needs the edges by their targets. A block
/// of whole rows serves as that list. Making one for any other costs what several searches save.
constexpr bool affords_cutoff(bool has_whole_rows, double expected_runs) {
  return has_whole_rows || expected_runs >= 8;
}

}  // namespace skerry::detail
