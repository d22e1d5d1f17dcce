#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "cpu/bfs_recorder.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {

/// One thread's part of a bottom-up step. It takes whole words of rows, so it needs no atomics.
///
/// A word's unvisited rows first try their heads, all at once. The few that fail are set aside
/// while their other entries are fetched, and then scanned one by one.
template <class Isa, class Label>
class Puller {
 public:
  Puller(const Search<Label>& search, Recorder<Label>& recorder, int piece, std::int32_t depth)
      : search_(search),
        incoming_(*search.graph.incoming),
        recorder_(recorder),
        piece_(static_cast<LocalIndex>(piece)),
        own_(piece == search.graph.own_row_piece),
        depth_(depth) {}

  void over_words(std::size_t first, std::size_t end) {
    const Word* stored = incoming_.stored.members().data();
    for (std::size_t word = first; word < end; ++word) {
      if (word + lookahead < end) prefetch_heads(word + lookahead);
      const Word unvisited = stored[word] & ~search_.visited[word];
      if (unvisited == 0) continue;
      try_heads(word, stored[word], unvisited);
      if (waiting_ > pending_.size() - word_bits) scan_pending();
    }
    scan_pending();
  }

 private:
  static constexpr std::size_t lookahead = 6;  // Words.

  // Some rows of one word, both as bits of that word and as bits of its stored rows.
  struct Rows {
    LocalIndex first_row;
    LocalIndex first_slot;
    Word stored;

    template <class Visit>
    void for_each(Word packed, Visit&& visit) const {
      for_each_bit(Isa::unpack(packed, stored), [&](LocalIndex bit) {
        visit(first_row + bit, first_slot + static_cast<LocalIndex>(std::countr_zero(packed)));
        packed &= packed - 1;
      });
    }
  };

  struct Pending {
    const LocalIndex* columns;
    LocalIndex count;
    LocalIndex row;
  };

  // Words with few rows left leave gaps, at which the processor's own prefetcher gives up.
  void prefetch_heads(std::size_t word) const {
    const Word stored = incoming_.stored.members()[word];
    const Word unvisited = stored & ~search_.visited[word];
    if (unvisited == 0) return;
    const Word wanted = Isa::pack(unvisited, stored);
    const LocalIndex first_slot = incoming_.stored.before()[word];
    for (const Head& head :
         std::span(search_.graph.heads).first(deep_ ? BfsGraph::head_count : 1)) {
      prefetch_items(&head.columns[first_slot], wanted);
      prefetch_items(Search<Label>::as_labels(head.labels) + first_slot, wanted);
    }
    if (own_)
      prefetch_items(search_.parents + (word * word_bits - search_.graph.first_own_row()),
                     unvisited);
  }

  // Without branches: a stretch with no wanted item repeats the one before.
  template <class T>
  static void prefetch_items(const T* items, Word wanted) {
    constexpr int per_line = 16;
    const T* line = items + std::countr_zero(wanted);
    for (int b = 0; b < static_cast<int>(word_bits); b += per_line) {
      line = (wanted >> b & 0xffff) != 0 ? items + b + per_line - 1 : line;
      prefetch(line);
    }
  }

  void try_heads(std::size_t word, Word stored, Word unvisited) {
    const Rows rows{static_cast<LocalIndex>(word * word_bits), incoming_.stored.before()[word],
                    stored};
    Word wanted = Isa::pack(unvisited, stored);
    Word found = 0;
    for (std::size_t k = 0; k < BfsGraph::head_count && wanted != 0; ++k) {
      const Head& head = search_.graph.heads[k];
      const Word hits = Isa::probe(&head.columns[rows.first_slot], wanted, search_.settled);
      recorder_.count_examined(count_bits(wanted));
      record(rows, hits, Search<Label>::as_labels(head.labels));
      found |= hits;
      deep_ = k > 0;
      wanted &= ~hits & head.continues[word];
    }
    search_.visited[word] |= Isa::unpack(found, stored);
    rows.for_each(wanted, [&](LocalIndex row, LocalIndex slot) {
      const auto rest = incoming_.row_at(slot).subspan(BfsGraph::head_count);
      prefetch(rest.data());
      pending_[waiting_++] = {rest.data(), static_cast<LocalIndex>(rest.size()), row};
    });
  }

  void record(const Rows& rows, Word hits, const Label* labels) {
    if (!own_) {
      Discovery<Label>* next = recorder_.room(piece_);
      rows.for_each(hits, [&](LocalIndex row, LocalIndex slot) { *next++ = {row, labels[slot]}; });
      return recorder_.filled(piece_, count_bits(hits));
    }
    const LocalIndex first_own = search_.graph.first_own_row();
    Isa::spread(labels + rows.first_slot, rows.stored, Isa::unpack(hits, rows.stored),
                search_.parents + (rows.first_row - first_own));
    if (std::int32_t* levels = search_.levels) {
      rows.for_each(hits, [&](LocalIndex row, LocalIndex) { levels[row - first_own] = depth_; });
    }
  }

  void scan_pending() {
    for (const Pending& row : std::span(pending_.data(), std::exchange(waiting_, 0))) {
      const std::size_t hit = Isa::find_set(row.columns, row.count, search_.settled);
      recorder_.count_examined(std::min<std::size_t>(hit + 1, row.count));
      if (hit == row.count) continue;
      set_bit(search_.visited, row.row);
      recorder_.add(row.row, search_.label_of(row.columns[hit]));
    }
  }

  const Search<Label>& search_;
  const Pattern& incoming_;
  Recorder<Label>& recorder_;
  LocalIndex piece_;
  bool own_;
  std::int32_t depth_;
  bool deep_ = false;  // Whether the last word needed more than its first heads.
  std::array<Pending, 192> pending_;
  std::size_t waiting_ = 0;
};

}  // namespace skerry::detail::cpu
