#pragma once

#include "skerry/entries.hpp"

namespace skerry {

/// A matrix's structure, after its symmetry is expanded and its repeats are merged.
struct Summary {
  Index entries = 0;
  Index empty_rows = 0;
  Index longest_row = 0;
  /// The standard deviation of the row lengths over their mean; 0 if there are no entries.
  double row_length_variation = 0;
};

/// Collective. It builds the pattern for a moment, and throws the Errors that a Matrix would.
Summary summarize(const Entries& entries);

}  // namespace skerry
