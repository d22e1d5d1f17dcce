#include "skerry/detail/io/records.hpp"

#include <exception>
#include <mutex>

#include "io/formats.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

// Enough that threads seldom wait at the end of a round, and few enough to stay in cache.
constexpr std::size_t blocks_per_thread = 16;

void parse(std::string_view block, const Layout& layout, Chunk& chunk) {
  switch (layout.format) {
    case Format::coordinate:
    case Format::dimacs:
      return parse_coordinates(block, layout, chunk);
    case Format::array:
      return parse_array(block, layout, chunk);
    case Format::metis:
      return parse_metis(block, layout, chunk);
    case Format::edges:
      return parse_edges(block, layout, chunk);
    case Format::adjacency:
    case Format::vertices:
      return parse_adjacency(block, layout, chunk);
  }
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  lines += other.lines;
  records += other.records;
  edges += other.edges;
  negative_ids |= other.negative_ids;
  unsigned_ids |= other.unsigned_ids;
  directed_rows |= other.directed_rows;
  undirected_rows |= other.undirected_rows;
  rounded_weights |= other.rounded_weights;
  return *this;
}

// Aligned, since neighbouring slots are filled by different threads.
struct alignas(128) RecordReader::Slot {
  Chunk chunk;
  std::exception_ptr failure;
  std::vector<std::size_t> offsets;  // Where each of the chunk's arrays goes.
};

void RecordReader::read(const Source& source, ByteRange range, const Layout& layout) {
  LineBlocks blocks(source, range, layout.head_bytes, longest_line(layout.format),
                    layout.has_quoted_lines);
  std::vector<std::string> storage(to_size(threads_));
  std::vector<Slot> slots(to_size(threads_) * blocks_per_thread);
  std::mutex mutex;
  for (bool ended = false; !ended;) {
    std::size_t used = 0;
    // One thread at a time fetches or inflates a block, while the others parse theirs.
    parallel_tasks(threads_, storage.size(), [&](std::size_t thread) {
      for (std::unique_lock lock(mutex); !ended && used < slots.size();) {
        Slot& slot = slots[used++];
        slot.chunk.pair_with(slot.chunk, [](auto& array, auto&) { array.clear(); });
        slot.chunk.tally = {};
        std::string_view block;
        try {
          block = blocks.next(storage[thread]);
          ended = block.empty();
          lock.unlock();
          parse(block, layout, slot.chunk);
        } catch (...) {
          slot.failure = std::current_exception();
        }
        if (!lock.owns_lock()) lock.lock();
        if (slot.failure) ended = true;
      }
    });
    join({slots.data(), used}, layout, bytes_before_ + blocks.bytes_done());
  }
  bytes_before_ += range.end - range.begin;
}

void RecordReader::join(std::span<Slot> slots, const Layout& layout, std::uint64_t bytes_done) {
  const double fraction_done =
      static_cast<double>(bytes_done + 1) / static_cast<double>(file_bytes_ + 1);
  // Room for what the rest of the input will bring at this rate, and some more.
  const double growth = 1.5 / std::max(fraction_done, 1e-4);

  std::vector<Index> first_records;
  std::size_t bytes = 0;
  for (Slot& slot : slots) {
    const Tally before = records_.tally;
    first_records.push_back(static_cast<Index>(before.records));
    records_.tally += slot.chunk.tally;
    if (slot.failure) std::rethrow_exception(slot.failure);

    if (!slot.chunk.high_bits.empty()) records_.high_bits.pad(before.edges, 0, growth);
    slot.offsets.clear();
    bytes = 0;
    records_.pair_with(slot.chunk, [&](auto& all, const auto& added) {
      slot.offsets.push_back(all.size());
      all.resize(all.size() + added.size(), growth);
      bytes += all.size() * sizeof *added.data();
    });
  }
  if (observer_) observer_(fraction_done, bytes);

  parallel_tasks(threads_, slots.size(), [&](std::size_t s) {
    if (layout.is_positional()) {
      for (Tuple& tuple : slots[s].chunk.tuples) {
        tuple = {first_records[s] + tuple.row(), tuple.column()};
      }
    }
    auto offset = slots[s].offsets.begin();
    records_.pair_with(slots[s].chunk, [&](auto& all, const auto& added) {
      std::copy(added.begin(), added.end(), all.data() + *offset++);
    });
  });
}

}  // namespace skerry::detail
