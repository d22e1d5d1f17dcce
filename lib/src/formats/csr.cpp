#include "skerry/detail/formats/csr.hpp"

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {

Columns Columns::room_for(const Rows& rows, std::size_t count, bool may_slope, int threads) {
  struct Reach {
    Index least = max_dimension;
    Index most = -max_dimension;

    bool fits() const { return most - least <= std::numeric_limits<std::uint16_t>::max(); }
    void take(Index low, Index high) { *this = {std::min(least, low), std::max(most, high)}; }
  };
  const int parts = threads_for(rows.height(), threads);
  for (LocalIndex slope = 0; slope <= LocalIndex{may_slope}; ++slope) {
    std::vector<Reach> reaches(to_size(parts));
    parallel_shares(parts, rows.height(),
                    [&](std::size_t part, std::size_t begin, std::size_t end) {
                      Reach reach;
                      for (std::size_t row = begin; row < end && reach.fits(); ++row) {
                        const auto shift = static_cast<Index>(slope * row);
                        if (rows.length(row) > 0)
                          reach.take(rows.row(row).front() - shift, rows.row(row).back() - shift);
                      }
                      reaches[part] = reach;
                    });
    Reach all;
    for (const Reach& reach : reaches) all.take(reach.least, reach.most);
    if (all.fits() && count > 0)
      return {{}, Buffer<std::uint16_t>(count), static_cast<LocalIndex>(all.least), slope};
  }
  return {Buffer<LocalIndex>(count)};
}

Csr Csr::of(const Rows& rows, bool may_slope, int threads) {
  return in(Columns::room_for(rows, rows.entries(), may_slope, threads), rows, threads);
}

Csr Csr::in(Columns room, const Rows& rows, int threads) {
  Csr csr{rows.height(), Buffer<LocalIndex>(rows.offsets.size()), std::move(room)};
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
