#include "layout/placement.hpp"

#include <fmt/format.h>

#include <numeric>
#include <vector>

#include "layout/regions.hpp"
#include "skerry/detail/block_builder.hpp"
#include "skerry/detail/rcm.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

// Each index weighs its degree and 1, so that empty rows are shared out too.
Partition balanced_ranges(const Entries& entries, Index size, Ends ends, int threads) {
  const Communicator& world = entries.context.world();
  Partition even = Partition::even(size, world.size());
  if (world.size() == 1) return even;

  const Buffer<LocalIndex> degrees = count_degrees(entries, even, ends, threads);
  const Index mine =
      std::accumulate(degrees.begin(), degrees.end(), static_cast<Index>(degrees.size()));
  const Index total = world.sum(mine);
  Index before = world.sum_before(mine);

  // Every rank counts how many of its indices each new owner gets.
  std::vector<Index> starts(to_size(world.size()) + 1);
  int owner = 0;
  Index next_owner_from = share_start(total, 1, world.size());
  for (const LocalIndex degree : degrees) {
    while (before >= next_owner_from)
      next_owner_from = share_start(total, ++owner + 1, world.size());
    ++starts[to_size(owner) + 1];
    before += Index{degree} + 1;
  }
  world.sum_each(std::span(starts));
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return Partition::ranges(std::move(starts));
}

// The edges between this rank's own indices, by position and both ways round.
Pattern inner_graph(const Entries& entries, const Partition& partition, int threads) {
  using Edge = BlockEntry<NoValue>;
  const Communicator& world = entries.context.world();
  entries.context.require_memory(
      4.0 * static_cast<double>(entries.tuples.size() * sizeof(LocalIndex)), "the order rcm");
  const Axis axis = Axis::of(1, world.max(partition.piece_size(world.rank())));
  BlockBuilder<NoValue> builder(axis, axis, threads);
  Router router(world, threads);
  in_batches(world, threads, entries.tuples.size(), [&](std::size_t begin, std::size_t count) {
    std::vector<Tuple> inner;
    world.together([&] {
      std::copy_if(entries.tuples.data() + begin, entries.tuples.data() + begin + count,
                   std::back_inserter(inner), [&](Tuple tuple) {
                     return partition.owner(tuple.row()) == partition.owner(tuple.column());
                   });
    });
    const auto arrived = router.send(
        2 * inner.size(), [&](std::size_t i) { return partition.owner(inner[i / 2].row()); },
        [&](std::size_t i, int owner) {
          const LocalIndex row = partition.position(inner[i / 2].row(), owner);
          const LocalIndex column = partition.position(inner[i / 2].column(), owner);
          return i % 2 == 0 ? Edge{row, column, {}} : Edge{column, row, {}};
        });
    world.together([&] { builder.add(arrived); });
  });
  return world.together([&] {
    return std::move(builder).finish(Repeats::add, std::numeric_limits<std::size_t>::max()).pattern;
  });
}

}  // namespace

std::shared_ptr<const Distribution> place(const Grid& grid, const Entries& entries, Ends ends,
                                          DeviceTuples& on_device) {
  const Order order = grid.plan().order;
  const int threads = grid.threads();
  const Index size = ends == Ends::columns ? entries.columns : entries.rows;
  // One plan may serve a square matrix and a factor that has no graph to cut.
  if (order == Order::natural || (order == Order::partition && ends != Ends::both)) {
    return std::make_shared<Distribution>(grid, balanced_ranges(entries, size, ends, threads));
  }
  if (order == Order::partition)
    return std::make_shared<Distribution>(cut_into_regions(grid, entries));
  if (order == Order::rcm) {
    if (ends != Ends::both) {
      throw Error(Fault::bad_input,
                  fmt::format("the order rcm needs a square matrix, not one of {} x {}",
                              entries.rows, entries.columns));
    }
    const Partition ranges = balanced_ranges(entries, size, ends, threads);
    const Pattern inner = inner_graph(entries, ranges, threads);
    return grid.world().together([&] {
      const std::size_t piece = ranges.piece_size(grid.world().rank());
      return std::make_shared<Distribution>(
          Distribution::in_order(grid, ranges, reverse_cuthill_mckee(inner, piece)));
    });
  }
  const Partition dealt = Partition::dealt(size, grid.world().size());
  const std::size_t piece = dealt.piece_size(grid.world().rank());
  grid.context().require_memory(3.0 * static_cast<double>(piece * sizeof(LocalIndex)),
                                "ordering by degree");
  auto counted =
      on_device.attempt([&](TupleKernels& kernels) { return kernels.degrees(piece, ends); });
  const Buffer<LocalIndex> degrees =
      counted ? std::move(*counted) : count_degrees(entries, dealt, ends, threads);
  return grid.world().together(
      [&] { return std::make_shared<Distribution>(grid, dealt, degrees); });
}

}  // namespace skerry::detail
