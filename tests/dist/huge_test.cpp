// Counts and offsets past 2^31. These need 8 GB of memory and 3 GB of disk, so they run only when
// asked for, on two or more ranks:
//
//     parallel_tests --gtest_also_run_disabled_tests --gtest_filter='Huge.*'

#include <cstring>

#include "support/files.hpp"

namespace skerry::test {
namespace {

using Huge = FileTest;

TEST_F(Huge, DISABLED_OneExchangeOfMoreThan2GiB) {
  constexpr std::size_t count = (std::size_t{9} << 28) + 5;
  constexpr std::size_t stride = 4093;
  const auto mark = [](std::size_t i) { return static_cast<char>(1 + i / stride % 127); };
  ASSERT_GE(world().size(), 2);

  // Rank 0 sends rank 1 the bulk, and the last rank's few bytes land behind it.
  const std::size_t mine = world().rank() == 0                    ? count
                           : world().rank() + 1 == world().size() ? 3
                                                                  : 0;
  Buffer<char> outgoing(mine);
  for (std::size_t i = 0; i < mine; i += stride) {
    std::memset(&outgoing[i], mark(i), std::min(stride, mine - i));
  }
  std::vector<Extent> sent(static_cast<std::size_t>(world().size()));
  sent[1] = {0, mine};
  const std::vector<Extent> received = world().announce(sent);
  Buffer<char> incoming(received.back().offset + received.back().count);
  world().all_to_all(outgoing.data(), sent, incoming.data(), received);
  if (world().rank() != 1) return;

  ASSERT_EQ(incoming.size(), count + 3);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < count; i += stride) {
    wrong +=
        incoming[i] == mark(i) && incoming[std::min(i + stride, count) - 1] == mark(i) ? 0U : 1U;
  }
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(incoming[count + 2], mark(0));
}

TEST_F(Huge, DISABLED_AFileOfMoreThan2GiB) {
  constexpr Index total = 190'000'000;
  {
    Entries entries{context, total, total};
    const Partition shares = Partition::even(total, world().size());
    entries.tuples = Buffer<Tuple>(shares.piece_size(world().rank()));
    Index next = shares.index(world().rank(), 0);
    for (Tuple& tuple : entries.tuples) tuple = {next++, 7};
    write_entries(entries, path("a.skb"));
  }
  const Entries back = read_entries(context, path("a.skb"));
  auto next = static_cast<Index>(world().sum_before(back.tuples.size()));
  Index right = 0;
  for (const Tuple tuple : back.tuples) right += tuple.row() == next++ ? 1 : 0;
  EXPECT_EQ(world().sum(right), total);
}

}  // namespace
}  // namespace skerry::test
