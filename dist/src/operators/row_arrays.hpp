#pragma once

#include "operators/local_steps.hpp"
#include "skerry/detail/operators/key_loops.hpp"

/// Has the vertex `v`, a `key`, and as its `value` the weight of v's edges that have that key.
#define SKERRY_KEY(captures, ...)                                                              \
  SKERRY_DETAIL_STEP(key, captures, #captures, #__VA_ARGS__,                                   \
                     ([[maybe_unused]] ::skerry::LocalIndex v,                                 \
                      [[maybe_unused]] ::skerry::LocalIndex key, [[maybe_unused]] auto value), \
                     __VA_ARGS__)

// The operators on rows that an algorithm has made for itself. Like local steps, they exchange
// nothing. Their contracts are those of the calls in row_calls.hpp.
namespace skerry::detail {

/// Sum is an unsigned integer that holds the weights of all rows together.
template <class Sum>
struct RowArrays {
  /// Collective. With any values.
  RowArrays(GraphEngine& engine, std::size_t rows, std::size_t entries, bool has_weights)
      : starts(local_array<LocalIndex>(engine, rows)),
        lengths(local_array<LocalIndex>(engine, rows)),
        neighbors(local_array<LocalIndex>(engine, entries)) {
    if (engine.grid().world().any(entries >= no_key))
      throw Error(Fault::resources, "a rank would have 2^32 edges or more; use more ranks");
    if (has_weights) weights = local_array<Sum>(engine, entries);
  }

  RowData data() const {
    return {&starts.data(), &lengths.data(), &neighbors.data(),
            weights ? &weights->data() : nullptr};
  }

  VertexArray<LocalIndex> starts;
  VertexArray<LocalIndex> lengths;
  VertexArray<LocalIndex> neighbors;
  std::optional<VertexArray<Sum>> weights;
};

/// The host's loan of some.
template <class Sum>
class HostRows {
 public:
  explicit HostRows(const RowArrays<Sum>& rows)
      : starts_(read_local(rows.starts)),
        lengths_(read_local(rows.lengths)),
        neighbors_(read_local(rows.neighbors)) {
    if (rows.weights) weights_.emplace(read_local(*rows.weights));
  }

  LocalIndex length(std::size_t row) const { return lengths_[row]; }

  /// Calls `visit(neighbor, weight)` for each entry.
  template <class Visit>
  void for_each(std::size_t row, Visit&& visit) const {
    for (std::size_t at = starts_[row], end = at + lengths_[row]; at < end; ++at)
      visit(neighbors_[at], weights_ ? (*weights_)[at] : Sum{1});
  }

 private:
  HostView<const LocalIndex> starts_;
  HostView<const LocalIndex> lengths_;
  HostView<const LocalIndex> neighbors_;
  std::optional<HostView<const Sum>> weights_;
};

/// Adds up the weights of each listed vertex's edges by the key that a SKERRY_EDGE gives them, and
/// makes its `best` the key with the highest `score`. That must not fall as its value rises.
template <class Sum, class KeyOf, class Score>
void choose_by_key(GraphEngine& engine, const RowArrays<Sum>& rows, const VertexList& vertices,
                   LocalIndex keys, const KeyOf& key_of, const Score& score,
                   VertexArray<LocalIndex>& best) {
  static_assert(KeyOf::kind == StepKind::edge && Score::kind == StepKind::key);
  const KeyCall call{
      .key_of = key_of.template code<LocalIndex>(false),
      .keys = keys,
      .sum = step_type_of<Sum>(),
      .rows = rows.data(),
      .count = vertices.count,
      .score = score.template code<ResultOf<Score, LocalIndex, LocalIndex, Sum>>(false),
      .list = &vertices.items,
      .best = &best.data()};
  const auto loop = [&](const KeyCall& all, const KeyTask& task) {
    choose_keys<Sum>(key_of, score, all, task);
  };
  engine.run("choose by key", call, KeyLoop(loop));
}

/// Collective. Makes one row of those of each group's members, with an entry for each key.
/// `group_of` is the host's, and has `no_key` for a row that is left out.
template <class Sum, class KeyOf>
RowArrays<Sum> merge_by_key(GraphEngine& engine, const RowArrays<Sum>& rows,
                            std::span<const LocalIndex> group_of, LocalIndex groups,
                            LocalIndex keys, const KeyOf& key_of) {
  auto members = local_array<LocalIndex>(engine, group_of.size());
  auto member_starts = local_array<LocalIndex>(engine, std::size_t{groups} + 2);
  auto totals = engine.grid().world().together([&] { return Buffer<LocalIndex>(groups); });
  std::size_t room = 0;
  {
    // Counted two places on, so that filling in leaves each group's start.
    const auto firsts = write_local(member_starts);
    const auto listed = write_local(members);
    const auto lengths = read_local(rows.lengths);
    std::ranges::fill(firsts, 0);
    for (std::size_t row = 0; row < group_of.size(); ++row) {
      if (group_of[row] == no_key) continue;
      ++firsts[std::size_t{group_of[row]} + 2];
      totals[group_of[row]] += lengths[row];
    }
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    for (LocalIndex row = 0; row < group_of.size(); ++row) {
      if (group_of[row] != no_key) listed[firsts[std::size_t{group_of[row]} + 1]++] = row;
    }
    for (const LocalIndex total : totals) room += std::min(total, keys);
  }
  RowArrays<Sum> merged(engine, groups, room, true);
  std::ranges::copy(totals, write_local(merged.lengths).begin());
  std::transform_exclusive_scan(totals.begin(), totals.end(), write_local(merged.starts).begin(),
                                LocalIndex{0}, std::plus(),
                                [&](LocalIndex total) { return std::min(total, keys); });
  const KeyCall call{.key_of = key_of.template code<LocalIndex>(false),
                     .keys = keys,
                     .sum = step_type_of<Sum>(),
                     .rows = rows.data(),
                     .count = groups,
                     .members = &members.data(),
                     .member_starts = &member_starts.data(),
                     .merged = merged.data()};
  const auto loop = [&](const KeyCall& all, const KeyTask& task) {
    merge_keys<Sum>(key_of, all, task);
  };
  engine.run("merge by key", call, KeyLoop(loop));
  return merged;
}

/// For the first `count` rows.
inline void close_triangles(GraphEngine& engine, const RowArrays<LocalIndex>& rows,
                            const RowArrays<LocalIndex>& others, LocalIndex count,
                            VertexArray<std::uint64_t>& triangles,
                            VertexArray<std::uint64_t>& weights) {
  const TriangleCall call{rows.data(), others.data(), count, &triangles.data(),
                          rows.weights ? &weights.data() : nullptr};
  engine.run("close triangles", call, NoLoop{});
}

}  // namespace skerry::detail
