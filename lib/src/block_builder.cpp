// Sorting all entries at once would miss the cache on every move. So the rows are cut into bands
// of about equal weight, each batch of entries is grouped by band, and each band is then
// collected, sorted and merged within the cache.

#include "skerry/detail/block_builder.hpp"

#include <omp.h>

#include <array>
#include <bit>
#include <numeric>
#include <type_traits>
#include <utility>

#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"
#include "sorted_band.hpp"

namespace skerry::detail {
namespace {

constexpr std::size_t largest_batch = std::size_t{1} << 21;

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
    spare.grow(batch.size());
    spare.truncate(batch.size());
    for (const BlockEntry<T>& entry : batch) ++starts[b][bands.of_row(entry.row) + 1];
    std::partial_sum(starts[b].begin(), starts[b].end(), starts[b].begin());
    std::vector<LocalIndex> next = starts[b];
    // The places come first, so that their lines are on the way before any is written.
    std::array<BlockEntry<T>*, 256> places;
    for (std::size_t first = 0; first < batch.size(); first += places.size()) {
      const std::span entries(&batch[first], std::min(places.size(), batch.size() - first));
      for (std::size_t i = 0; i < entries.size(); ++i)
        prefetch((places[i] = &spare[next[bands.of_row(entries[i].row)]++]) + 4);
      for (std::size_t i = 0; i < entries.size(); ++i) *places[i] = entries[i];
    }
    std::swap(batch, spare);
  });
  return starts;
}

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
    parallel_copy(threads_, std::as_bytes(entries.first(count)), batches_.back().end() - room_);
    entries = entries.subspan(count);
    room_ -= count;
  }
}

template <class T>
void BlockBuilder<T>::add(const EntrySource<T>& source) {
  close_batch();
  const std::size_t length = std::clamp(divide_up(source.items, 2 * to_size(threads_)),
                                        largest_batch / 64, largest_batch / source.per_item - 64);
  const std::size_t first_batch = batches_.size();
  batches_.resize(first_batch + divide_up(source.items, length));
  parallel_chunks(threads_, source.items, length, [&](std::size_t begin, std::size_t end) {
    Buffer<BlockEntry<T>> batch((end - begin) * source.per_item);
    std::size_t count = 0;
    for (std::size_t item = begin; item < end; item += source.longest_stretch)
      count += source.make({item, std::min(source.longest_stretch, end - item)}, &batch[count]);
    batch.truncate(count);
    batches_[first_batch + begin / length] = std::move(batch);
  });
}

template <class T>
void BlockBuilder<T>::close_batch() {
  if (room_ > 0) batches_.back().truncate(batches_.back().size() - std::exchange(room_, 0));
}

template <class T>
Block<T> BlockBuilder<T>::finish(Repeats repeats, std::size_t shard_limit) && {
  close_batch();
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
      const std::size_t band = first + i;
      wave[i].collect(bands[band].first_row, bands[band].rows, [&](auto visit) {
        for (std::size_t b = 0; b < batches_.size(); ++b) {
          if (b + 1 < batches_.size()) prefetch(&batches_[b + 1][starts[b + 1][band]]);
          std::for_each(&batches_[b][starts[b][band]], &batches_[b][starts[b][band + 1]], visit);
        }
      });
      wave[i].sort_and_merge([&](LocalIndex row) { set_bit(stored.data(), row); });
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
template class BlockBuilder<std::int32_t>;
template class BlockBuilder<std::int64_t>;
template class BlockBuilder<bool>;
template class BlockBuilder<Complex>;

}  // namespace skerry::detail
