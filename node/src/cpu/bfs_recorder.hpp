#pragma once

#include <algorithm>
#include <atomic>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/bfs_kernels.hpp"
#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {

/// A search's graph and state, as the plain pointers that the kernels use.
template <class Label>
struct Search {
  Search(const BfsGraph& searched, BfsState& state)
      : graph(searched),
        labels(as_labels(searched.labels)),
        visited(state.visited.data()),
        settled(state.settled.data()),
        queue(state.queue.data()),
        parents(reinterpret_cast<Label*>(state.parents.data())),
        outbox(reinterpret_cast<Discovery<Label>*>(state.outbox.data())),
        posted(state.posted.data()),
        counters(*state.counters.data()) {}

  static const Label* as_labels(const PackedLabels& bytes) {
    return reinterpret_cast<const Label*>(bytes.data());
  }

  Label label_of(LocalIndex column) const { return labels[graph.outgoing->stored.slot(column)]; }

  const BfsGraph& graph;
  const Label* labels;
  Word* visited;
  Word* settled;
  LocalIndex* queue;
  Label* parents;
  std::int32_t* levels = nullptr;  ///< Null if the search keeps none.
  Discovery<Label>* outbox;
  LocalIndex* posted;
  BfsCounters& counters;
};

/// One thread's discoveries, staged by piece. That spares the kernels a branch on who owns a row,
/// and the threads touch the shared counters only once for each batch.
template <class Label>
class alignas(64) Recorder {
 public:
  /// The most discoveries that one `room` has space for.
  static constexpr LocalIndex burst = 64;

  explicit Recorder(Search<Label>& search)
      : search_(search),
        rows_(search.graph.incoming->rows),
        staged_(to_size(rows_.pieces) * capacity),
        counts_(to_size(rows_.pieces)) {}

  void begin(BfsStep step) { step_ = step; }
  void count_examined(std::size_t edges) { examined_ += edges; }

  void add(LocalIndex row, Label parent) {
    const LocalIndex piece = rows_.piece_of(row);
    *room(piece) = {row, parent};
    filled(piece, 1);
  }

  /// Those of up to 64 rows that have a bit.
  void add_some(Word chosen, const LocalIndex* rows, const Label* parents) {
    if (rows_.pieces > 1)
      return for_each_bit(chosen, [&](LocalIndex i) { add(rows[i], parents[i]); });
    Discovery<Label>* next = room(0);
    for_each_bit(chosen, [&](LocalIndex i) { *next++ = {rows[i], parents[i]}; });
    filled(0, count_bits(chosen));
  }

  /// Takes in offers for own rows without asking whether each is the first, on a single thread.
  void take_all(std::span<const Discovery<Label>> offers) const {
    for (std::size_t first = 0; first < offers.size(); first += capacity) {
      const auto batch =
          offers.subspan(first, std::min<std::size_t>(capacity, offers.size() - first));
      for (const auto& offer : batch) {
        prefetch(&offer + capacity);
        set_bit(search_.visited, offer.row);
      }
      keep(batch);
    }
  }

  /// Where to write a piece's next discoveries, before saying how many were `filled`.
  Discovery<Label>* room(LocalIndex piece) {
    return &staged_[std::size_t{piece} * capacity + counts_[piece]];
  }
  void filled(LocalIndex piece, LocalIndex count) {
    if ((counts_[piece] += count) > capacity - burst) flush(piece);
  }

  void flush() {
    for (LocalIndex piece = 0; piece < counts_.size(); ++piece) {
      if (counts_[piece] > 0) flush(piece);
    }
    add_to(search_.counters.examined, std::exchange(examined_, 0));
  }

 private:
  static constexpr LocalIndex capacity = 256;

  [[gnu::noinline]] void flush(LocalIndex piece) {
    const std::span<const Discovery<Label>> batch(&staged_[std::size_t{piece} * capacity],
                                                  std::exchange(counts_[piece], 0));
    if (static_cast<int>(piece) == search_.graph.own_row_piece) return keep(batch);
    const std::size_t first = search_.graph.outbox_of(static_cast<int>(piece)).offset +
                              add_to(search_.posted[piece], static_cast<LocalIndex>(batch.size()));
    std::copy(batch.begin(), batch.end(), search_.outbox + first);
  }

  void keep(std::span<const Discovery<Label>> batch) const {
    const LocalIndex first_row = search_.graph.first_own_row();
    Label* parents = search_.parents;
    for (const auto& found : batch) {
      prefetch(parents + (found.row - first_row));
      if (step_.listed) prefetch(&search_.graph.degrees[found.row - first_row]);
    }
    for (const auto [row, parent] : batch) {
      // Threads that push into bitmaps of their own may both find a row. Either parent will do.
      std::atomic_ref(parents[row - first_row]).store(parent, std::memory_order_relaxed);
    }
    if (std::int32_t* levels = search_.levels) {
      const std::int32_t depth = step_.depth;
      for (const auto& found : batch) {
        std::atomic_ref(levels[found.row - first_row]).store(depth, std::memory_order_relaxed);
      }
    }
    if (!step_.listed) return;
    const auto count = static_cast<LocalIndex>(batch.size());
    const LocalIndex* degrees = search_.graph.degrees.data();
    LocalIndex* queued = search_.queue + add_to(search_.counters.queued, count);
    std::uint64_t edges = 0;
    for (const auto& found : batch) edges += degrees[*queued++ = found.row - first_row];
    add_to(search_.counters.found, count);
    add_to(search_.counters.found_edges, edges);
  }

  Search<Label>& search_;
  Axis rows_;
  Buffer<Discovery<Label>> staged_;
  Buffer<LocalIndex> counts_;
  BfsStep step_{};
  std::uint64_t examined_ = 0;
};

}  // namespace skerry::detail::cpu
