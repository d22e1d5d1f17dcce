#include "skerry/detail/bfs_graph.hpp"

#include <algorithm>
#include <cstring>

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {

PackedLabels make_labels(std::span<const Index> indices, std::size_t label_bytes) {
  PackedLabels labels(indices.size() * label_bytes);
  if (label_bytes == sizeof(Index)) {
    std::copy(indices.begin(), indices.end(), reinterpret_cast<Index*>(labels.data()));
  } else {
    std::transform(indices.begin(), indices.end(), reinterpret_cast<std::int32_t*>(labels.data()),
                   [](Index index) { return static_cast<std::int32_t>(index); });
  }
  return labels;
}

namespace {

// Of the rows in some words, until they are too many. Sets their bits in `masks`, if that is given.
void gather_steps(const Pattern& outgoing, Extent words, std::vector<std::int32_t>& steps,
                  std::uint32_t* masks) {
  const auto gather_row = [&](LocalIndex source, LocalIndex slot) {
    std::size_t number = 0;
    for (const LocalIndex target : outgoing.row_at(slot)) {
      if (steps.size() > Stencil::most_steps) return;
      if (target == source) continue;
      // Most rows have the steps in the order in which they were met.
      const auto step = static_cast<std::int32_t>(target - source);
      if (number >= steps.size() || steps[number] != step)
        number = to_size(std::ranges::find(steps, step) - steps.begin());
      if (number == steps.size()) steps.push_back(step);
      if (masks != nullptr) masks[source] |= 1U << number;
      ++number;
    }
  };
  for (std::size_t word = words.offset; word < words.end() && steps.size() <= Stencil::most_steps;
       ++word)
    outgoing.stored.for_each_in({word, 1}, gather_row);
}

}  // namespace

std::optional<Stencil> Stencil::of(const Pattern& outgoing, int threads) {
  const std::size_t words = outgoing.rows.words();
  const int parts = threads_for(outgoing.entries(), threads);
  std::vector<std::vector<std::int32_t>> found(to_size(parts));
  parallel_shares(parts, words, [&](std::size_t part, std::size_t begin, std::size_t end) {
    gather_steps(outgoing, {begin, end - begin}, found[part], nullptr);
  });
  Stencil stencil;
  std::vector<std::int32_t>& steps = stencil.steps;
  for (const std::vector<std::int32_t>& some : found)
    steps.insert(steps.end(), some.begin(), some.end());
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  if (steps.size() > most_steps) return std::nullopt;

  stencil.masks = Buffer<std::uint32_t>(outgoing.rows.size());
  std::atomic<std::size_t> edges = 0;
  parallel_shares(parts, words, [&](std::size_t, std::size_t begin, std::size_t end) {
    gather_steps(outgoing, {begin, end - begin}, steps, stencil.masks.data());
    std::size_t own = 0;
    for (std::size_t row = begin * word_bits; row < end * word_bits; ++row)
      own += count_bits(stencil.masks[row]);
    edges += own;
  });
  if (2 * edges <= steps.size() * outgoing.stored.size()) return std::nullopt;
  return stencil;
}

void BfsGraph::make_heads(int threads) {
  const IndexSet& stored = incoming->stored;
  const std::size_t words = incoming->rows.words();
  for (std::size_t k = 0; k < head_count; ++k) {
    heads.push_back({Buffer<LocalIndex>(stored.size()), PackedLabels(stored.size() * label_bytes),
                     Buffer<Word>(words)});
  }
  parallel_chunks(threads, words, 256, [&](std::size_t first_word, std::size_t end_word) {
    stored.for_each_in({first_word, end_word - first_word}, [&](LocalIndex row, LocalIndex slot) {
      const std::span<const LocalIndex> columns = incoming->row_at(slot);
      const std::size_t word = row / word_bits;
      for (std::size_t k = 0; k < std::min(head_count, columns.size()); ++k) {
        heads[k].columns[slot] = columns[k];
        std::memcpy(&heads[k].labels[slot * label_bytes],
                    &labels[outgoing->stored.slot(columns[k]) * label_bytes], label_bytes);
        if (k + 1 < columns.size())
          heads[k].continues[word] |= bit_of(slot - stored.before()[word]);
      }
    });
  });
}

}  // namespace skerry::detail
