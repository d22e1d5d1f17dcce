#pragma once

#include "skerry/detail/matrix_data.hpp"
#include "skerry/detail/panels.hpp"

namespace skerry::detail {

/// A rank's whole block as panels. A side that has one piece is numbered by place; another has
/// numbers only for the indices that have entries.
struct BlockPanels {
  /// It may refer to the matrix's arrays.
  static BlockPanels of(const MatrixData& matrix);

  Numbering rows;
  Numbering columns;
  std::vector<Panel> panels{};
};

}  // namespace skerry::detail
