// A sampled row is never made. Its terms go into a small sketch (HyperLogLog), which counts their
// distinct columns over all stages.

#include "algebra/spgemm/estimate.hpp"

#include <cmath>

#include "algebra/spgemm/stages.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

class Sketch {
 public:
  void add(std::uint64_t hash) {
    std::uint8_t& longest = runs_[hash % size];
    longest = std::max(longest, static_cast<std::uint8_t>(std::countl_zero(hash) + 1));
  }

  double distinct() const {
    constexpr double bias = 0.7213 / (1 + 1.079 / size);
    double sum = 0;
    for (const std::uint8_t run : runs_)
      sum += 1 / static_cast<double>(std::uint64_t{1} << (run & 63));
    const double many = bias * size * size / sum;
    const auto unused = static_cast<double>(std::ranges::count(runs_, 0));
    return many < 2.5 * size && unused > 0 ? size * std::log(size / unused) : many;
  }

 private:
  static constexpr std::size_t size = 128;

  std::array<std::uint8_t, size> runs_{};
};

}  // namespace

ProductSize estimate_block(const MatrixData& a, const MatrixData& b) {
  const Grid& grid = a.grid();
  const Pattern& pattern = a.block().pattern;
  // A row that is longer than the others by a factor is that much likelier to be drawn.
  const std::size_t rows = std::min(grid.along_row().sum(a.rows->active_places()),
                                    grid.along_row().sum(std::size_t{pattern.stored.size()}));
  const double wanted = std::clamp(static_cast<double>(rows) / 128, 64.0, 512.0);
  const double per_row = wanted / static_cast<double>(std::max<std::size_t>(rows, 1));
  const double per_entry = grid.shape().columns > 1
                               ? 0  // The ranks that share a row could not agree on it.
                               : wanted / static_cast<double>(pattern.entries() + 1);
  const auto chance_of = [&](LocalIndex row) {
    const std::size_t length = per_entry > 0 ? pattern.row_at(pattern.stored.slot(row)).size() : 0;
    return std::min(std::max(per_row, per_entry * static_cast<double>(length)), 1.0);
  };
  const auto kept = [&](LocalIndex row, LocalIndex slot) {
    const bool drawn =
        static_cast<double>(mix(row + std::uint64_t{1}) >> 11) < 0x1p53 * chance_of(row);
    return drawn ? pattern.row_at(slot).size() : 0;
  };
  const MatrixData sample = trimmed(a, kept, false);

  Stages stages(sample, b, false, 0);
  std::vector<Sketch> sketches;
  std::vector<double> terms;
  Buffer<LocalIndex> drawn;
  grid.world().together([&] {
    drawn = stages.rows().list();
    sketches.resize(drawn.size());
    terms.resize(drawn.size());
  });
  stages.for_each([&](const Panel& left, const Panel& right) {
    parallel_tasks(grid.threads(), drawn.size(), [&](std::size_t i) {
      Sketch sketch = sketches[i];
      for (const LocalIndex inner : left.rows().row(i)) {
        terms[i] += right.rows().length(inner);
        for (const LocalIndex column : right.rows().row(inner))
          sketch.add(mix((i + 1) << 32 | column));
      }
      sketches[i] = sketch;
    });
  });
  ProductSize size;
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    size.terms += terms[i] / chance_of(drawn[i]);
    size.entries += std::min(sketches[i].distinct(), terms[i]) / chance_of(drawn[i]);
  }
  return size;
}

}  // namespace skerry::detail
