#pragma once

#include <limits>
#include <vector>

#include "skerry/detail/pattern.hpp"
#include "skerry/detail/value_type.hpp"

// Reads a block row by row, and writes another the same way. Threads take parts of the rows, which
// are stretches of the words of their bitmap.
namespace skerry::detail {

struct BlockRow {
  std::span<const LocalIndex> columns;
  const std::byte* values;  ///< Null if the block has none.
};

inline BlockRow row_at(const Block<std::byte>& block, LocalIndex slot, std::size_t value_bytes) {
  const std::size_t number = block.pattern.shard_of(slot);
  const Shard& shard = block.pattern.shards[number];
  const LocalIndex* bounds = &shard.offsets[slot - shard.first_slot];
  return {{shard.columns.data() + bounds[0], shard.columns.data() + bounds[1]},
          block.values.empty() ? nullptr : &block.values[number][bounds[0] * value_bytes]};
}

/// The same by its index. It is empty if it is not stored.
inline BlockRow find_row(const Block<std::byte>& block, LocalIndex row, std::size_t value_bytes) {
  const IndexSet& stored = block.pattern.stored;
  return stored.contains(row) ? row_at(block, stored.slot(row), value_bytes) : BlockRow{};
}

/// Stored rows of one shard that follow each other, with few enough entries for the cache.
struct RowRun {
  std::span<const LocalIndex> rows;
  LocalIndex first_slot;
  std::size_t shard;
  const LocalIndex* offsets;  ///< Of these rows.
  const LocalIndex* columns;  ///< These two are the shard's.
  const std::byte* values;

  Extent entries() const { return {offsets[0], offsets[rows.size()] - offsets[0]}; }
  Extent row(std::size_t i) const { return {offsets[i], offsets[i + 1] - offsets[i]}; }
};

/// A run has fewer entries than the limit, unless it is a single row.
void for_each_run(const Block<std::byte>& block, Extent words,
                  FunctionRef<void(const RowRun&)> visit,
                  std::size_t limit = std::numeric_limits<std::size_t>::max());

std::size_t entries_in(const Pattern& pattern, Extent words);

/// Parts in which `entries_before(word)` rises about evenly.
std::vector<Extent> even_parts(std::size_t words, int parts,
                               FunctionRef<std::size_t(std::size_t)> entries_before);
std::vector<Extent> even_parts(const Pattern& pattern, int parts);

/// What a new block must be like.
struct BlockForm {
  Axis rows;
  Axis columns;
  Type type;
  std::size_t shard_limit;
};

/// The shards of one part, which get their rows in order.
class ShardWriter {
 public:
  ShardWriter(const BlockForm& shape, Word* stored) : shape_(shape), stored_(stored) {}

  /// At most so many are to come. Memory is taken only as it is filled.
  void expect(std::size_t rows, std::size_t entries) {
    rows_left_ = rows;
    entries_left_ = entries;
  }
  bool has_room(std::size_t entries) const { return used_ + entries < room_; }
  /// Makes room for the next entries, which all go to one shard. The earlier ones may move.
  void reserve(std::size_t entries) {
    if (!has_room(entries)) make_room(entries);
  }
  LocalIndex* columns() { return shards_.back().columns.data() + used_; }
  template <class T>
  T* values() {
    return as<T>(values_.back().data()) + used_;
  }
  /// Takes the next of those entries as a row, unless there are none.
  void end_row(LocalIndex row, std::size_t entries) {
    if (entries == 0) return;
    Shard& shard = shards_.back();
    if (height_ == 0) shard.first_row = row;
    shard.end_row = row + 1;
    shard.offsets[++height_] = static_cast<LocalIndex>(used_ += entries);
    set_bit(stored_, row);
  }

  /// Moves its shards to the end of a block's.
  void append_to(Block<std::byte>& block);

 private:
  void make_room(std::size_t entries);
  void close_shard();

  BlockForm shape_;
  Word* stored_;
  std::vector<Shard> shards_;
  std::vector<Buffer<std::byte>> values_;
  std::size_t rows_left_ = 0;
  std::size_t entries_left_ = 0;
  std::size_t room_ = 0;
  std::size_t used_ = 0;
  std::size_t height_ = 0;
};

/// Each part gets a thread.
Block<std::byte> write_block(const BlockForm& shape, std::span<const Extent> parts,
                             FunctionRef<void(Extent words, ShardWriter&)> write);

/// The entries that `choose` flags. Threads call it at once, for different runs.
Block<std::byte> filtered(const Block<std::byte>& block, Type type, int threads,
                          FunctionRef<void(const RowRun&, bool* flags)> choose);

/// The same entries with the values that `fill` writes, in the same way.
Block<std::byte> with_values(const Block<std::byte>& block, Type type, std::size_t shard_limit,
                             int threads, FunctionRef<void(const RowRun&, void* values)> fill);

/// Two lists of parts hold one sequence, cut in different places. Calls `visit(source, items,
/// target, offset)` for each stretch that a part of either has in common.
template <class Sources, class Targets, class SizeOf, class Visit>
void for_each_overlap(Sources& sources, Targets& targets, SizeOf size_of, Visit visit) {
  auto target = targets.begin();
  std::size_t offset = 0;
  for (auto& source : sources) {
    for (std::size_t done = 0; done < size_of(source);) {
      while (offset == size_of(*target)) ++target, offset = 0;
      const std::size_t count = std::min(size_of(source) - done, size_of(*target) - offset);
      visit(source, Extent{done, count}, *target, offset);
      done += count;
      offset += count;
    }
  }
}

}  // namespace skerry::detail
