#include "graph/communities/coarsen.hpp"

namespace skerry::detail {

template <class Sum>
Coarse<Sum> coarsen(GraphEngine& engine, Courier& courier, const Ties<Sum>& fine,
                    Groups<Sum>& groups) {
  constexpr std::size_t few = 2048;
  const Communicator& world = courier.world();
  const bool is_alone = world.size() == 1;
  engine.rounds().wait();
  if (!is_alone) add_up_volumes(groups, fine);

  // The groups of which this rank knows get numbers, its own first.
  Buffer<LocalIndex> numbers = courier.room<LocalIndex>(groups.slots());
  Buffer<Sum> volumes = courier.room<Sum>(groups.slots());
  LocalIndex known = 0;
  LocalIndex own = 0;
  {
    const auto by_slot = read_local(groups.facts);
    for (LocalIndex slot = 0; slot < groups.slots(); ++slot) {
      volumes[known] = by_slot[slot];
      numbers[slot] = by_slot[slot] > 0 ? known : no_key;
      known += by_slot[slot] > 0;
      own = slot < fine.own ? known : own;
    }
  }
  const std::size_t all = world.sum(std::size_t{own});
  const Address first = all <= few ? world.sum_before(std::size_t{own}) : courier.own(0);
  Buffer<Address> addresses = courier.room<Address>(is_alone ? 0 : groups.slots());
  for (LocalIndex slot = 0; slot < fine.own && !is_alone; ++slot)
    addresses[slot] = first + numbers[slot];
  if (!is_alone) courier.read(groups.remote(), addresses.data(), addresses.data() + fine.own);
  for (LocalIndex slot = 0; slot < addresses.size(); ++slot) {
    if (numbers[slot] != no_key) addresses[numbers[slot]] = addresses[slot];
  }

  auto group = local_array<LocalIndex>(engine, fine.all());
  Buffer<LocalIndex> group_of = courier.room<LocalIndex>(fine.all());
  Buffer<Address> homes = courier.room<Address>(fine.own);
  {
    const auto slots = read_local(groups.of);
    const auto for_steps = write_local(group);
    parallel_for(engine.grid().threads(), fine.all(), [&](std::size_t v) {
      const LocalIndex number = for_steps[v] = group_of[v] = numbers[slots[v]];
      if (v < fine.own)
        homes[v] = number == no_key ? nowhere : is_alone ? number : addresses[number];
    });
  }
  RowArrays<Sum> merged = merge_by_key(engine, fine.rows, std::span(group_of).first(fine.own),
                                       known, known, SKERRY_EDGE((group), { return group[from]; }));
  engine.rounds().wait();
  const std::size_t entries = size_of(merged.neighbors);
  if (is_alone) {
    auto strengths = local_array<Sum>(engine, own);
    std::copy_n(volumes.begin(), own, write_local(strengths).begin());
    return {{{own, {}, std::move(merged)}, std::move(strengths)}, std::move(homes), entries};
  }
  const HostRows parts(merged);
  if (all <= few) own = world.rank() == 0 ? static_cast<LocalIndex>(all) : 0;
  WholeRows<Sum> rows =
      gather_rows<Sum>(engine, courier, std::span(addresses).first(known), own, true,
                       [&](LocalIndex part, auto&& visit) { parts.for_each(part, visit); });
  return {with_strengths(engine, courier, std::move(rows)), std::move(homes), entries};
}

template <class Sum>
double modularity_of(GraphEngine& engine, const Ties<Sum>& ties, double resolution) {
  const HostRows rows(ties.rows);
  const auto strengths = read_local(ties.strengths);
  std::array<std::uint64_t, 2> sums{};
  auto& [inside, total] = sums;
  double squares = 0;
  for (LocalIndex v = 0; v < ties.own; ++v) {
    rows.for_each(v, [&](LocalIndex other, Sum weight) { sums[0] += other == v ? weight : 0; });
    total += strengths[v];
    squares += std::pow(static_cast<double>(strengths[v]), 2);
  }
  const Communicator& world = engine.grid().world();
  world.sum_each<std::uint64_t>(sums);
  const auto all = static_cast<double>(std::max<std::uint64_t>(total, 1));
  return world.broadcast(
      (static_cast<double>(inside) - resolution * (world.sum(squares) / all)) / all, 0);
}

template Coarse<std::uint32_t> coarsen(GraphEngine&, Courier&, const Ties<std::uint32_t>&,
                                       Groups<std::uint32_t>&);
template Coarse<std::uint64_t> coarsen(GraphEngine&, Courier&, const Ties<std::uint64_t>&,
                                       Groups<std::uint64_t>&);
template double modularity_of(GraphEngine&, const Ties<std::uint32_t>&, double);
template double modularity_of(GraphEngine&, const Ties<std::uint64_t>&, double);

}  // namespace skerry::detail
