// Sorting all entries at once would miss the cache on every move. So the rows are cut into bands
// of about equal weight, each batch of entries is grouped by band, and each band is then
// collected, sorted and merged within the cache.

#include "skerry/detail/block_builder.hpp"

#include <omp.h>

#include <bit>
#include <numeric>
#include <type_traits>
#include <utility>

#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/parallel.hpp"
#include "sort_by_key.hpp"

namespace skerry::detail {
namespace {

constexpr std::size_t largest_batch = std::size_t{1} << 21;

template <class T>
constexpr bool has_values = !std::is_same_v<T, NoValue>;

template <class T>
using Batches = std::vector<Buffer<BlockEntry<T>>>;

struct Band {
  LocalIndex first_row;
  LocalIndex rows;
  std::size_t entries;
};

// Entries are counted by cell, a few whole words of rows, and a band is a run of cells.
class Bands {
 public:
  template <class T>
  Bands(const Batches<T>& batches, const Axis& rows, int threads)
      : cell_shift_(std::max(6, static_cast<int>(std::bit_width(rows.size())) - 16)),
        band_of_cell_((rows.size() >> cell_shift_) + 1) {
    std::vector<std::size_t> weights(band_of_cell_.size());
    parallel_tasks(threads, batches.size(), [&](std::size_t batch) {
      std::vector<LocalIndex> counts(weights.size());
      for (const BlockEntry<T>& entry : batches[batch]) ++counts[entry.row >> cell_shift_];
#pragma omp critical(skerry_cell_weights)
      for (std::size_t cell = 0; cell < counts.size(); ++cell) weights[cell] += counts[cell];
    });
    entries_ = std::accumulate(weights.begin(), weights.end(), std::size_t{0});

    const std::size_t heaviest = std::max<std::size_t>(1 << 16, entries_ >> 10);
    constexpr LocalIndex widest = 1 << 17;
    for (LocalIndex cell = 0; cell < weights.size(); ++cell) {
      if (weights[cell] == 0) continue;
      const LocalIndex row = cell << cell_shift_;
      if (list_.empty() || list_.back().entries + weights[cell] > heaviest ||
          row - list_.back().first_row >= widest) {
        list_.push_back({row, 0, 0});
      }
      list_.back().rows = row - list_.back().first_row + (LocalIndex{1} << cell_shift_);
      list_.back().entries += weights[cell];
      band_of_cell_[cell] = static_cast<LocalIndex>(list_.size() - 1);
    }
  }

  std::size_t size() const {
    return list_.size();
  }
  std::size_t entries() const {
    return entries_;
  }
  const Band& operator[](std::size_t band) const {
    return list_[band];
  }
  LocalIndex of_row(LocalIndex row) const {
    return band_of_cell_[row >> cell_shift_];
  }

 private:
  int cell_shift_;
  std::vector<LocalIndex> band_of_cell_;
  std::vector<Band> list_;
  std::size_t entries_ = 0;
};

// For each batch, where each band's entries start, and then its size.
using BandStarts = std::vector<std::vector<LocalIndex>>;

template <class T>
BandStarts group_by_band(Batches<T>& batches, const Bands& bands, int threads) {
  BandStarts starts(batches.size(), std::vector<LocalIndex>(bands.size() + 1));
  Batches<T> spares(to_size(threads));
  parallel_tasks(threads, batches.size(), [&](std::size_t b) {
    Buffer<BlockEntry<T>>& batch = batches[b];
    Buffer<BlockEntry<T>>& spare = spares[to_size(omp_get_thread_num()) % spares.size()];
    if (spare.size() != batch.size()) spare = Buffer<BlockEntry<T>>(batch.size());
    for (const BlockEntry<T>& entry : batch) ++starts[b][bands.of_row(entry.row) + 1];
    std::partial_sum(starts[b].begin(), starts[b].end(), starts[b].begin());
    std::vector<LocalIndex> next = starts[b];
    for (const BlockEntry<T>& entry : batch) spare[next[bands.of_row(entry.row)]++] = entry;
    std::swap(batch, spare);
  });
  return starts;
}

// One band's rows, sorted and merged. An object serves one band after another.
template <class T>
class SortedBand {
 public:
  SortedBand(const Axis& columns, Repeats repeats)
      : columns_(columns),
        piece_bits_(static_cast<int>(std::bit_width(to_size(columns.pieces - 1)))),
        repeats_(repeats) {}

  void collect(const Batches<T>& batches, const BandStarts& starts, std::size_t number,
               const Band& band) {
    const auto for_each_entry = [&](auto visit) {
      for (std::size_t b = 0; b < batches.size(); ++b) {
        std::for_each(&batches[b][starts[b][number]], &batches[b][starts[b][number + 1]], visit);
      }
    };
    first_row_ = band.first_row;
    ends_.assign(band.rows, 0);
    for_each_entry([&](const BlockEntry<T>& entry) { ++ends_[entry.row - first_row_]; });
    std::size_t total = 0;
    for (std::size_t& end : ends_) total += std::exchange(end, total);
    if (items_.size() < total || items_.size() > 4 * total) items_ = Buffer<Item>(total);
    for_each_entry([&](const BlockEntry<T>& entry) {
      items_[ends_[entry.row - first_row_]++] = {key_of(entry.column), entry.value};
    });
  }

  // Also marks the rows that have entries.
  void sort_and_merge(Word* stored) {
    lengths_.clear();
    surplus_.clear();
    kept_ = 0;
    std::size_t begin = 0;
    for (std::size_t row = 0; row < ends_.size(); begin = ends_[row++]) {
      if (ends_[row] == begin) continue;
      const std::span<Item> items(&items_[begin], ends_[row] - begin);
      sort_by_key(items, columns_.shift + piece_bits_, scratch_);
      const std::size_t first = kept_;
      items_[kept_++] = items.front();
      for (const Item& item : items.subspan(1)) keep_or_merge(item, row, first);
      lengths_.push_back(static_cast<LocalIndex>(kept_ - first));
      set_bit(stored, first_row_ + row);
    }
    carries_.require_none();
  }

  std::size_t rows() const { return lengths_.size(); }
  std::size_t entries() const { return kept_; }
  const std::vector<Surplus>& surplus() const { return surplus_; }

  void write(LocalIndex* lengths, LocalIndex* columns, T* values) const {
    std::copy(lengths_.begin(), lengths_.end(), lengths);
    for (std::size_t i = 0; i < kept_; ++i) {
      columns[i] = column_of(items_[i].key);
      if constexpr (has_values<T>) values[i] = items_[i].value;
    }
  }

 private:
  struct Item {
    LocalIndex key;
    [[no_unique_address]] T value;
  };

  // Keys order the columns by place, and then by piece.
  LocalIndex key_of(LocalIndex column) const {
    return columns_.place_of(column) << piece_bits_ | columns_.piece_of(column);
  }
  LocalIndex column_of(LocalIndex key) const {
    return (key & ((LocalIndex{1} << piece_bits_) - 1)) << columns_.shift | key >> piece_bits_;
  }

  // The kept items of its row begin at `first`.
  void keep_or_merge(Item item, std::size_t row, std::size_t first) {
    Item& last = items_[kept_ - 1];
    const bool is_new = item.key != last.key;
    if constexpr (std::is_same_v<T, double>) {
      if (!is_new && repeats_ == Repeats::keep_lightest) {
        set_aside({static_cast<LocalIndex>(first_row_ + row),
                   static_cast<LocalIndex>(kept_ - 1 - first), std::max(last.value, item.value)});
      }
    }
    if constexpr (has_values<T>) {
      if (!is_new && repeats_ == Repeats::add) carries_.note(kept_, last.value, item.value);
      if (!is_new) last.value = merged(last.value, item.value, repeats_);
    }
    items_[kept_] = item;
    kept_ += is_new;
  }

  void set_aside(const Surplus& more) {
    Surplus* last = surplus_.empty() ? nullptr : &surplus_.back();
    if (last != nullptr && last->row == more.row && last->at == more.at &&
        std::isfinite(last->value + more.value)) {
      last->value += more.value;
    } else {
      surplus_.push_back(more);
    }
  }

  Axis columns_;
  int piece_bits_;
  Repeats repeats_;
  LocalIndex first_row_ = 0;
  std::vector<std::size_t> ends_;
  Buffer<Item> items_;
  std::vector<Item> scratch_;
  std::vector<LocalIndex> lengths_;
  std::vector<Surplus> surplus_;
  std::size_t kept_ = 0;
  Carries carries_;
};

}  // namespace

template <class T>
void BlockBuilder<T>::add(std::span<const BlockEntry<T>> entries) {
  while (!entries.empty()) {
    if (room_ == 0) {
      const std::size_t doubled = batches_.empty() ? 0 : 2 * batches_.back().size();
      room_ = std::min(largest_batch, std::max(entries.size(), doubled));
      batches_.emplace_back(room_);
    }
    const std::size_t count = std::min(room_, entries.size());
    BlockEntry<T>* to = batches_.back().end() - room_;
    parallel_shares(threads_for(count, threads_), count,
                    [&](std::size_t, std::size_t begin, std::size_t end) {
                      std::copy(entries.data() + begin, entries.data() + end, to + begin);
                    });
    entries = entries.subspan(count);
    room_ -= count;
  }
}

template <class T>
Block<T> BlockBuilder<T>::finish(Repeats repeats, std::size_t shard_limit) && {
  if (room_ > 0) batches_.back().truncate(batches_.back().size() - room_);
  const Bands bands(batches_, rows_, threads_);
  const BandStarts starts = group_by_band(batches_, bands, threads_);

  Buffer<Word> stored(rows_.words());
  Buffer<LocalIndex> lengths(std::min<std::size_t>(rows_.size(), bands.entries()));
  Buffer<LocalIndex> columns(bands.entries());
  Buffer<T> values(has_values<T> ? bands.entries() : 0);
  std::vector<std::vector<Surplus>> surplus;

  // A wave of bands is sorted at once. Only then is it known where each belongs in the result.
  std::vector<SortedBand<T>> wave;
  wave.reserve(2 * static_cast<std::size_t>(threads_));
  for (int i = 0; i < 2 * threads_; ++i) wave.emplace_back(columns_, repeats);
  std::size_t rows_done = 0;
  std::size_t entries_done = 0;
  for (std::size_t first = 0; first < bands.size(); first += wave.size()) {
    const std::size_t count = std::min(wave.size(), bands.size() - first);
    parallel_tasks(threads_, count, [&](std::size_t i) {
      wave[i].collect(batches_, starts, first + i, bands[first + i]);
      wave[i].sort_and_merge(stored.data());
    });
    for (std::size_t b = 0; b < batches_.size(); ++b) {
      batches_[b].release_front(starts[b][first + count]);
    }
    std::vector<std::pair<std::size_t, std::size_t>> places;
    for (std::size_t i = 0; i < count; ++i) {
      places.emplace_back(rows_done, entries_done);
      rows_done += wave[i].rows();
      entries_done += wave[i].entries();
      if (!wave[i].surplus().empty()) surplus.push_back(wave[i].surplus());
    }
    parallel_tasks(threads_, count, [&](std::size_t i) {
      const auto [row, entry] = places[i];
      wave[i].write(&lengths[row], &columns[entry], has_values<T> ? &values[entry] : nullptr);
    });
  }
  batches_.clear();

  Block<T> block{{rows_, columns_, IndexSet(std::move(stored)), {}}, {}, std::move(surplus)};
  columns.truncate(entries_done);
  cut_into_shards(block.pattern, lengths, std::move(columns), shard_limit);
  if constexpr (has_values<T>) {
    values.truncate(entries_done);
    block.values = deal_to_shards(block.pattern.shards, std::move(values));
  }
  return block;
}

template class BlockBuilder<NoValue>;
template class BlockBuilder<float>;
template class BlockBuilder<double>;
template class BlockBuilder<std::int64_t>;
template class BlockBuilder<bool>;
template class BlockBuilder<Complex>;

}  // namespace skerry::detail
