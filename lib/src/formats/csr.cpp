#include "skerry/detail/formats/csr.hpp"

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {

Columns Columns::room_for(const Rows& rows, std::size_t count, bool may_slope) {
  for (LocalIndex slope = 0; slope <= LocalIndex{may_slope}; ++slope) {
    Index least = max_dimension;
    Index most = -max_dimension;
    const auto fits = [&] { return most - least <= std::numeric_limits<std::uint16_t>::max(); };
    for (LocalIndex row = 0; row < rows.height() && fits(); ++row) {
      if (rows.length(row) == 0) continue;
      least = std::min(least, rows.row(row).front() - Index{slope} * row);
      most = std::max(most, rows.row(row).back() - Index{slope} * row);
    }
    if (fits() && count > 0)
      return {{}, Buffer<std::uint16_t>(count), static_cast<LocalIndex>(least), slope};
  }
  return {Buffer<LocalIndex>(count)};
}

Csr Csr::of(const Rows& rows, bool may_slope, int threads) {
  Csr csr{rows.height(), Buffer<LocalIndex>(rows.offsets.size()),
          Columns::room_for(rows, rows.entries(), may_slope)};
  parallel_chunks(threads, rows.height(), 1024, [&](std::size_t begin, std::size_t end) {
    for (auto row = static_cast<LocalIndex>(begin); row < end; ++row) {
      LocalIndex at = rows.offsets[row] - rows.first();
      for (const LocalIndex column : rows.row(row)) csr.columns.set(at++, row, column);
      csr.offsets[row + 1] = at;
    }
  });
  return csr;
}

}  // namespace skerry::detail
