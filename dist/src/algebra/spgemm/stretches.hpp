#pragma once

#include "algebra/blocks.hpp"

namespace skerry::detail {

/// The parts of rows that a rank has been sent by the others in its grid row.
class Stretches {
 public:
  struct Address {
    LocalIndex rank;    ///< In the grid row.
    LocalIndex column;  ///< Those of a row for one rank must ascend.
  };
  using AddressOf = FunctionRef<Address(LocalIndex row, LocalIndex column)>;

  /// Collective. Sends each entry of the matrix's block to its address.
  Stretches(const MatrixData& matrix, AddressOf address);

  /// Those that have a stretch, ascending. What follows counts through them.
  std::span<const LocalIndex> rows() const { return rows_; }
  /// Of all a row's stretches together.
  std::span<const LocalIndex> lengths() const { return lengths_; }

  /// The whole rows, if no column is in two stretches of one. A panel stays under the limit.
  std::vector<Panel> merged(LocalIndex width, std::size_t limit) const;
  /// The stretches of some rows one above the other, and before that the panel without values whose
  /// product with it adds them up.
  std::pair<Panel, Panel> stacked(Extent range, LocalIndex width) const;

 private:
  struct Stretch {
    LocalIndex row;
    LocalIndex length;
  };

  struct Parcel {
    Buffer<Stretch> list;
    Buffer<LocalIndex> columns;
    Buffer<std::byte> values;
  };

  void exchange(const MatrixData& matrix, AddressOf address);
  void group_by_row(const Axis& axis);

  int threads_;
  std::size_t bytes_;
  Parcel arrived_;
  Buffer<LocalIndex> rows_;
  Buffer<LocalIndex> lengths_;
  Buffer<std::size_t> starts_;  // Of each row's stretches.
  Buffer<Extent> by_row_;       // Where each lies in the parcel.
};

}  // namespace skerry::detail
