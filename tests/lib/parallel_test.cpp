#include "skerry/detail/parallel.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <numeric>
#include <thread>
#include <vector>

namespace skerry::test {
namespace {

TEST(ParallelLanes, EachTaskRunsOnceAndALanesTasksRise) {
  std::vector<std::size_t> all(1000);
  std::iota(all.begin(), all.end(), std::size_t{0});
  for (const int threads : {1, 2, 4}) {
    std::vector<std::vector<std::size_t>> by_lane(3);
    detail::parallel_lanes(threads, by_lane.size(), all.size(),
                           [&](std::size_t lane, std::size_t t) { by_lane.at(lane).push_back(t); });
    std::vector<std::size_t> done;
    for (const std::vector<std::size_t>& tasks : by_lane) {
      EXPECT_TRUE(std::is_sorted(tasks.begin(), tasks.end()));
      done.insert(done.end(), tasks.begin(), tasks.end());
    }
    std::sort(done.begin(), done.end());
    EXPECT_EQ(done, all);
  }
}

TEST(ParallelTeam, ASmallerTeamEndsNoThreadAndLeavesTheRestIdle) {
  const auto members_of = [](int threads) {
    std::vector<pid_t> ids(4);
    detail::parallel_team(threads,
                          [&](std::size_t member, std::size_t) { ids.at(member) = gettid(); });
    return ids;
  };
  // A thread of its own has no pool yet.
  std::jthread([&] {
    const std::vector<pid_t> all = members_of(4);
    EXPECT_THAT(members_of(2), testing::ElementsAre(all[0], all[1], 0, 0));
    EXPECT_EQ(members_of(4), all);
  }).join();
}

}  // namespace
}  // namespace skerry::test
