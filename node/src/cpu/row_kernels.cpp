#include "cpu/row_kernels.hpp"

#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/operators/key_loops.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

// Of the items and their entries; by a sample, if they are many.
std::size_t key_work(const KeyCall& call) {
  const auto* lengths = items_of<LocalIndex>(call.score ? call.rows.lengths : call.merged.lengths);
  const std::size_t stride = call.count / 256 + 1;
  std::size_t work = 0;
  for (std::size_t i = 0; i < call.count; i += stride)
    work += 4 + lengths[call.score ? call.list->data()[i] : i];
  return work * stride;
}

struct RowReader {
  explicit RowReader(const RowData& rows)
      : starts(items_of<LocalIndex>(rows.starts)),
        lengths(items_of<LocalIndex>(rows.lengths)),
        neighbors(items_of<LocalIndex>(rows.neighbors)),
        weights(items_of<LocalIndex>(rows.weights)) {}

  std::span<const LocalIndex> operator[](LocalIndex vertex) const {
    return {neighbors + starts[vertex], lengths[vertex]};
  }
  const LocalIndex* weights_of(LocalIndex vertex) const { return weights + starts[vertex]; }

  const LocalIndex* starts;
  const LocalIndex* lengths;
  const LocalIndex* neighbors;
  const LocalIndex* weights;
};

// Marks a row, and goes through the rows of its neighbours. A mark also gathers what its vertex
// gets, so that the shared counts are touched once for each entry: above the weight of its entry it
// has its triangles, and in its upper half their weights.
template <bool Weighted>
class TriangleCounter {
 public:
  explicit TriangleCounter(const TriangleCall& call)
      : rows_(call.rows),
        others_(call.others),
        triangles_(items_of<std::uint64_t>(call.triangles)),
        weights_(items_of<std::uint64_t>(call.weights)),
        marks_(call.triangles->values.size() / sizeof(std::uint64_t)) {}

  void look_ahead(LocalIndex u) const {
    const auto row = rows_[u];
    for (const LocalIndex v : row.first(row.size() < 2 ? 0 : 2)) {
      prefetch(others_.starts + v);
      prefetch(others_.lengths + v);
    }
  }

  void count(LocalIndex u) {
    const auto row = rows_[u];
    if (row.size() < 2) return;
    for (std::size_t i = 0; i < row.size(); ++i) {
      marks_[row[i]] = Weighted ? rows_.weights_of(u)[i] : 1;
      prefetch(others_[row[i]].data());
    }
    std::uint64_t triangles = 0;
    std::uint64_t weight = 0;
    for (const LocalIndex v : row) close(v, triangles, weight);
    credit(u, triangles, weight);
    for (const LocalIndex v : row) {
      const std::uint64_t mark = std::exchange(marks_[v], 0);
      credit(v, static_cast<std::uint32_t>(mark) >> entry_bits, mark >> 32);
    }
  }

 private:
  using Mark = std::conditional_t<Weighted, std::uint64_t, std::uint32_t>;
  static constexpr int entry_bits = Weighted ? 2 : 1;
  static constexpr Mark entry_mask = (1U << entry_bits) - 1;

  static constexpr Mark share_of(std::uint64_t triangles, std::uint64_t weight) {
    return static_cast<Mark>(triangles << entry_bits | weight << 32);
  }

  // A branch on each hit would often be mispredicted.
  [[gnu::always_inline]] void close(LocalIndex v, std::uint64_t& triangles, std::uint64_t& weight) {
    const auto other = others_[v];
    const std::size_t length = other.size();
    Mark* const marks = marks_.data();
    const Mark share = share_of(1, marks[v] & entry_mask);
    Mark found = 0;
    Mark facing = 0;
#pragma GCC unroll 2
    for (std::size_t k = 0; k < length; ++k) {
      Mark& mark = marks[other[k]];
      const Mark entry = mark & entry_mask;
      const Mark is_hit = Weighted ? std::min<Mark>(entry, 1) : entry;
      mark += is_hit * share;
      found += is_hit;
      if constexpr (Weighted) {
        facing += entry;
        weight += is_hit * others_.weights_of(v)[k];
      }
    }
    triangles += found;
    marks[v] += share_of(found, facing);
  }

  void credit(LocalIndex vertex, std::uint64_t triangles, std::uint64_t weight) {
    if (triangles == 0) return;
    add_to(triangles_[vertex], triangles);
    if (Weighted) add_to(weights_[vertex], weight);
  }

  RowReader rows_;
  RowReader others_;
  std::uint64_t* triangles_;
  std::uint64_t* weights_;
  Buffer<Mark> marks_;
};

template <bool Weighted>
void count_corners(const TriangleCall& call, int threads) {
  constexpr LocalIndex run = 256;
  std::atomic<LocalIndex> next = 0;
  parallel_tasks(threads, to_size(threads_for(call.rows.room(), threads)), [&](std::size_t) {
    TriangleCounter<Weighted> counter(call);
    for (LocalIndex first = next.fetch_add(run); first < call.count; first = next.fetch_add(run)) {
      for (LocalIndex u = first; u < std::min(first + run, call.count); ++u) {
        counter.look_ahead(std::min(u + 8, call.count - 1));
        counter.count(u);
      }
    }
  });
}

}  // namespace

void RowKernels::run(const KeyCall& call, KeyLoop loop) {
  const std::size_t team = to_size(threads_for(4 * key_work(call), threads_));
  const std::size_t tasks = std::min(call.count, team == 1 ? 1 : 32 * team);
  parallel_lanes(threads_, team, tasks, [&](std::size_t number, std::size_t task) {
    Lane& lane = lanes_[number];
    const std::size_t room = std::size_t{call.keys} + 3;
    if (lane.seen.size() < room)
      lane = {Buffer<std::byte>(room * sizeof(std::uint64_t)), Buffer<LocalIndex>(room)};
    const std::size_t first = call.count * task / tasks;
    const Extent items{first, call.count * (task + 1) / tasks - first};
    loop(call, {items, lane.sums.data(), lane.seen.data()});
  });
}

void RowKernels::run(const TriangleCall& call) const {
  call.weights != nullptr ? count_corners<true>(call, threads_)
                          : count_corners<false>(call, threads_);
}

}  // namespace skerry::detail::cpu
