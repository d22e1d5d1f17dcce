#include <cstring>
#include <map>

#include <numeric>

#include "communication/gathered_exchange.hpp"
#include "skerry/detail/relay.hpp"
#include "skerry/detail/router.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"

namespace skerry::test {
namespace {

using detail::to_size;

// What one rank has for another: often nothing, and never the same as for a third.
std::vector<int> letter(int from, int to) {
  std::vector<int> items(to_size((from + 2 * to) % 4 * 3));
  std::iota(items.begin(), items.end(), 1000 * from + 100 * to);
  return items;
}

void append(std::vector<int>& to, const std::vector<int>& items) {
  to.insert(to.end(), items.begin(), items.end());
}

// The limits split items in the middle, at their ends, and not at all.
class Collectives : public testing::TestWithParam<std::size_t> {
 protected:
  Communicator world{MPI_COMM_WORLD, GetParam()};
  int rank = world.rank();
  int size = world.size();
};

TEST_P(Collectives, ReduceAndBroadcast) {
  EXPECT_EQ(world.sum(Index{rank} << 40), Index{size} * (size - 1) / 2 << 40);
  EXPECT_EQ(world.sum_before(2), 2 * rank);
  EXPECT_EQ(world.max(rank + 0.5), size - 0.5);
  EXPECT_EQ(world.broadcast("from rank " + std::to_string(rank), size - 1),
            "from rank " + std::to_string(size - 1));
}

TEST_P(Collectives, AllgatherJoinsUnevenParts) {
  std::vector<int> all;
  for (int from = 0; from < size; ++from) append(all, letter(from, 0));
  EXPECT_EQ(world.concatenate<int>(letter(rank, 0)), all);
}

TEST_P(Collectives, AllToAllDeliversDirectlyAndThroughRelays) {
  std::vector<int> outgoing;
  std::vector<int> expected;
  std::vector<Extent> sent;
  std::uint64_t messages = 0;
  for (int other = 0; other < size; ++other) {
    sent.push_back({outgoing.size(), letter(rank, other).size()});
    append(outgoing, letter(rank, other));
    append(expected, letter(other, rank));
    if (other != rank) messages += detail::divide_up(sent.back().count * sizeof(int), GetParam());
  }
  const std::vector<Extent> received = world.announce(sent);
  std::vector<int> incoming(received.back().end());
  const std::uint64_t before = world.traffic().messages;
  world.all_to_all(outgoing.data(), sent, incoming.data(), received);
  EXPECT_EQ(incoming, expected);
  EXPECT_EQ(world.traffic().messages - before, messages);

  const auto in_bytes = [](std::vector<Extent> parts) {
    for (Extent& part : parts) part = {part.offset * sizeof(int), part.count * sizeof(int)};
    return parts;
  };
  for (const GridShape grid : all_grids(size)) {
    std::vector<int> relayed(incoming.size());
    detail::relay_all_to_all(world, grid.columns, std::as_bytes(std::span(outgoing)).data(),
                             in_bytes(sent), std::as_writable_bytes(std::span(relayed)).data(),
                             in_bytes(received));
    EXPECT_EQ(relayed, expected) << to_string(grid);
  }
}

std::vector<int> thirds_of(std::vector<int> items, std::size_t thirds) {
  items.resize(items.size() / 3 * thirds);
  return items;
}

TEST_P(Collectives, NeighborsExchangeRoundsOfAnyLength) {
  std::vector<std::size_t> most(to_size(size));
  for (int to = 0; to < size; ++to) most[to_size(to)] = letter(rank, to).size();
  detail::NeighborExchange exchange(world, most, sizeof(int), /*most_open=*/3);
  for (const std::size_t share : {3U, 0U, 1U}) {
    const auto part = [&](int from, int to) { return thirds_of(letter(from, to), share); };
    std::vector<std::vector<int>> letters;
    std::vector<std::span<const std::byte>> outgoing;
    for (const int to : exchange.targets()) {
      outgoing.push_back(std::as_bytes(std::span(letters.emplace_back(part(rank, to)))));
    }
    exchange.start(outgoing);
    std::vector<int> arrived;
    for (const auto& arrival : exchange.finish()) {
      EXPECT_FALSE(letter(arrival.from, rank).empty());
      append(arrived, {arrival.as<int>().begin(), arrival.as<int>().end()});
    }
    std::vector<int> expected;
    for (int from = 0; from < size; ++from) append(expected, part(from, rank));
    EXPECT_EQ(arrived, expected);
  }
}

TEST_P(Collectives, ShortMessagesAreGatheredAndLongOnesGoStraight) {
  std::vector<std::size_t> most(to_size(size));
  for (int to = 0; to < size; ++to) most[to_size(to)] = letter(rank, to).size();
  for (const GridShape grid : all_grids(size)) {
    detail::GatheredExchange gathered(world, grid.columns, most, sizeof(int), /*most_gathered=*/16);
    for (const std::size_t share : {3U, 0U, 1U}) {
      const auto part = [&](int from, int to) { return thirds_of(letter(from, to), share); };
      std::vector<std::vector<int>> letters;
      std::vector<std::span<const std::byte>> outgoing;
      std::map<int, std::vector<int>> expected;
      for (int other = 0; other < size; ++other) {
        if (most[to_size(other)] > 0)
          outgoing.push_back(std::as_bytes(std::span(letters.emplace_back(part(rank, other)))));
        if (!part(other, rank).empty()) expected[other] = part(other, rank);
      }
      std::map<int, std::vector<int>> arrived;
      for (const auto& [from, data] : gathered.exchange(outgoing)) {
        arrived[from].resize(data.size() / sizeof(int));
        std::memcpy(arrived[from].data(), data.data(), data.size());
      }
      EXPECT_EQ(arrived, expected) << to_string(grid);
    }
  }
}

TEST_P(Collectives, NodesCountOnlyIfTheirRanksAreConsecutiveAndEquallyMany) {
  Communicator ranks = world;
  ranks.survey_nodes(world.split(rank / 2));
  EXPECT_EQ(ranks.ranks_per_node(), size % 2 == 0 ? 2 : 1);
  EXPECT_EQ(ranks.split(0).ranks_per_node(), 1);
  ranks.survey_nodes(world.split(rank % 2));
  EXPECT_EQ(ranks.ranks_per_node(), 1);
}

TEST_P(Collectives, RouterFetchesFromEveryKindOfPartition) {
  std::vector<Index> starts(to_size(size) + 1, 50);
  starts[0] = 0;
  for (const Partition& partition :
       {Partition::dealt(50, size), Partition::even(50, size), Partition::ranges(starts)}) {
    std::vector<Index> squares(partition.piece_size(rank));
    for (std::size_t p = 0; p < squares.size(); ++p) {
      squares[p] = partition.index(rank, p) * partition.index(rank, p);
    }
    const auto index = [&](std::size_t i) {
      return static_cast<Index>(i * 7 + to_size(rank)) % 50;
    };
    std::vector<Index> fetched(rank == 1 ? 0 : 60);
    detail::Router(world, 2).fetch(partition, squares.data(), index, std::span(fetched));
    for (std::size_t i = 0; i < fetched.size(); ++i) EXPECT_EQ(fetched[i], index(i) * index(i));
  }
}

TEST_P(Collectives, AFailureOnOneRankIsThrownOnAll) {
  const auto from_the_middle_on = [&] {
    if (rank >= size / 2) throw Error(Fault::bad_input, "rank " + std::to_string(rank) + " failed");
  };
  EXPECT_THAT([&] { world.together(from_the_middle_on); },
              fails_with(Fault::bad_input, "rank " + std::to_string(size / 2) + " failed"));
  const auto too_much_on_the_last = [&] { return Buffer<Index>(rank + 1 == size ? 1UL << 62 : 1); };
  EXPECT_THAT([&] { world.together(too_much_on_the_last); },
              fails_with(Fault::resources, "out of memory"));
  EXPECT_EQ(world.together([&] { return rank; }), rank);
}

INSTANTIATE_TEST_SUITE_P(Limit, Collectives,
                         testing::Values(3, 12, Communicator::default_message_limit));

}  // namespace
}  // namespace skerry::test
