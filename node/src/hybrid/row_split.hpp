#pragma once

#include "hybrid/processors.hpp"
#include "skerry/detail/panels.hpp"

namespace skerry::detail::hybrid {

/// Deals rows to the two processors. The CPU takes those whose work strays furthest from the usual,
/// since a device's lanes are busy only as long as their neighbours are.
class RowSplit {
 public:
  /// The CPU gets about `share` of the work.
  RowSplit(std::span<const LocalIndex> work_by_row, double share);

  Side side_of(std::size_t row) const {
    return test_bit(on_cpu_.data(), row) ? Side::cpu : Side::device;
  }
  std::span<const LocalIndex> cpu_rows() const { return cpu_rows_; }
  const Both<double>& work() const { return work_; }

  /// The other side's rows are left empty.
  Portion part_of(const Portion& portion, Side side) const;
  Panel part_of(const Panel& panel, Side side, std::size_t value_bytes = 0) const;

  /// The CPU's rows alone, numbered one after another.
  template <class Part, class... ValueBytes>
  Part packed(const Part& whole, ValueBytes... value_bytes) const {
    Part part = part_of(whole, Side::cpu, value_bytes...);
    pack(part.first_row, part.offsets);
    return part;
  }

 private:
  void pack(LocalIndex& first_row, Buffer<LocalIndex>& offsets) const;

  Buffer<Word> on_cpu_;
  std::vector<LocalIndex> cpu_rows_;
  Both<double> work_;
};

/// Rows count from the top of each panel, and `to` must have just the room.
void copy_row(const Panel& from, std::size_t row, Panel& to, std::size_t to_row,
              std::size_t value_bytes);

/// Of portions or panels that cover the rows in order.
template <class Part>
std::vector<LocalIndex> row_lengths(const std::vector<Part>& parts) {
  std::vector<LocalIndex> lengths;
  for (const Part& part : parts) {
    const Rows rows = part.rows();
    for (LocalIndex row = 0; row < rows.height(); ++row) lengths.push_back(rows.length(row));
  }
  return lengths;
}

}  // namespace skerry::detail::hybrid
