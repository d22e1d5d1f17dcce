#include "skerry/detail/block_rows.hpp"

#include <array>

namespace skerry::detail {
namespace {

std::size_t entries_before_word(const Pattern& pattern, std::size_t word) {
  const LocalIndex slot = pattern.stored.before()[word];
  return slot == pattern.stored.size() ? pattern.entries() : pattern.entries_before(slot);
}

// Every entry is written, and only one that is flagged moves the end on, which takes no branch.
template <class T>
void copy_flagged(const RowRun& run, const bool* flags, LocalIndex* ends, ShardWriter& writer) {
  const auto [first, count] = run.entries();
  const LocalIndex* columns = run.columns + first;
  const T* values = as<T>(run.values) + first;
  LocalIndex* new_columns = writer.columns();
  T* new_values = writer.values<T>();
  LocalIndex kept = 0;
  for (std::size_t at = 0; at < count; ++at) {
    new_columns[kept] = columns[at];
    new_values[kept] = values[at];
    ends[at + 1] = kept += flags[at];
  }
  for (std::size_t i = 0; i < run.rows.size(); ++i)
    writer.end_row(run.rows[i], ends[run.offsets[i + 1] - first] - ends[run.offsets[i] - first]);
}

}  // namespace

void for_each_run(const Block<std::byte>& block, Extent words,
                  FunctionRef<void(const RowRun&)> visit, std::size_t limit) {
  const std::size_t entries_in_a_run = std::min<std::size_t>(8192, limit);
  const Pattern& pattern = block.pattern;
  std::array<LocalIndex, 512> rows{};
  std::size_t count = 0;
  std::size_t most = 0;
  RowRun run{};
  pattern.stored.for_each_in(words, [&](LocalIndex row, LocalIndex slot) {
    if (count == 0) {
      const std::size_t number = pattern.shard_of(slot);
      const Shard& shard = pattern.shards[number];
      most = std::min(rows.size(), shard.first_slot + shard.offsets.size() - 1 - slot);
      run = {{},
             slot,
             number,
             &shard.offsets[slot - shard.first_slot],
             shard.columns.data(),
             block.values.empty() ? nullptr : block.values[number].data()};
    }
    rows[count++] = row;
    run.rows = {rows.data(), count};
    if (count < most && run.offsets[count + 1] - run.offsets[0] < entries_in_a_run) return;
    visit(run);
    count = 0;
  });
  if (count > 0) visit(run);
}

std::size_t entries_in(const Pattern& pattern, Extent words) {
  return entries_before_word(pattern, words.end()) - entries_before_word(pattern, words.offset);
}

std::vector<Extent> even_parts(std::size_t words, int parts,
                               FunctionRef<std::size_t(std::size_t)> entries_before) {
  const std::size_t total = entries_before(words);
  const int count = threads_for(total, parts);
  std::vector<Extent> found;
  for (std::size_t first = 0; std::ssize(found) < count;) {
    const int next = static_cast<int>(found.size()) + 1;
    std::size_t low = next == count ? words : first;
    for (std::size_t high = words; low < high;) {
      const std::size_t middle = (low + high) / 2;
      entries_before(middle) < share_start(total, next, count) ? low = middle + 1 : high = middle;
    }
    found.push_back({first, low - first});
    first = low;
  }
  return found;
}

std::vector<Extent> even_parts(const Pattern& pattern, int parts) {
  return even_parts(pattern.rows.words(), parts,
                    [&](std::size_t word) { return entries_before_word(pattern, word); });
}

void ShardWriter::make_room(std::size_t entries) {
  const std::size_t bytes = bytes_of(shape_.type);
  if (used_ > 0 && used_ + entries >= shape_.shard_limit) close_shard();
  if (room_ == 0) {
    shards_.push_back({0, 0, 0, Buffer<LocalIndex>(rows_left_ + 1), {}});
    values_.emplace_back();
  }
  room_ = std::max(used_ + entries + 1,
                   std::min(std::max(2 * room_, entries_left_ + 1), shape_.shard_limit));
  shards_.back().columns.grow(room_);
  values_.back().grow(room_ * bytes);
}

void ShardWriter::close_shard() {
  if (room_ == 0) return;
  const auto trim = [](auto& buffer, std::size_t size) {
    buffer.truncate(size);
    buffer.release_rest();
  };
  trim(shards_.back().offsets, height_ + 1);
  trim(shards_.back().columns, used_);
  trim(values_.back(), used_ * bytes_of(shape_.type));
  rows_left_ -= height_;
  entries_left_ -= std::min(entries_left_, used_);
  room_ = used_ = height_ = 0;
}

void ShardWriter::append_to(Block<std::byte>& block) {
  close_shard();
  std::vector<Shard>& all = block.pattern.shards;
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    if (shards_[i].columns.empty()) continue;
    if (!all.empty()) {
      shards_[i].first_slot =
          all.back().first_slot + static_cast<LocalIndex>(all.back().offsets.size() - 1);
    }
    all.push_back(std::move(shards_[i]));
    block.values.push_back(std::move(values_[i]));
  }
}

Block<std::byte> write_block(const BlockForm& shape, std::span<const Extent> parts,
                             FunctionRef<void(Extent words, ShardWriter&)> write) {
  Buffer<Word> stored(shape.rows.words());
  std::vector<std::unique_ptr<ShardWriter>> writers(parts.size());
  parallel_tasks(static_cast<int>(parts.size()), parts.size(), [&](std::size_t i) {
    ShardWriter writer(shape, stored.data());  // On the stack, away from the other threads'.
    write(parts[i], writer);
    writers[i] = std::make_unique<ShardWriter>(std::move(writer));
  });
  Block<std::byte> block{{shape.rows, shape.columns, IndexSet(std::move(stored)), {}}, {}};
  for (const auto& writer : writers) writer->append_to(block);
  return block;
}

Block<std::byte> filtered(const Block<std::byte>& block, Type type, int threads,
                          FunctionRef<void(const RowRun&, bool* flags)> choose) {
  const Pattern& pattern = block.pattern;
  std::size_t limit = 0;  // Whatever it was, the block has kept to it.
  for (const Shard& shard : pattern.shards) limit = std::max(limit, shard.columns.size() + 1);
  const auto write = [&](Extent words, ShardWriter& writer) {
    writer.expect(pattern.stored.slots_in(words).count, entries_in(pattern, words));
    Buffer<bool> flags;
    Buffer<LocalIndex> ends;
    for_each_run(block, words, [&](const RowRun& run) {
      const std::size_t count = run.entries().count;
      flags.grow(count);
      ends.grow(count + 1);
      choose(run, flags.data());
      writer.reserve(count);
      with_type(type, [&]<class T>(T) { copy_flagged<T>(run, flags.data(), ends.data(), writer); });
    });
  };
  return write_block({pattern.rows, pattern.columns, type, limit}, even_parts(pattern, threads),
                     write);
}

Block<std::byte> with_values(const Block<std::byte>& block, Type type, std::size_t shard_limit,
                             int threads, FunctionRef<void(const RowRun&, void* values)> fill) {
  const Pattern& pattern = block.pattern;
  const auto write = [&](Extent words, ShardWriter& writer) {
    writer.expect(pattern.stored.slots_in(words).count, entries_in(pattern, words));
    const auto write_run = [&](const RowRun& run) {
      writer.reserve(run.entries().count);
      std::copy_n(run.columns + run.offsets[0], run.entries().count, writer.columns());
      with_type(type, [&]<class T>(T) { fill(run, writer.values<T>()); });
      for (std::size_t i = 0; i < run.rows.size(); ++i)
        writer.end_row(run.rows[i], run.row(i).count);
    };
    for_each_run(block, words, write_run, shard_limit);
  };
  return write_block({pattern.rows, pattern.columns, type, shard_limit},
                     even_parts(pattern, threads), write);
}

}  // namespace skerry::detail
