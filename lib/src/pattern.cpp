#include "skerry/detail/pattern.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

constexpr std::size_t batch_size = 256;

struct Cell {
  LocalIndex row;
  LocalIndex column;
};

// Calls `visit(row)` for each stored row, in the order that a row's entries take.
template <class Visit>
void for_each_row_by_place(const Pattern& pattern, Visit&& visit) {
  const Buffer<Word>& stored = pattern.stored.members();
  for (LocalIndex base = 0; base < pattern.rows.places; base += word_bits) {
    Word in_any_piece = 0;
    for (int piece = 0; piece < pattern.rows.pieces; ++piece) {
      in_any_piece |= stored[(pattern.rows.start(piece) + base) / word_bits];
    }
    for_each_bit(in_any_piece, [&](LocalIndex bit) {
      for (int piece = 0; piece < pattern.rows.pieces; ++piece) {
        const LocalIndex row = pattern.rows.start(piece) + base + bit;
        if (pattern.stored.contains(row)) visit(row);
      }
    });
  }
}

// Calls `visit(cells)` on the entries whose column has a place in [first, end), in that order.
// They come in batches, whose cache misses can overlap.
template <class Visit>
void for_each_batch_in(const Pattern& pattern, LocalIndex first, LocalIndex end, Visit&& visit) {
  std::array<Cell, batch_size> batch;
  std::size_t count = 0;
  for_each_row_by_place(pattern, [&](LocalIndex row) {
    const auto columns = pattern.row_at(pattern.stored.slot(row));
    const LocalIndex* column = first == 0 ? columns.data() : pattern.first_from(columns, first);
    for (; column != columns.data() + columns.size(); ++column) {
      if (pattern.columns.place_of(*column) >= end) break;
      batch[count++] = {row, *column};
      if (count == batch.size()) visit(std::span(batch.data(), std::exchange(count, 0)));
    }
  });
  visit(std::span(batch.data(), count));
}

// Replaces each cell's column by its slot, and starts to fetch that item of `by_slot`.
template <class T>
void look_up_slots(std::span<Cell> cells, const IndexSet& columns, const Buffer<T>& by_slot) {
  for (Cell& cell : cells) {
    cell.column = columns.slot(cell.column);
    prefetch(&by_slot[cell.column]);
  }
}

// Cuts the columns' places, at whole words, into ranges with about equal numbers of entries.
std::vector<LocalIndex> balanced_place_ranges(const Pattern& pattern, int parts) {
  constexpr std::size_t sampling = 61;
  std::vector<LocalIndex> sample;
  for (const Shard& shard : pattern.shards) {
    const std::size_t step = std::max(sampling, shard.columns.size() >> 16);
    for (std::size_t i = 0; i < shard.columns.size(); i += step) {
      sample.push_back(pattern.columns.place_of(shard.columns[i]) / word_bits * word_bits);
    }
  }
  std::sort(sample.begin(), sample.end());
  std::vector<LocalIndex> starts{0};
  for (int part = 1; part < parts; ++part) {
    starts.push_back(sample[share_start(sample.size(), part, parts)]);
  }
  starts.push_back(pattern.columns.places);
  return starts;
}

}  // namespace

Axis Axis::of(int pieces, std::size_t longest_piece) {
  const std::size_t places = round_up(std::max<std::size_t>(longest_piece, 1), word_bits);
  const int shift = std::countr_zero(std::bit_ceil(places));
  if (to_size(pieces) << shift > std::numeric_limits<LocalIndex>::max()) {
    throw Error(Fault::resources,
                fmt::format("{} pieces of {} rows along one side of the grid do not fit 32-bit "
                            "local indices; use a squarer grid",
                            pieces, longest_piece));
  }
  return {pieces, static_cast<LocalIndex>(places), shift};
}

IndexSet::IndexSet(Buffer<Word> members)
    : members_(std::move(members)), before_(members_.size() + 1) {
  for (std::size_t word = 0; word < members_.size(); ++word) {
    before_[word + 1] = before_[word] + count_bits(members_[word]);
  }
}

Buffer<LocalIndex> IndexSet::list() const {
  Buffer<LocalIndex> indices(size());
  for_each([&](LocalIndex index, LocalIndex slot) { indices[slot] = index; });
  return indices;
}

Pattern Pattern::of(Axis rows, Axis columns, IndexSet stored, Buffer<LocalIndex> offsets,
                    Buffer<LocalIndex> entries) {
  Pattern pattern{rows, columns, std::move(stored), {}};
  if (pattern.stored.size() == 0) return pattern;
  const Buffer<Word>& words = pattern.stored.members();
  std::size_t first = 0;
  std::size_t last = words.size() - 1;
  while (words[first] == 0) ++first;
  while (words[last] == 0) --last;
  pattern.shards.push_back(
      {static_cast<LocalIndex>(first * word_bits + to_size(std::countr_zero(words[first]))),
       static_cast<LocalIndex>(last * word_bits + to_size(std::bit_width(words[last]))), 0,
       std::move(offsets), std::move(entries)});
  return pattern;
}

std::size_t Pattern::entries_before(LocalIndex slot) const {
  std::size_t count = 0;
  for (const Shard& shard : shards) {
    if (slot <= shard.first_slot) break;
    count +=
        shard.offsets[std::min<std::size_t>(slot - shard.first_slot, shard.offsets.size() - 1)];
  }
  return count;
}

std::size_t Pattern::entries() const {
  std::size_t count = 0;
  for (const Shard& shard : shards) count += shard.columns.size();
  return count;
}

void cut_into_shards(Pattern& pattern, const Buffer<LocalIndex>& lengths,
                     Buffer<LocalIndex> columns, std::size_t limit) {
  limit = std::min<std::size_t>(limit, std::numeric_limits<std::int32_t>::max());
  std::vector<Shard>& shards = pattern.shards;
  std::size_t entries = 0;
  pattern.stored.for_each([&](LocalIndex row, LocalIndex slot) {
    // Strictly less, since the offsets number one more than the rows.
    if (shards.empty() || entries + lengths[slot] >= limit) {
      shards.push_back({row, row, slot, {}, {}});
      entries = 0;
    }
    entries += lengths[slot];
    shards.back().end_row = row + 1;
  });
  for (std::size_t s = 0; s < shards.size(); ++s) {
    const LocalIndex first = shards[s].first_slot;
    const LocalIndex end = s + 1 < shards.size() ? shards[s + 1].first_slot : pattern.stored.size();
    shards[s].offsets = Buffer<LocalIndex>(end - first + 1);
    std::partial_sum(lengths.data() + first, lengths.data() + end, shards[s].offsets.data() + 1);
  }
  auto parts = deal_to_shards(shards, std::move(columns));
  for (std::size_t s = 0; s < shards.size(); ++s) shards[s].columns = std::move(parts[s]);
}

// Each thread takes a range of the columns, so it needs neither atomics nor counters of its own,
// and the new rows come out sorted.
Pattern transposed(const Pattern& pattern, std::size_t shard_limit, int threads) {
  const int parts = threads_for(pattern.entries(), threads);
  const std::vector<LocalIndex> starts = balanced_place_ranges(pattern, parts);
  const auto for_each_batch = [&](auto visit) {
    parallel_tasks(parts, to_size(parts), [&](std::size_t part) {
      for_each_batch_in(pattern, starts[part], starts[part + 1], visit);
    });
  };

  Buffer<Word> used(pattern.columns.words());
  for_each_batch([&](std::span<Cell> cells) {
    for (const Cell cell : cells) set_bit(used.data(), cell.column);
  });
  Pattern result{pattern.columns, pattern.rows, IndexSet(std::move(used)), {}};
  const IndexSet& stored = result.stored;

  Buffer<LocalIndex> lengths(stored.size());
  for_each_batch([&](std::span<Cell> cells) {
    look_up_slots(cells, stored, lengths);
    for (const Cell cell : cells) ++lengths[cell.column];
  });
  Buffer<std::size_t> cursors(stored.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), cursors.begin(), std::size_t{0});
  Buffer<LocalIndex> rows(pattern.entries());
  for_each_batch([&](std::span<Cell> cells) {
    look_up_slots(cells, stored, cursors);
    std::array<LocalIndex*, batch_size> targets;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      targets[i] = &rows[cursors[cells[i].column]++];
      prefetch(targets[i]);
    }
    for (std::size_t i = 0; i < cells.size(); ++i) *targets[i] = cells[i].row;
  });

  cut_into_shards(result, lengths, std::move(rows), shard_limit);
  return result;
}

}  // namespace skerry::detail
