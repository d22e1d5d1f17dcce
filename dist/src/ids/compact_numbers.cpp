// Ids that lie close together are ranked in a bitmap. Others go to the rank that owns their range,
// which gathers them in a hash table and sorts the distinct ones. Both work on offsets from the
// smallest id.

#include <atomic>
#include <bit>
#include <limits>
#include <mutex>

#include "ids/compaction.hpp"
#include "skerry/detail/bitmap.hpp"
#include "skerry/detail/parallel_sort.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

using Offset = std::uint64_t;
using Lists = std::array<std::span<const VertexId>, 2>;

constexpr std::size_t chunk = 1 << 14;
constexpr const char* purpose = "numbering the vertices";

struct IdRange {
  IdKind kind;
  std::uint64_t least;  // Both as sort keys.
  std::uint64_t most;

  Offset offset(VertexId id) const { return sort_key(static_cast<Offset>(id), kind) - least; }
  VertexId id(Offset offset) const { return static_cast<VertexId>(sort_key(least + offset, kind)); }
};

IdRange range_of(const Context& context, const Lists& lists, IdKind kind) {
  IdRange range{kind, std::numeric_limits<std::uint64_t>::max(), 0};
  std::mutex turn;
  for (const auto ids : lists) {
    parallel_chunks(context.threads(), ids.size(), chunk, [&](std::size_t begin, std::size_t end) {
      std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
      std::uint64_t most = 0;
      for (std::size_t i = begin; i < end; ++i) {
        least = std::min(least, sort_key(static_cast<Offset>(ids[i]), kind));
        most = std::max(most, sort_key(static_cast<Offset>(ids[i]), kind));
      }
      const std::lock_guard lock(turn);
      range = {kind, std::min(least, range.least), std::max(most, range.most)};
    });
  }
  // Not every MPI compares unsigned numbers rightly.
  for (const IdRange& theirs : context.world().allgather(range)) {
    range = {kind, std::min(theirs.least, range.least), std::max(theirs.most, range.most)};
  }
  return range;
}

IdTable table_of(const Context& context, const IdRange& range, Buffer<VertexId> numbers) {
  Partition partition = ranges_of(context.world(), numbers.size());
  return {context,
          std::make_shared<IdPiece>(IdPiece{range.kind, std::move(partition), std::move(numbers)})};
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

Compacted compact_close(const Context& context, Buffer<VertexId> ends, const Lists& lists,
                        const IdRange& range) {
  const Communicator& world = context.world();
  const std::size_t width = range.most - range.least + 1;
  context.require_memory(3.0 * static_cast<double>(words_for(width) * sizeof(Word)), purpose);
  auto present = world.together([&] { return Buffer<Word>(words_for(width)); });
  for (const auto ids : lists) {
    parallel_for(context.threads(), ids.size(),
                 [&](std::size_t i) { claim_bit(present.data(), range.offset(ids[i])); });
  }
  const Extent mine = merge_bitmaps(world, present);
  auto before = world.together([&] { return Buffer<std::size_t>(present.size() + 1); });
  for (std::size_t w = 0; w < present.size(); ++w)
    before[w + 1] = before[w] + count_bits(present[w]);

  const bool gapless = before[present.size()] == width && range.kind == IdKind::signed_numbers;
  Buffer<Tuple> tuples = pair_up(context, std::move(ends), [&](std::span<VertexId> batch) {
    parallel_for(context.threads(), batch.size(), [&](std::size_t i) {
      const Offset offset = range.offset(batch[i]);
      const std::size_t w = offset / word_bits;
      batch[i] = static_cast<Index>(
          gapless ? offset : before[w] + count_bits(present[w] & (bit_of(offset) - 1)));
    });
  });
  if (gapless) {
    return {std::move(tuples), IdTable::numbered(context, static_cast<Index>(width), range.id(0))};
  }

  const std::size_t count = before[mine.offset + mine.count] - before[mine.offset];
  context.require_memory(static_cast<double>(count * sizeof(VertexId)), purpose);
  auto numbers = world.together([&] { return Buffer<VertexId>(count); });
  VertexId* next = numbers.data();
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
    Index index;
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
        prefetch(offsets, i);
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
    prefetch(offsets, i);
    std::size_t s = home(offsets[i]);
    while (slots_[s].offset != offsets[i]) s = after(s);
    return slots_[s];
  }

 private:
  std::size_t home(Offset offset) const { return mix(offset) & (slots_.size() - 1); }
  std::size_t after(std::size_t s) const { return (s + 1) & (slots_.size() - 1); }

  void prefetch(std::span<const Offset> offsets, std::size_t i) const {
    constexpr std::size_t distance = 24;
    if (i + distance < offsets.size()) __builtin_prefetch(&slots_[home(offsets[i + distance])]);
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
  for (const auto ids : lists) {
    const std::size_t count = std::min(ids.size(), KeyRanges<Offset>::sample_size(world.size()));
    for (std::size_t i = 0; i < count; ++i)
      sample.push_back(range.offset(ids[mix(i) % ids.size()]));
  }
  return {world.concatenate<Offset>(sample), world.size()};
}

Compacted compact_scattered(const Context& context, Buffer<VertexId> ends, const Lists& lists,
                            const IdRange& range) {
  const Communicator& world = context.world();
  const KeyRanges<Offset> owners = share_out(world, lists, range);
  Router router(world, context.threads());
  const auto send = [&](std::span<const VertexId> ids) {
    return router.send(
        ids.size(), [&](std::size_t i) { return owners.owner(range.offset(ids[i])); },
        [&](std::size_t i, int) { return range.offset(ids[i]); });
  };

  OffsetTable table(context.threads());
  for (const auto ids : lists) {
    in_batches(world, context.threads(), ids.size(), [&](std::size_t begin, std::size_t count) {
      const auto arrived = send(ids.subspan(begin, count));
      const std::size_t bytes = table.slots_wanted(arrived.size()) * sizeof(OffsetTable::Slot);
      if (world.any(bytes > 0)) context.require_memory(static_cast<double>(bytes), purpose);
      world.together([&] { table.insert(arrived); });
    });
  }

  const std::size_t zeros = world.rank() == 0 ? 1 : 0;
  context.require_memory(static_cast<double>(table.size() * sizeof(VertexId)), purpose);
  auto numbers = world.together([&] { return Buffer<VertexId>(zeros + table.size()); });
  const std::span sorted(reinterpret_cast<Offset*>(numbers.data()), numbers.size());
  table.copy_sorted(sorted.data() + zeros);
  const std::size_t first = world.sum_before(numbers.size());
  parallel_for(context.threads(), table.size(), [&](std::size_t i) {
    table.slot(sorted, zeros + i).index = static_cast<Index>(first + zeros + i);
  });
  for (VertexId& number : numbers) number = range.id(static_cast<Offset>(number));

  Buffer<Tuple> tuples = pair_up(context, std::move(ends), [&](std::span<VertexId> batch) {
    const auto asked = send(batch);
    router.reply([&](std::size_t k) { return table.slot(asked, k).index; },
                 [&](std::size_t i, Index index) { batch[i] = index; });
  });
  return {std::move(tuples), table_of(context, range, std::move(numbers))};
}

}  // namespace

Buffer<Tuple> pair_up(const Context& context, Buffer<VertexId> ends,
                      const std::function<void(std::span<VertexId>)>& translate) {
  auto tuples = context.world().together([&] { return Buffer<Tuple>(ends.size() / 2); });
  const auto pair_batch = [&](std::size_t begin, std::size_t count) {
    const std::span batch(ends.data() + 2 * begin, 2 * count);
    translate(batch);
    parallel_for(context.threads(), count,
                 [&](std::size_t i) { tuples[begin + i] = Tuple(batch[2 * i], batch[2 * i + 1]); });
    ends.release_front(2 * (begin + count));
  };
  in_batches(context.world(), context.threads(), tuples.size(), pair_batch);
  return tuples;
}

Compacted compact_numbers(const Context& context, Buffer<VertexId> ends,
                          const Buffer<VertexId>& lone, IdKind kind) {
  const Lists lists{std::span<const VertexId>(ends), std::span<const VertexId>(lone)};
  const std::size_t total = context.world().sum(ends.size() + lone.size());
  if (total == 0) return {{}, IdTable::numbered(context, 0, 0)};
  const IdRange range = range_of(context, lists, kind);
  // Every rank holds the bitmap, so it must be small beside the rank's own share of the ids.
  const bool close = (range.most - range.least) / 4 <= total / to_size(context.world().size());
  return (close ? compact_close : compact_scattered)(context, std::move(ends), lists, range);
}

}  // namespace skerry::detail
