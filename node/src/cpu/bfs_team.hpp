#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <thread>

#include "cpu/bfs_recorder.hpp"
#include "cpu/cpu_device.hpp"
#include "cpu/simd.hpp"
#include "skerry/detail/parallel.hpp"

// Thin levels on a single rank, by threads that share no bitmap and no counter. Each pushes along
// its slice of the frontier's edges, and posts the rows that it has not heard of. Then each goes
// through all posts in the same order, and so comes to the same next frontier as the others.
namespace skerry::detail::cpu {

template <class Label>
class BfsTeam {
 public:
  /// Wider levels repay atomics, and would need large posts.
  static constexpr std::uint64_t most_edges = 1 << 22;

  BfsTeam(Search<Label>& search, Resources resources) : search_(search), resources_(resources) {}

  /// For when the search has started anew, or has been elsewhere.
  void forget() {
    for (Member& member : members_) member.found = 0;
  }

  /// It also returns when a team of another size would be better, or it needs more room.
  void advance(const ThinLevels& levels) {
    if (members_.empty()) members_.emplace_back();
    const Level first = load(levels);
    const std::size_t size = size_for(first.edges);
    if (first.edges > room_ / 2) room_ = 16 * std::size_t{first.edges};
    while (members_.size() < size) members_.emplace_back();
    for (std::size_t rank = 0; rank < size; ++rank) make_room(members_[rank], rank, first);
    Level last = first;
    parallel_team(static_cast<int>(size), [&](std::size_t rank, std::size_t granted) {
      with_isa(resources_.avx2, [&]<class Isa>(Isa) {
        const Level end = run<Isa>(rank, granted, size, first, levels);
        if (rank == 0) last = end;
      });
    });
    report(last);
  }

 private:
  struct Source {
    LocalIndex row;
    LocalIndex first_entry;
    LocalIndex edges_before;  // In the frontier.
  };

  struct Find {
    LocalIndex row;
    LocalIndex parent;
    LocalIndex first_entry;
    LocalIndex edges;
  };

  // A member may be a level ahead of another, so it has two of these.
  struct alignas(128) Post {
    std::atomic<std::uint64_t> number_and_count;
    Buffer<Find> finds;
  };

  struct Member {
    std::array<Post, 2> posts;
    Buffer<Word> heard_of;    // Visited, or posted by this member.
    Buffer<Word> visited;     // The first member has the search's own.
    Buffer<Source> frontier;  // And its end.
    LocalIndex found = 0;     // What the search had found when these bitmaps were right.
  };

  struct Level {
    LocalIndex vertices;
    LocalIndex edges;
    std::int32_t depth;
    std::uint32_t number;  // Of its posts.
    LocalIndex found;      // These two are the search's totals.
    std::uint64_t found_edges;
  };

  // Every member goes through all finds, which more of them would mostly wait for.
  std::size_t size_for(std::uint64_t edges) const {
    constexpr std::size_t edges_per_member = 256;
    constexpr int most_members = 8;
    return std::clamp<std::size_t>(edges / edges_per_member, 1,
                                   to_size(std::min(resources_.threads, most_members)));
  }

  bool fits(std::size_t size, std::uint64_t edges) const {
    const std::size_t wanted = size_for(edges);
    return size_for(4 * edges) >= size &&
           (wanted <= size || (wanted < 2 * size && wanted < size_for(most_edges)));
  }

  void bound(Find& find) const {
    const LocalIndex* offsets = &shard_.offsets[stored_.slot(find.row)];
    find.first_entry = offsets[0];
    find.edges = offsets[stored_.contains(find.row) ? 1 : 0] - offsets[0];
  }

  Level load(const ThinLevels& levels) {
    Buffer<Source>& frontier = members_.front().frontier;
    frontier.grow(levels.frontier.count + 1);
    Level level{0, 0, levels.depth - 1, posts_, counters_.found, counters_.found_edges};
    for (; level.vertices < levels.frontier.count; ++level.vertices) {
      Find find{search_.queue[levels.frontier.offset + level.vertices], 0, 0, 0};
      bound(find);
      frontier[level.vertices] = {find.row, find.first_entry, level.edges};
      level.edges += find.edges;
    }
    frontier[level.vertices].edges_before = level.edges;
    return level;
  }

  void make_room(Member& member, std::size_t rank, const Level& first) {
    const std::size_t finds = std::min<std::size_t>(search_.graph.places(), room_);
    for (Post& post : member.posts) post.finds.grow(finds + 1);
    member.frontier.grow(std::max<std::size_t>(finds, first.vertices) + 1);
    member.heard_of.grow(words_);
    if (rank == 0) return;
    member.visited.grow(words_);
    std::copy_n(members_.front().frontier.data(), first.vertices + 1, member.frontier.data());
  }

  // OpenMP may have granted a smaller `size` than was `asked` for.
  template <class Isa>
  Level run(std::size_t rank, std::size_t size, std::size_t asked, Level level,
            const ThinLevels& levels) {
    Member& own = members_[rank];
    if (own.found != level.found) {
      std::copy_n(search_.visited, words_, own.heard_of.data());
      if (rank > 0) std::copy_n(search_.visited, words_, own.visited.data());
    }
    std::uint64_t examined = 0;
    for (std::int32_t count = 1;; ++count) {
      ++level.number;
      push<Isa>(own, level, static_cast<LocalIndex>(level.edges * rank / size),
                static_cast<LocalIndex>(level.edges * (rank + 1) / size));
      examined += level.edges;
      take_all_posts(rank, size, level);
      // A new team must copy the bitmap.
      if (level.vertices == 0 || level.edges > std::min<std::uint64_t>(levels.most_edges, room_) ||
          count >= levels.most_levels || (examined > words_ && !fits(asked, level.edges)))
        break;
    }
    own.found = level.found;
    if (rank == 0) counters_.examined += examined;
    return level;
  }

  // Along the frontier's edges [begin, end). A loop over each short row would be mispredicted, so
  // rows are copied back to back, a few too many at a time.
  template <class Isa>
  void push(Member& own, const Level& level, LocalIndex begin, LocalIndex end) {
    constexpr LocalIndex at_once = 8;
    constexpr LocalIndex pool = 4 * word_bits;
    constexpr std::ptrdiff_t ahead = 16;
    constexpr LocalIndex per_line = 16;
    constexpr LocalIndex lines_ahead = 4;
    constexpr std::ptrdiff_t in_cache = 2048;  // Rows, until the next level.
    std::array<LocalIndex, pool + 2 * at_once> rows{};
    std::array<LocalIndex, pool + 2 * at_once> parents;
    LocalIndex pooled = 0;
    Post& post = own.posts[level.number % 2];
    Find* const finds = post.finds.data();
    Find* next = finds;
    Word* heard_of = own.heard_of.data();
    const LocalIndex* offsets = shard_.offsets.data();
    const auto post_pooled = [&] {
      for (LocalIndex first = 0; first < pooled; first += word_bits) {
        const Word all = ~Word{0} >> (word_bits - std::min(word_bits, pooled - first));
        for_each_bit(all & ~Isa::probe(&rows[first], all, heard_of), [&](LocalIndex i) {
          const LocalIndex row = next->row = rows[first + i];
          next->parent = parents[first + i];
          next += !test_bit(heard_of, row);
          set_bit(heard_of, row);
          prefetch(offsets + stored_.slot(row));
        });
      }
      pooled = 0;
    };

    const LocalIndex* entries = shard_.columns.data();
    const Source* last = own.frontier.data() + level.vertices;
    const Source* source =
        std::ranges::upper_bound(last - level.vertices, last, begin, {}, &Source::edges_before) - 1;
    for (LocalIndex edge = begin; edge < end; ++source) {
      const Source* coming = source + std::min(ahead, last - 1 - source);
      const LocalIndex length = coming[1].edges_before - coming->edges_before;
      for (LocalIndex line = 0; line < lines_ahead; ++line)
        prefetch(entries + coming->first_entry + std::min(line * per_line, length));
      const LocalIndex* row = entries + source->first_entry + (edge - source->edges_before);
      const LocalIndex row_end = std::min(source[1].edges_before, end);
      do {
        std::memcpy(&rows[pooled], row, at_once * sizeof(LocalIndex));
        std::fill_n(&parents[pooled], at_once, source->row);
        const LocalIndex count = std::min(at_once, row_end - edge);
        prefetch(row + std::min(lines_ahead * per_line, row_end - edge));
        row += count;
        edge += count;
        if ((pooled += count) > pool - at_once) post_pooled();
      } while (edge < row_end);
    }
    post_pooled();
    for (Find& find : std::span(finds, next)) {
      bound(find);
      if (next - &find <= in_cache) prefetch(entries + find.first_entry);
    }
    post.number_and_count.store(std::uint64_t{level.number} << 32 | to_size(next - finds),
                                std::memory_order_release);
  }

  static std::span<const Find> await(const Post& post, std::uint32_t number) {
    constexpr int patience = 4096;
    for (int tries = 0;; tries = std::min(tries + 1, patience)) {
      const std::uint64_t posted = post.number_and_count.load(std::memory_order_acquire);
      if (posted >> 32 == number) return {post.finds.data(), static_cast<LocalIndex>(posted)};
      if (tries == patience) std::this_thread::yield();
    }
  }

  // The first member also notes the levels, and the last the parents.
  void take_all_posts(std::size_t rank, std::size_t size, Level& level) {
    Member& own = members_[rank];
    // The others may still be copying the search's bitmap.
    for (std::size_t other = 1; rank == 0 && other < size; ++other)
      await(members_[other].posts[level.number % 2], level.number);
    Word* visited = rank == 0 ? search_.visited : own.visited.data();
    Word* heard_of = own.heard_of.data();
    Source* next = own.frontier.data();
    LocalIndex edges = 0;
    std::int32_t* levels = rank == 0 ? search_.levels : nullptr;
    Label* parents = rank + 1 == size ? search_.parents : nullptr;
    const std::int32_t depth = ++level.depth;
    const bool is_in_order = search_.graph.is_in_order;
    for (std::size_t other = 0; other < size; ++other) {
      const auto finds = await(members_[other].posts[level.number % 2], level.number);
      for (const Find& find : finds) {
        prefetch(&find + 32);
        const LocalIndex coming = std::min(&find + 16, &finds.back())->row;
        if (levels != nullptr) prefetch(levels + coming);
        if (parents != nullptr) prefetch(parents + coming);
        if (test_bit(visited, find.row)) continue;
        set_bit(visited, find.row);
        set_bit(heard_of, find.row);
        *next++ = {find.row, find.first_entry, edges};
        edges += find.edges;
        if (levels != nullptr) levels[find.row] = depth;
        if (parents == nullptr) continue;
        parents[find.row] =
            is_in_order ? static_cast<Label>(find.parent) : search_.label_of(find.parent);
      }
    }
    next->edges_before = level.edges = edges;
    level.vertices = static_cast<LocalIndex>(next - own.frontier.data());
    level.found += level.vertices;
    level.found_edges += edges;
  }

  void report(const Level& last) {
    posts_ = last.number;
    counters_.frontier_begin = counters_.queued;
    for (const Source& source : std::span(members_.front().frontier.data(), last.vertices))
      search_.queue[counters_.queued++] = source.row;
    counters_.frontier_edges = last.edges;
    counters_.found = last.found;
    counters_.found_edges = last.found_edges;
    counters_.depth = last.depth;
  }

  Search<Label>& search_;
  Resources resources_;
  BfsCounters& counters_ = search_.counters;
  const IndexSet& stored_ = search_.graph.outgoing->stored;
  const Shard& shard_ = search_.graph.outgoing->shards.front();
  std::size_t words_ = words_for(search_.graph.places());
  std::size_t room_ = 1 << 13;  // For a level's edges.
  std::deque<Member> members_;
  std::uint32_t posts_ = 0;
};

}  // namespace skerry::detail::cpu
