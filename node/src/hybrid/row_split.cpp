#include "hybrid/row_split.hpp"

#include <array>
#include <bit>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail::hybrid {
namespace {

constexpr int octaves = 33;

int octave_of(LocalIndex work) {
  return static_cast<int>(std::bit_width(work));
}

// That of the median row, of those that have work.
int usual_octave(const std::array<std::size_t, octaves>& rows, std::size_t working_rows) {
  int octave = 1;
  for (std::size_t seen = rows[1]; 2 * seen < working_rows;) seen += rows.at(to_size(++octave));
  return octave;
}

// How much of each octave's work the CPU gets.
std::array<double, octaves> cpu_quotas(std::span<const LocalIndex> work_by_row, double share) {
  std::array<std::size_t, octaves> rows{};
  std::array<double, octaves> quotas{};
  double left = 0;
  for (const LocalIndex work : work_by_row) {
    ++rows[to_size(octave_of(work))];
    quotas[to_size(octave_of(work))] += work;
    left += share * work;
  }
  const int usual = usual_octave(rows, work_by_row.size() - rows[0]);
  for (int away = octaves; away >= 0; --away) {
    for (int octave = usual + away; octave >= usual - away; octave -= std::max(2 * away, 1)) {
      if (octave < 0 || octave >= octaves) continue;
      double& quota = quotas[to_size(octave)];
      quota = std::min(quota, left);
      left -= quota;
    }
  }
  return quotas;
}

}  // namespace

RowSplit::RowSplit(std::span<const LocalIndex> work_by_row, double share)
    : on_cpu_(words_for(work_by_row.size())) {
  std::array<double, octaves> quotas = cpu_quotas(work_by_row, share);
  for (LocalIndex row = 0; row < work_by_row.size(); ++row) {
    const LocalIndex work = work_by_row[row];
    double& quota = quotas[to_size(octave_of(work))];
    if (2 * quota > work) {
      quota -= work;
      set_bit(on_cpu_.data(), row);
      cpu_rows_.push_back(row);
    }
    work_[side_of(row)] += work;
  }
}

Portion RowSplit::part_of(const Portion& portion, Side side) const {
  const Extent all_columns{0, portion.width};
  return trimmed(portion, {0, portion.rows().height()}, all_columns, [&](LocalIndex row) {
    return side_of(portion.first_row + row) == side ? all_columns : Extent{};
  });
}

Panel RowSplit::part_of(const Panel& panel, Side side, std::size_t value_bytes) const {
  const Rows rows = panel.rows();
  std::vector<LocalIndex> lengths(rows.height());
  for (LocalIndex row = 0; row < rows.height(); ++row)
    lengths[row] = side_of(panel.first_row + row) == side ? rows.length(row) : 0;
  if (panel.values == nullptr) value_bytes = 0;
  Panel part = Panel::with_room(panel.first_row, panel.width, lengths, value_bytes);
  for (LocalIndex row = 0; row < rows.height(); ++row) {
    if (lengths[row] > 0) copy_row(panel, row, part, row, value_bytes);
  }
  return part;
}

void RowSplit::pack(LocalIndex& first_row, Buffer<LocalIndex>& offsets) const {
  const auto first = std::ranges::lower_bound(cpu_rows_, first_row);
  const auto end = std::lower_bound(first, cpu_rows_.end(), first_row + offsets.size() - 1);
  Buffer<LocalIndex> packed(to_size(end - first) + 1);
  std::transform(first, end, packed.begin() + 1,
                 [&](LocalIndex row) { return offsets[row - first_row + 1]; });
  offsets = std::move(packed);
  first_row = static_cast<LocalIndex>(first - cpu_rows_.begin());
}

void copy_row(const Panel& from, std::size_t row, Panel& to, std::size_t to_row,
              std::size_t value_bytes) {
  const auto columns = from.rows().row(row);
  std::ranges::copy(columns, to.own_columns.data() + to.offsets[to_row]);
  std::copy_n(from.values + from.offsets[row] * value_bytes, columns.size() * value_bytes,
              to.own_values.data() + to.offsets[to_row] * value_bytes);
}

}  // namespace skerry::detail::hybrid
