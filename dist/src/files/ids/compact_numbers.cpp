// Ids that lie close together are ranked in a bitmap. Others go to the rank that owns their range,
// which gathers them in a hash table and sorts the distinct ones. Both work on offsets from the
// smallest id.

#include <atomic>
#include <bit>
#include <limits>
#include <mutex>

#include "files/ids/compaction.hpp"
#include "skerry/detail/bitmap.hpp"
#include "skerry/detail/parallel_sort.hpp"
#include "skerry/detail/prefetch.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

using Offset = std::uint64_t;
using Lists = std::array<const IdPairs*, 2>;

constexpr std::size_t chunk = 1 << 14;
constexpr const char* numbering_vertices = "numbering the vertices";

struct IdRange {
  IdKind kind;
  std::uint64_t least;  // Both as sort keys.
  std::uint64_t most;

  Offset offset(std::uint64_t id) const { return sort_key(id, kind) - least; }
  std::int64_t id(Offset offset) const {
    return static_cast<std::int64_t>(sort_key(least + offset, kind));
  }
};

IdRange range_of(const Context& context, const Lists& lists, IdKind kind) {
  IdRange range{kind, std::numeric_limits<std::uint64_t>::max(), 0};
  std::mutex mutex;
  for (const IdPairs* pairs : lists) {
    parallel_chunks(context.threads(), pairs->size(), chunk,
                    [&](std::size_t begin, std::size_t end) {
                      std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
                      std::uint64_t most = 0;
                      pairs->for_each(begin, end, [&](std::size_t, IdPair ids) {
                        const std::uint64_t source = sort_key(ids.source, kind);
                        const std::uint64_t target = sort_key(ids.target, kind);
                        // Comparing the two with each other would be a branch that cannot be
                        // predicted.
                        least = std::min(std::min(least, source), target);
                        most = std::max(std::max(most, source), target);
                      });
                      const std::lock_guard lock(mutex);
                      range = {kind, std::min(least, range.least), std::max(most, range.most)};
                    });
  }
  // Not every MPI compares unsigned numbers rightly.
  for (const IdRange& theirs : context.world().allgather(range)) {
    range = {kind, std::min(theirs.least, range.least), std::max(theirs.most, range.most)};
  }
  return range;
}

IdTable table_of(const Context& context, const IdRange& range, Buffer<std::int64_t> numbers) {
  Partition partition = ranges_of(context.world(), numbers.size());
  return {context,
          std::make_shared<IdPiece>(IdPiece{range.kind, std::move(partition), std::move(numbers)})};
}

// Each thread marks a bitmap of its own, since a shared one would bounce between their caches.
Buffer<Word> mark_offsets(const Context& context, const Lists& lists, const IdRange& range) {
  const std::size_t words = words_for(range.most - range.least + 1);
  const std::size_t copies =
      std::clamp<std::size_t>(lists[0]->size() / (4 * words), 1, to_size(context.threads()));
  context.require_memory(static_cast<double>((copies + 2) * words * sizeof(Word)),
                         numbering_vertices);
  return context.world().together([&] {
    std::vector<Buffer<Word>> bitmaps(copies);
    for (Buffer<Word>& bitmap : bitmaps) bitmap = Buffer<Word>(words);
    for (const IdPairs* pairs : lists) {
      const auto mark = [&](std::size_t copy, std::size_t begin, std::size_t end) {
        Word* bits = bitmaps[copy].data();
        pairs->for_each(begin, end, [bits, range](std::size_t, IdPair ids) {
          set_bit(bits, range.offset(ids.source));
          set_bit(bits, range.offset(ids.target));
        });
      };
      parallel_shares(static_cast<int>(copies), pairs->size(), mark);
    }
    parallel_for(context.threads(), words, [&](std::size_t w) {
      for (std::size_t copy = 1; copy < copies; ++copy) bitmaps[0][w] |= bitmaps[copy][w];
    });
    return std::move(bitmaps[0]);
  });
}

// Sets each bit that any rank has set. Returns the words that this rank merged.
Extent merge_bitmaps(const Communicator& world, Buffer<Word>& bitmap) {
  std::vector<Extent> slices;
  for (int rank = 0; rank < world.size(); ++rank) {
    const std::size_t begin = share_start(bitmap.size(), rank, world.size());
    slices.push_back({begin, share_start(bitmap.size(), rank + 1, world.size()) - begin});
  }
  const Extent mine = slices[to_size(world.rank())];
  if (world.size() == 1) return mine;
  const std::vector<Extent> received = world.announce(slices);
  auto copies = world.together([&] { return Buffer<Word>(mine.count * slices.size()); });
  world.all_to_all(bitmap.data(), slices, copies.data(), received);
  for (const Extent copy : received) {
    for (std::size_t w = 0; w < mine.count; ++w) bitmap[mine.offset + w] |= copies[copy.offset + w];
  }
  world.allgather(bitmap.data(), slices);
  return mine;
}

Compacted compact_close(const Context& context, IdPairs& edges, const Lists& lists,
                        const IdRange& range) {
  const Communicator& world = context.world();
  const std::size_t width = range.most - range.least + 1;
  Buffer<Word> present = mark_offsets(context, lists, range);
  const Extent mine = merge_bitmaps(world, present);
  auto before = world.together([&] { return Buffer<std::size_t>(present.size() + 1); });
  for (std::size_t w = 0; w < present.size(); ++w)
    before[w + 1] = before[w] + count_bits(present[w]);

  const bool gapless = before[present.size()] == width && range.kind == IdKind::signed_numbers;
  const auto index_of = [=, before = before.data(), present = present.data()](std::uint64_t id) {
    const Offset offset = range.offset(id);
    const std::size_t w = offset / word_bits;
    return static_cast<Index>(gapless ? offset
                                      : before[w] + count_bits(present[w] & (bit_of(offset) - 1)));
  };
  parallel_chunks(context.threads(), edges.size(), chunk, [&](std::size_t begin, std::size_t end) {
    edges.for_each(begin, end, [index_of, tuples = edges.low.data()](std::size_t i, IdPair ids) {
      tuples[i] = {index_of(ids.source), index_of(ids.target)};
    });
  });
  Buffer<Tuple> tuples = std::move(edges.low);
  if (gapless) {
    return {std::move(tuples), IdTable::listed(context, static_cast<Index>(width), range.id(0))};
  }

  const std::size_t count = before[mine.offset + mine.count] - before[mine.offset];
  context.require_memory(static_cast<double>(count * sizeof(std::int64_t)), numbering_vertices);
  auto numbers = world.together([&] { return Buffer<std::int64_t>(count); });
  std::int64_t* next = numbers.data();
  for (std::size_t w = mine.offset; w < mine.offset + mine.count; ++w) {
    for_each_bit(present[w], [&](std::uint32_t bit) { *next++ = range.id(w * word_bits + bit); });
  }
  return {std::move(tuples), table_of(context, range, std::move(numbers))};
}

// A hash table of offsets that many threads fill at once. Offset 0 marks a free slot; it is known
// to occur and to have index 0, so it needs no slot of its own.
class OffsetTable {
 public:
  struct Slot {
    Offset offset;
    std::size_t index;
  };

  explicit OffsetTable(int threads) : threads_(threads) {}

  // The slots that `more` further offsets call for, or 0 if there are enough.
  std::size_t slots_wanted(std::size_t more) const {
    const std::size_t slots = std::bit_ceil((size_ + more) * 3 / 2 + 1);
    return slots > slots_.size() ? slots : 0;
  }

  void insert(std::span<const Offset> offsets) {
    if (const std::size_t wanted = slots_wanted(offsets.size())) {
      const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(wanted));
      parallel_for(threads_, old.size(), [&](std::size_t s) { claim(old[s].offset); });
    }
    parallel_chunks(threads_, offsets.size(), chunk, [&](std::size_t begin, std::size_t end) {
      std::size_t added = 0;
      for (std::size_t i = begin; i < end; ++i) {
        look_ahead(offsets, i);
        added += claim(offsets[i]) ? 1U : 0U;
      }
      size_ += added;
    });
  }

  std::size_t size() const { return size_; }

  void copy_sorted(Offset* out) const {
    Offset* end = out;
    for (const Slot& slot : slots_) {
      if (slot.offset != 0) *end++ = slot.offset;
    }
    parallel_sort(threads_, std::span(out, end));
  }

  // The slot of the i-th of some offsets that are all in the table, and are visited in order.
  Slot& slot(std::span<const Offset> offsets, std::size_t i) {
    look_ahead(offsets, i);
    std::size_t s = home(offsets[i]);
    while (slots_[s].offset != offsets[i]) s = after(s);
    return slots_[s];
  }

 private:
  std::size_t home(Offset offset) const { return mix(offset) & (slots_.size() - 1); }
  std::size_t after(std::size_t s) const { return (s + 1) & (slots_.size() - 1); }

  void look_ahead(std::span<const Offset> offsets, std::size_t i) const {
    constexpr std::size_t distance = 24;
    if (i + distance < offsets.size()) prefetch(&slots_[home(offsets[i + distance])]);
  }

  // True for the one call that adds the offset.
  bool claim(Offset offset) {
    if (offset == 0) return false;
    for (std::size_t s = home(offset);; s = after(s)) {
      const std::atomic_ref<Offset> held(slots_[s].offset);
      Offset found = held.load(std::memory_order_relaxed);
      if (found == 0 && held.compare_exchange_strong(found, offset)) return true;
      if (found == offset) return false;
    }
  }

  int threads_;
  Buffer<Slot> slots_;
  std::atomic<std::size_t> size_ = 0;
};

KeyRanges<Offset> share_out(const Communicator& world, const Lists& lists, const IdRange& range) {
  std::vector<Offset> sample;
  for (const IdPairs* pairs : lists) {
    const std::size_t ends = 2 * pairs->size();
    for (std::size_t i = 0; i < std::min(ends, KeyRanges<Offset>::sample_size(world.size())); ++i) {
      sample.push_back(range.offset(pairs->end(mix(i) % ends)));
    }
  }
  return {world.concatenate<Offset>(sample), world.size()};
}

Compacted compact_scattered(const Context& context, IdPairs& edges, const Lists& lists,
                            const IdRange& range) {
  const Communicator& world = context.world();
  const KeyRanges<Offset> owners = share_out(world, lists, range);
  Router router(world, context.threads());
  const auto send = [&](std::size_t count, auto id_at) {
    return router.send(
        count, [&](std::size_t i) { return owners.owner(range.offset(id_at(i))); },
        [&](std::size_t i, int) { return range.offset(id_at(i)); });
  };

  OffsetTable table(context.threads());
  for (const IdPairs* pairs : lists) {
    in_batches(
        world, context.threads(), 2 * pairs->size(), [&](std::size_t begin, std::size_t count) {
          const auto arrived = send(count, [&](std::size_t i) { return pairs->end(begin + i); });
          const std::size_t bytes = table.slots_wanted(arrived.size()) * sizeof(OffsetTable::Slot);
          if (world.any(bytes > 0))
            context.require_memory(static_cast<double>(bytes), numbering_vertices);
          world.together([&] { table.insert(arrived); });
        });
  }

  const std::size_t zeros = world.rank() == 0 ? 1 : 0;
  context.require_memory(static_cast<double>(table.size() * sizeof(std::int64_t)),
                         numbering_vertices);
  auto numbers = world.together([&] { return Buffer<std::int64_t>(zeros + table.size()); });
  const std::span sorted(reinterpret_cast<Offset*>(numbers.data()), numbers.size());
  table.copy_sorted(sorted.data() + zeros);
  const std::size_t first = world.sum_before(numbers.size());
  parallel_for(context.threads(), table.size(),
               [&](std::size_t i) { table.slot(sorted, zeros + i).index = first + zeros + i; });
  for (std::int64_t& number : numbers) number = range.id(static_cast<Offset>(number));

  Buffer<Tuple> tuples = renumber(context, std::move(edges), [&](std::span<std::uint64_t> batch) {
    const auto asked = send(batch.size(), [&](std::size_t i) { return batch[i]; });
    router.reply([&](std::size_t k) { return table.slot(asked, k).index; },
                 [&](std::size_t i, std::size_t index) { batch[i] = index; });
  });
  return {std::move(tuples), table_of(context, range, std::move(numbers))};
}

}  // namespace

Buffer<Tuple> renumber(const Context& context, IdPairs edges,
                       const std::function<void(std::span<std::uint64_t>)>& translate) {
  // A batch has an even number of ends.
  std::vector<std::uint64_t> batch;
  const auto renumber_batch = [&](std::size_t begin, std::size_t count) {
    context.world().together([&] { batch.resize(count); });
    parallel_for(context.threads(), count, [&](std::size_t i) { batch[i] = edges.end(begin + i); });
    translate(batch);
    parallel_for(context.threads(), count / 2, [&](std::size_t i) {
      edges.low[begin / 2 + i] = IdPair{batch[2 * i], batch[2 * i + 1]}.low();
    });
  };
  in_batches(context.world(), context.threads(), 2 * edges.size(), renumber_batch);
  return std::move(edges.low);
}

Compacted compact_numbers(const Context& context, IdPairs edges,
                          std::span<const std::uint64_t> lone, IdKind kind) {
  context.require_memory(2.0 * static_cast<double>(lone.size_bytes()), numbering_vertices);
  const IdPairs loops = context.world().together([&] {
    IdPairs pairs{Buffer<Tuple>(lone.size()), Buffer<std::uint32_t>(lone.size())};
    for (std::size_t i = 0; i < lone.size(); ++i) {
      pairs.low[i] = IdPair{lone[i], lone[i]}.low();
      pairs.high[i] = IdPair{lone[i], lone[i]}.high();
    }
    return pairs;
  });
  const Lists lists{&edges, &loops};
  const std::size_t total = context.world().sum(2 * edges.size() + lone.size());
  if (total == 0) return {{}, IdTable::numbered(context, 0, 0)};
  const IdRange range = range_of(context, lists, kind);
  // Every rank holds the bitmap, so it must be small beside the rank's own share of the ids.
  const bool close = (range.most - range.least) / 4 <= total / to_size(context.world().size());
  return (close ? compact_close : compact_scattered)(context, edges, lists, range);
}

}  // namespace skerry::detail
