// Only the copies are checked, so the block is sound even if the caller's arrays change meanwhile.

#include "layout/csr_assembly.hpp"

#include <array>
#include <limits>

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

// What does not fit becomes a number that no check lets pass.
template <class I>
LocalIndex saturated(I number) {
  using Unsigned = std::make_unsigned_t<I>;
  return static_cast<LocalIndex>(
      std::min<Unsigned>(static_cast<Unsigned>(number), std::numeric_limits<LocalIndex>::max()));
}

template <class I>
IndexSet rows_with_entries(std::span<const I> offsets, const Axis& axis, int threads) {
  const std::size_t rows = offsets.size() - 1;
  Buffer<Word> stored(axis.words());
  parallel_shares(threads_for(rows, threads), words_for(rows),
                  [&](std::size_t, std::size_t begin, std::size_t end) {
                    for (std::size_t word = begin; word < end; ++word) {
                      std::array<bool, word_bits> has_entries{};
                      const I* bounds = &offsets[word * word_bits];
                      const std::size_t count =
                          std::min<std::size_t>(word_bits, rows - word * word_bits);
                      for (std::size_t bit = 0; bit < count; ++bit)
                        has_entries[bit] = bounds[bit] != bounds[bit + 1];
                      stored[word] = word_of(has_entries);
                    }
                  });
  return IndexSet(std::move(stored));
}

bool rise_strictly(std::span<const LocalIndex> offsets) {
  LocalIndex falls = 0;
  for (std::size_t i = 1; i < offsets.size(); ++i) falls += offsets[i] <= offsets[i - 1];
  return falls == 0;
}

// Of the stored rows between these `bounds`. Columns may fall only where a row begins.
template <class I>
bool copy_rows(const I* given, std::span<const LocalIndex> bounds, LocalIndex width,
               LocalIndex* columns) {
  const std::size_t begin = bounds.front();
  const std::size_t end = bounds.back();
  LocalIndex strays = 0;
  for (std::size_t at = begin; at < end; ++at)
    strays += (columns[at] = saturated(given[at])) >= width;
  LocalIndex falls = 0;
  for (std::size_t at = begin + 1; at < end; ++at) falls += columns[at] <= columns[at - 1];
  for (const LocalIndex at : bounds.subspan(1, bounds.size() - 2))
    falls -= columns[at] <= columns[at - 1];
  return strays == 0 && falls == 0;
}

template <class I>
std::optional<Pattern> copied_pattern(CsrView<I> csr, int threads) {
  const auto size = static_cast<LocalIndex>(csr.offsets.size() - 1);
  const Axis axis = Axis::of(1, size);
  IndexSet stored = rows_with_entries(csr.offsets, axis, threads);
  Buffer<LocalIndex> offsets(stored.size() + std::size_t{1});
  stored.for_each(threads_for(size, threads), [&](LocalIndex row, LocalIndex slot) {
    offsets[slot] = saturated(csr.offsets[row]);
  });
  offsets[stored.size()] = saturated(csr.offsets.back());
  if (offsets[0] != 0 || offsets[stored.size()] != csr.columns.size() || !rise_strictly(offsets))
    return std::nullopt;

  Buffer<LocalIndex> columns(csr.columns.size());
  std::atomic<bool> is_sound = true;
  const auto slot_from = [&](std::size_t at) {
    return to_size(std::ranges::lower_bound(offsets, at) - offsets.begin());
  };
  parallel_shares(threads_for(columns.size(), threads), columns.size(),
                  [&](std::size_t, std::size_t begin, std::size_t end) {
                    constexpr std::size_t cached = 1024;  // Rows.
                    const std::size_t last = slot_from(end);
                    for (std::size_t slot = slot_from(begin); slot < last && is_sound;
                         slot += cached) {
                      const std::span bounds(&offsets[slot], std::min(cached, last - slot) + 1);
                      if (!copy_rows(csr.columns.data(), bounds, size, columns.data()))
                        is_sound = false;
                    }
                  });
  if (!is_sound) return std::nullopt;
  return Pattern::of(axis, axis, std::move(stored), std::move(offsets), std::move(columns));
}

}  // namespace

template <class I>
std::shared_ptr<MatrixData> copied_matrix(const Grid& grid, CsrView<I> csr, MatrixOptions options) {
  const std::size_t entries = csr.columns.size();
  if (entries == 0 || csr.offsets.empty() || (options.values && csr.values.size() != entries))
    return nullptr;
  const auto in_order = Distribution::of_pieces(grid, csr.offsets.size() - 1);
  MatrixData matrix{Type::f64, in_order, in_order, options};
  if (entries >=
      std::min<std::size_t>(matrix.shard_limit(), std::numeric_limits<std::int32_t>::max()))
    return nullptr;
  grid.context().require_memory(
      static_cast<double>((entries + csr.offsets.size()) * sizeof(LocalIndex) +
                          csr.values.size_bytes()),
      "building the matrix");
  const bool is_copied = grid.world().together([&] {
    std::optional<Pattern> pattern = copied_pattern(csr, grid.threads());
    if (!pattern) return false;
    Block<std::byte> block{std::move(*pattern), {}};
    if (options.values) {
      parallel_copy(grid.threads(), std::as_bytes(csr.values),
                    block.values.emplace_back(csr.values.size_bytes()).data());
    }
    matrix.set_block(std::move(block));
    return true;
  });
  return is_copied ? std::make_shared<MatrixData>(std::move(matrix)) : nullptr;
}

template std::shared_ptr<MatrixData> copied_matrix(const Grid&, CsrView<std::int32_t>,
                                                   MatrixOptions);
template std::shared_ptr<MatrixData> copied_matrix(const Grid&, CsrView<std::int64_t>,
                                                   MatrixOptions);

}  // namespace skerry::detail
