// The short ways to a block, which put each entry straight into its row.

#include <array>
#include <limits>
#include <numeric>
#include <optional>

#include "sorted_band.hpp"

namespace skerry::detail {
namespace {

// Rows that a thread takes at a time.
constexpr std::size_t words_in_band = 64;

template <class T>
class DirectBuilder {
 public:
  DirectBuilder(const EntrySource<T>& source, const BlockRecipe& recipe)
      : source_(source), recipe_(recipe) {}

  // Nothing unless each item has one entry, and their rows ascend.
  std::optional<Block<T>> by_copying() && {
    const int parts = threads_for(source_.items, threads_);
    counts_.emplace_back(recipe_.rows.size());
    std::vector<Share> shares(to_size(parts));
    std::atomic<bool> ascends = true;
    parallel_shares(parts, source_.items,
                    [&](std::size_t part, std::size_t begin, std::size_t end) {
                      shares[part] = copy_share(begin, end, ascends);
                    });
    LocalIndex last_row = 0;
    for (const Share& share : shares) {
      if (!ascends || share.first_row < std::exchange(last_row, share.last_row))
        return std::nullopt;
      counts_[0][share.first_row] += share.first_count;
    }
    lay_out_rows();
    return std::move(*this).sorted();
  }

  // Each part needs a counter for every row.
  Block<T> by_counting() && {
    const std::size_t affordable = 2 + 2 * source_.most_entries() / recipe_.rows.size();
    const auto parts =
        static_cast<int>(std::min(affordable, to_size(threads_for(source_.items, threads_))));
    counts_.resize(to_size(parts));
    parallel_shares(
        parts, source_.items, [&](std::size_t part, std::size_t begin, std::size_t end) {
          LocalIndex* counts = (counts_[part] = Buffer<LocalIndex>(recipe_.rows.size())).data();
          for_each_stretch(begin, end, [&](std::span<const Entry> entries) {
            for (const Entry& entry : entries) ++counts[entry.row];
          });
        });
    lay_out_rows();
    parallel_shares(parts, source_.items,
                    [&](std::size_t part, std::size_t begin, std::size_t end) {
                      LocalIndex* next = counts_[part].data();
                      for_each_stretch(begin, end, [&](std::span<const Entry> entries) {
                        for (const Entry& entry : entries) put(next[entry.row]++, entry);
                      });
                    });
    return std::move(*this).sorted();
  }

 private:
  using Entry = BlockEntry<T>;

  // Its first row may have begun in the share before.
  struct Share {
    LocalIndex first_row = 0;
    LocalIndex first_count = 0;
    LocalIndex last_row = 0;
  };

  template <class Visit>
  void for_each_stretch(std::size_t begin, std::size_t end, Visit&& visit) const {
    constexpr std::size_t length = EntrySource<T>::longest_stretch;
    std::array<Entry, length * EntrySource<T>::most_per_item> entries;
    for (; begin < end; begin += length) {
      const std::size_t count =
          source_.make({begin, std::min(length, end - begin)}, entries.data());
      visit(std::span<const Entry>(entries.data(), count));
    }
  }

  void put(std::size_t at, const Entry& entry) {
    columns_[at] = entry.column;
    if constexpr (has_values<T>) values_[at] = entry.value;
  }

  Share copy_share(std::size_t begin, std::size_t end, std::atomic<bool>& ascends) {
    LocalIndex* counts = counts_[0].data();
    Share share;
    std::size_t at = begin;
    LocalIndex run = 0;
    for_each_stretch(begin, end, [&](std::span<const Entry> entries) {
      if (entries.empty() || !ascends) return;
      if (at == begin) share.first_row = share.last_row = entries.front().row;
      const LocalIndex first_row = share.first_row;
      LocalIndex row = share.last_row;
      LocalIndex length = run;
      bool falls = false;
      for (const Entry& entry : entries) {
        falls |= entry.row < row;
        length = (length & (entry.row == row ? ~0U : 0U)) + 1;
        row = entry.row;
        // Threads whose rows do not ascend may meet.
        std::atomic_ref(row == first_row ? share.first_count : counts[row])
            .store(length, std::memory_order_relaxed);
      }
      for (const Entry& entry : entries) put(at++, entry);
      share.last_row = row;
      run = length;
      if (falls) ascends = false;
    });
    if (at != end) ascends = false;
    return share;
  }

  template <class Work>
  void for_each_band(Work&& work) const {
    parallel_chunks(threads_, words_, words_in_band, [&](std::size_t begin, std::size_t end) {
      work(begin / words_in_band, Extent{begin, end - begin});
    });
  }

  // Turns each part's count of a row into the place of its first entry there.
  void lay_out_rows() {
    Buffer<Word> stored(words_);
    std::vector<LocalIndex> starts(bands_ + 1);
    for_each_band([&](std::size_t band, Extent words) {
      LocalIndex entries = 0;
      for (const Buffer<LocalIndex>& counts : counts_) {
        for (std::size_t word = words.offset; word < words.end(); ++word) {
          std::array<bool, word_bits> has_entries;
          for (std::size_t bit = 0; bit < word_bits; ++bit) {
            entries += counts[word * word_bits + bit];
            has_entries[bit] = counts[word * word_bits + bit] != 0;
          }
          stored[word] |= word_of(has_entries);
        }
      }
      starts[band + 1] = entries;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    stored_ = IndexSet(std::move(stored));
    offsets_ = Buffer<LocalIndex>(stored_.size() + std::size_t{1});
    offsets_[stored_.size()] = starts.back();
    for_each_band([&](std::size_t band, Extent words) {
      LocalIndex next = starts[band];
      stored_.for_each_in(words, [&](LocalIndex row, LocalIndex slot) {
        offsets_[slot] = next;
        for (Buffer<LocalIndex>& counts : counts_) next += std::exchange(counts[row], next);
      });
    });
  }

  // Columns may fall only where a row begins.
  bool is_sorted(Extent slots) const {
    LocalIndex falls = 0;
    for (std::size_t at = offsets_[slots.offset] + 1, end = offsets_[slots.end()]; at < end; ++at)
      falls += columns_[at] <= columns_[at - 1];
    for (std::size_t slot = slots.offset + 1; slot < slots.end(); ++slot)
      falls -= columns_[offsets_[slot]] <= columns_[offsets_[slot] - 1];
    return falls == 0;
  }

  // It leaves the offsets as they are, and so a gap where it has merged repeats.
  void sort(SortedBand<T>& sorter, Extent words, LocalIndex* lengths) {
    const auto first_row = static_cast<LocalIndex>(words.offset * word_bits);
    sorter.collect(first_row, static_cast<LocalIndex>(words.count * word_bits), [&](auto visit) {
      stored_.for_each_in(words, [&](LocalIndex row, LocalIndex slot) {
        for (LocalIndex at = offsets_[slot]; at < offsets_[slot + 1]; ++at)
          visit(Entry{row, columns_[at], has_values<T> ? values_[at] : T{}});
      });
    });
    sorter.sort_and_merge([](LocalIndex) {});
    const std::size_t slot = stored_.slots_in(words).offset;
    sorter.write(lengths + slot, &columns_[offsets_[slot]],
                 has_values<T> ? &values_[offsets_[slot]] : nullptr);
  }

  Block<T> sorted() && {
    counts_.clear();
    Buffer<LocalIndex> lengths(stored_.size());
    std::vector<LocalIndex> gaps(bands_);
    std::vector<std::vector<Surplus>> surplus(bands_);
    std::vector<std::optional<SortedBand<T>>> sorters(to_size(threads_));
    parallel_lanes(threads_, std::min(sorters.size(), bands_), bands_,
                   [&](std::size_t lane, std::size_t band) {
                     const Extent slots = stored_.slots_in(words_of(band));
                     if (is_sorted(slots)) return;
                     auto& sorter = sorters[lane];
                     if (!sorter) sorter.emplace(recipe_.columns, recipe_.repeats);
                     sort(*sorter, words_of(band), lengths.data());
                     gaps[band] = offsets_[slots.end()] - offsets_[slots.offset] -
                                  static_cast<LocalIndex>(sorter->entries());
                     surplus[band] = sorter->surplus();
                   });
    close_gaps(gaps, lengths);
    std::erase_if(surplus, [](const std::vector<Surplus>& band) { return band.empty(); });

    Block<T> block{Pattern::of(recipe_.rows, recipe_.columns, std::move(stored_),
                               std::move(offsets_), std::move(columns_)),
                   {},
                   std::move(surplus)};
    if (has_values<T> && !block.pattern.shards.empty()) block.values.push_back(std::move(values_));
    return block;
  }

  void close_gaps(const std::vector<LocalIndex>& gaps, const Buffer<LocalIndex>& lengths) {
    LocalIndex shift = 0;
    for (std::size_t band = 0; band < bands_; shift += gaps[band++]) {
      const Extent slots = stored_.slots_in(words_of(band));
      const LocalIndex begin = offsets_[slots.offset];
      const LocalIndex end = offsets_[slots.end()] - gaps[band];
      if (shift > 0) {
        std::copy(&columns_[begin], &columns_[end], &columns_[begin - shift]);
        if constexpr (has_values<T>)
          std::copy(&values_[begin], &values_[end], &values_[begin - shift]);
      }
      if (gaps[band] > 0) {
        std::exclusive_scan(&lengths[slots.offset], &lengths[slots.end()], &offsets_[slots.offset],
                            begin - shift);
      } else if (shift > 0) {
        for (std::size_t slot = slots.offset; slot < slots.end(); ++slot) offsets_[slot] -= shift;
      }
    }
    const LocalIndex entries = offsets_[stored_.size()] -= shift;
    columns_.truncate(entries);
    values_.truncate(entries);
    columns_.release_rest();
    values_.release_rest();
  }

  Extent words_of(std::size_t band) const {
    return {band * words_in_band, std::min(words_in_band, words_ - band * words_in_band)};
  }

  const EntrySource<T>& source_;
  const BlockRecipe& recipe_;
  int threads_ = recipe_.threads;
  std::size_t words_ = recipe_.rows.words();
  std::size_t bands_ = divide_up(words_, words_in_band);
  std::vector<Buffer<LocalIndex>> counts_;  // By part, and then by row.
  IndexSet stored_;
  Buffer<LocalIndex> offsets_;
  Buffer<LocalIndex> columns_{source_.most_entries()};
  Buffer<T> values_{has_values<T> ? source_.most_entries() : 0};
};

}  // namespace

template <class T>
Block<T> build_block(const EntrySource<T>& source, Arrangement arrangement,
                     const BlockRecipe& recipe) {
  constexpr std::size_t cached = 8 << 20;
  const std::size_t entries = source.most_entries();
  const bool is_one_shard =
      entries < std::min<std::size_t>(recipe.shard_limit, std::numeric_limits<std::int32_t>::max());
  const bool affords_counters = recipe.rows.size() <= 8 * entries;
  if (is_one_shard && affords_counters) {
    if (arrangement == Arrangement::ascending && source.per_item == 1) {
      if (auto block = DirectBuilder(source, recipe).by_copying()) return std::move(*block);
    }
    if (arrangement != Arrangement::scattered || entries * sizeof(BlockEntry<T>) <= 2 * cached)
      return DirectBuilder(source, recipe).by_counting();
  }
  BlockBuilder<T> builder(recipe.rows, recipe.columns, recipe.threads);
  builder.add(source);
  return std::move(builder).finish(recipe.repeats, recipe.shard_limit);
}

template <class T>
void merge_repeats(Block<T>& block, std::span<const LocalIndex> places, const T* values,
                   const BlockRecipe& recipe) {
  if (places.empty()) return;
  const IndexSet& stored = block.pattern.stored;
  const Buffer<LocalIndex>& offsets = block.pattern.shards.front().offsets;
  const std::size_t words = stored.members().size();
  block.surplus.resize(divide_up(words, words_in_band));
  parallel_chunks(recipe.threads, words, words_in_band, [&](std::size_t begin, std::size_t end) {
    Merger<T> merger(recipe.repeats);
    auto i =
        to_size(std::ranges::lower_bound(places, offsets[stored.before()[begin]]) - places.begin());
    stored.for_each_in({begin, end - begin}, [&](LocalIndex row, LocalIndex slot) {
      for (; i < places.size() && places[i] < offsets[slot + 1]; ++i)
        merger.merge(block.values.front()[places[i]], values[i], row, places[i] - offsets[slot]);
    });
    block.surplus[begin / words_in_band] = merger.take_surplus();
  });
  std::erase_if(block.surplus, [](const std::vector<Surplus>& band) { return band.empty(); });
}

#define SKERRY_INSTANTIATE(T)                                                            \
  template Block<T> build_block(const EntrySource<T>&, Arrangement, const BlockRecipe&); \
  template void merge_repeats(Block<T>&, std::span<const LocalIndex>, const T*, const BlockRecipe&)

SKERRY_INSTANTIATE(NoValue);
SKERRY_INSTANTIATE(float);
SKERRY_INSTANTIATE(double);
SKERRY_INSTANTIATE(std::int32_t);
SKERRY_INSTANTIATE(std::int64_t);
SKERRY_INSTANTIATE(bool);
SKERRY_INSTANTIATE(Complex);
#undef SKERRY_INSTANTIATE

}  // namespace skerry::detail
