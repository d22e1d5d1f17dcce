#include "skerry/detail/degrees.hpp"

#include <atomic>
#include <limits>

#include "skerry/detail/prefetch.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

constexpr LocalIndex no_position = std::numeric_limits<LocalIndex>::max();
constexpr LocalIndex ceiling = LocalIndex{1} << 31;

void tally(std::span<const LocalIndex> positions, Buffer<LocalIndex>& degrees, int threads) {
  constexpr std::size_t lookahead = 24;
  const int parts = threads_for(positions.size(), threads);
  parallel_shares(parts, positions.size(), [&](std::size_t, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (i + lookahead < end && positions[i + lookahead] != no_position) {
        prefetch(&degrees[positions[i + lookahead]]);
      }
      if (positions[i] == no_position) continue;
      const std::atomic_ref<LocalIndex> degree(degrees[positions[i]]);
      const LocalIndex seen = degree.load(std::memory_order_relaxed);
      if (seen >= ceiling) continue;
      if (parts == 1) {
        degree.store(seen + 1, std::memory_order_relaxed);
      } else {
        degree.fetch_add(1, std::memory_order_relaxed);
      }
    }
  });
}

// A single rank's threads each count into an array of their own, as far as the tuples repay those.
// It holds only the low bytes, so as to suit the cache.
Buffer<LocalIndex> count_alone(const Entries& entries, std::size_t size, Ends ends, int threads,
                               Loops loops) {
  const std::span<const Tuple> tuples = entries.tuples;
  const std::size_t affordable = std::min(2 + 8 * tuples.size() / (size + 1),
                                          1 + entries.context.free_memory() / 4 / (size + 1));
  const auto parts =
      static_cast<int>(std::min(affordable, to_size(threads_for(tuples.size(), threads))));
  Buffer<LocalIndex> degrees(size);
  std::vector<Buffer<std::uint8_t>> low_bytes(to_size(parts));
  parallel_shares(parts, tuples.size(), [&](std::size_t part, std::size_t begin, std::size_t end) {
    std::uint8_t* own = (low_bytes[part] = Buffer<std::uint8_t>(size)).data();
    const auto count = [own, all = degrees.data()](Index index) {
      if (++own[index] == 0) [[unlikely]]
        std::atomic_ref(all[index]).fetch_add(256, std::memory_order_relaxed);
    };
    const bool counts_rows = ends != Ends::columns;
    const bool counts_columns = ends != Ends::rows;
    const bool skips_loops = loops == Loops::ignored;
    for (const Tuple& tuple : tuples.subspan(begin, end - begin)) {
      const Tuple& coming = *std::min(&tuple + 24, &tuples.back());
      prefetch(&coming + 64);
      prefetch(own + coming.row());
      prefetch(own + coming.column());
      if (skips_loops && tuple.is_loop()) continue;
      if (counts_rows) count(tuple.row());
      if (counts_columns) count(tuple.column());
    }
  });
  parallel_chunks(threads, size, 1 << 14, [&](std::size_t begin, std::size_t end) {
    for (const Buffer<std::uint8_t>& part : low_bytes) {
      for (std::size_t i = begin; i < end; ++i) degrees[i] += part[i];
    }
  });
  return degrees;
}

}  // namespace

Buffer<LocalIndex> count_degrees(const Entries& entries, const Partition& partition, Ends ends,
                                 int threads, Loops loops) {
  const Communicator& world = entries.context.world();
  const std::size_t piece = partition.piece_size(world.rank());
  entries.context.require_memory(static_cast<double>(piece * sizeof(LocalIndex)),
                                 "counting the degrees");
  if (world.size() == 1 && entries.tuples.size() < ceiling)
    return world.together([&] { return count_alone(entries, piece, ends, threads, loops); });
  auto degrees = world.together([&] { return Buffer<LocalIndex>(piece); });
  Router router(world, threads);
  in_batches(world, threads, entries.tuples.size(), [&](std::size_t begin, std::size_t count) {
    const Tuple* tuples = entries.tuples.data() + begin;
    const auto count_end = [&](auto index_of) {
      const auto positions = router.send(
          count, [&](std::size_t i) { return partition.owner(index_of(tuples[i])); },
          [&](std::size_t i, int owner) {
            const bool skipped = loops == Loops::ignored && tuples[i].is_loop();
            return skipped ? no_position : partition.position(index_of(tuples[i]), owner);
          });
      tally(positions, degrees, threads);
    };
    if (ends != Ends::columns) count_end([](const Tuple& tuple) { return tuple.row(); });
    if (ends != Ends::rows) count_end([](const Tuple& tuple) { return tuple.column(); });
  });
  return degrees;
}

}  // namespace skerry::detail
