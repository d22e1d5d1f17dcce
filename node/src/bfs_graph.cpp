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

std::optional<Stencil> Stencil::of(const Pattern& outgoing) {
  Stencil stencil{{}, Buffer<std::uint32_t>(outgoing.rows.size())};
  std::vector<std::int32_t>& steps = stencil.steps;
  std::size_t edges = 0;
  bool few = true;
  outgoing.stored.for_each([&](LocalIndex source, LocalIndex slot) {
    if (!few) return;
    for (const LocalIndex target : outgoing.row_at(slot)) {
      if (target == source) continue;
      const auto step = static_cast<std::int32_t>(target - source);
      const auto number = std::find(steps.begin(), steps.end(), step) - steps.begin();
      few = to_size(number) < most_steps;
      if (!few) return;
      if (to_size(number) == steps.size()) steps.push_back(step);
      stencil.masks[source] |= 1U << number;
      ++edges;
    }
  });
  if (!few || 2 * edges <= steps.size() * outgoing.stored.size()) return std::nullopt;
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
