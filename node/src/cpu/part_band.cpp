#include "cpu/part_band.hpp"

#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

// Entries between asking for x and using it, which hides the way to the shared cache.
constexpr std::size_t lead = 64;

}  // namespace

PartBand::PartBand(const Portion& portion, Extent rows, std::span<const BandEntry> entries,
                   const SemiringCode& code)
    : code_(&code),
      first_row_(static_cast<LocalIndex>(portion.first_row + rows.offset)),
      height_(rows.count) {
  for (std::size_t row = rows.offset; row < rows.end(); ++row)
    has_hubs_ = has_hubs_ || portion.rows().length(row) > hub_length;
  std::vector<Csb::Block> blocks;
  Buffer<Csb::Cell> cells(entries.size() + lead);
  EntryOrder order(entries.size());
  for (LocalIndex at = 0; at < entries.size(); ++at) {
    const auto [part, row, entry] = entries[at];
    const LocalIndex column = portion.columns[entry];
    const LocalIndex first_column = column - column % Csb::longest_side;
    if (at == 0 || part != parts_.back() || first_column != first_columns_.back()) {
      blocks.push_back({first_row_, at});
      first_columns_.push_back(first_column);
      parts_.push_back(part);
    }
    cells[at] = {static_cast<std::uint16_t>(column), static_cast<std::uint16_t>(row)};
    order[at] = entry;
  }
  blocks.push_back({first_row_, static_cast<LocalIndex>(entries.size())});
  laid_ = {Csb{Csb::longest_side, Buffer<Csb::Block>(blocks), std::move(cells)},
           LaidValues(code.type, portion, portion.rows().part(rows), std::move(order), 1)};
}

void PartBand::load(BlockValues values) {
  has_values_ = !values.empty();
  if (has_values_ || !is_plain_real() || other_way_) laid_.values.load(values, 1);
}

void PartBand::prepare_transposed() {
  if (other_way_) return;
  const Csb& csb = std::get<Csb>(laid_.layout);
  Csb mirrored{csb.height, Buffer<Csb::Block>(std::span(csb.blocks)),
               Buffer<Csb::Cell>(csb.cells.size())};
  for (std::size_t block = 0; block < first_columns_.size(); ++block)
    mirrored.blocks[block].first_column = first_columns_[block];
  std::ranges::transform(csb.cells, mirrored.cells.begin(), [](Csb::Cell cell) {
    return Csb::Cell{cell.column, cell.row};
  });
  other_way_ = std::move(mirrored);
  if (!has_values_) load({});
}

void PartBand::face(bool transposed) {
  if (std::exchange(faces_transposed_, transposed) != transposed)
    std::swap(std::get<Csb>(laid_.layout), other_way_.value());
}

void PartBand::add(Extent blocks, const void* x, void* y) const {
  if (is_plain_real() && !faces_transposed_) {
    if (code_->type == Type::f64)
      return add_plain_real(blocks, as<double>(x), as<double>(y) + first_row_);
    if (has_hubs_) return add_with_hubs(blocks, as<float>(x), as<float>(y));
    return add_plain_real(blocks, as<float>(x), as<float>(y) + first_row_);
  }
  for (std::size_t block = blocks.offset; block < blocks.end(); ++block) {
    const std::size_t first = faces_transposed_ ? first_row_ : first_columns_[block];
    code_->cpu->add_transposed_block(laid_, block, as<std::byte>(x) + first * bytes_of(code_->type),
                                     y);
  }
}

bool PartBand::is_plain_real() const {
  return code_->is_plus_times && (code_->type == Type::f32 || code_->type == Type::f64);
}

// One running sum in single precision over a hub's row would lose digits.
void PartBand::add_with_hubs(Extent blocks, const float* x, float* y) const {
  std::array<double, tallest> sums;
  std::copy_n(y + first_row_, height_, sums.begin());
  add_plain_real(blocks, x, sums.data());
  for (std::size_t row = 0; row < height_; ++row)
    y[first_row_ + row] = static_cast<float>(sums[row]);
}

template <class T, class Sum>
void PartBand::add_plain_real(Extent blocks, const T* x, Sum* sums) const {
  has_values_ ? add_prefetching<true>(blocks, x, sums) : add_prefetching<false>(blocks, x, sums);
}

template <bool HasValues, class T, class Sum>
void PartBand::add_prefetching(Extent blocks, const T* x, Sum* sums) const {
  constexpr std::size_t stream_lead = 512;
  constexpr std::size_t stride = 8;
  const Csb& csb = std::get<Csb>(laid_.layout);
  const Csb::Cell* cells = csb.cells.data();
  const T* values = as<T>(laid_.values.bytes().data());
  for (std::size_t block = blocks.offset; block < blocks.end(); ++block) {
    const T* own = x + first_columns_[block];
    const T* next = x + first_columns_[std::min(block + 1, blocks.end() - 1)];
    const auto add_term = [&](std::size_t at, const T* wanted_later) {
      prefetch(wanted_later + cells[at + lead].row);
      sums[cells[at].column] += (HasValues ? values[at] : 1) * own[cells[at].row];
    };
    const std::size_t end = csb.blocks[block + 1].first_cell;
    std::size_t at = csb.blocks[block].first_cell;
    for (; at + lead + stride <= end; at += stride) {
      if (HasValues) prefetch(values + at + stream_lead);
      prefetch(cells + at + stream_lead);
#pragma GCC unroll 8
      for (std::size_t k = 0; k < stride; ++k) add_term(at + k, own);
    }
    for (; at < end; ++at) add_term(at, at + lead < end ? own : next);
  }
}

}  // namespace skerry::detail::cpu
