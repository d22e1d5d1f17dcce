#pragma once

#include <vector>

#include "files/parts.hpp"
#include "skerry/detail/io/records.hpp"

namespace skerry::detail {

/// What holds for all the parts of a list, once any of them has shown it.
struct Findings {
  Symmetry symmetry = Symmetry::general;
  bool named = false;
  bool has_quoted_lines = false;
  bool has_wide_integers = false;
};

/// What one rank has parsed of an input, and what all have counted.
struct TextShare {
  Records records;
  Tally total{};
  std::uint64_t claimed = 0;    ///< By all the parts' heads.
  std::vector<Doubt> doubts{};  ///< Of all the parts.
  /// If there is one, the parsing has stopped there, and the rest is void.
  Surprise surprise = Surprise::none;
};

/// Collective. Lays the parts end to end, and gives each rank an equal range of their bytes.
/// `layout` is that of the first part.
TextShare parse_share(const Context& context, const std::vector<Part>& parts, const Layout& layout,
                      const ReadOptions& options, const Findings& findings);

}  // namespace skerry::detail
