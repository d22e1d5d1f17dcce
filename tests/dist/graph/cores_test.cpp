#include "skerry/cores.hpp"

#include <set>

#include "support/analytics_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

using detail::to_size;

std::vector<Index> serial_cores(const PlainGraph& graph) {
  std::vector<std::set<Index>> neighbors(to_size(graph.vertices));
  for (const Tuple edge : graph.edges) {
    if (edge.is_loop()) continue;
    neighbors[to_size(edge.row())].insert(edge.column());
    neighbors[to_size(edge.column())].insert(edge.row());
  }
  std::set<std::pair<Index, Index>> by_degree;
  for (Index v = 0; v < graph.vertices; ++v) by_degree.emplace(neighbors[to_size(v)].size(), v);
  std::vector<Index> numbers(neighbors.size());
  for (Index k = 0; !by_degree.empty();) {
    const auto [degree, v] = by_degree.extract(by_degree.begin()).value();
    numbers[to_size(v)] = k = std::max(k, degree);
    for (const Index other : neighbors[to_size(v)]) {
      std::set<Index>& theirs = neighbors[to_size(other)];
      by_degree.erase({std::ssize(theirs), other});
      theirs.erase(v);
      by_degree.emplace(theirs.size(), other);
    }
  }
  return numbers;
}

class CoreNumbers : public AnalyticsTest {
 protected:
  void expect_right(const PlainGraph& plain, const std::vector<Plan>& plans) const {
    if (plans.empty()) return;
    const std::vector<Index> right = serial_cores(plain);
    EXPECT_EQ(check_cores(deal(context, plain), dealt(right)), std::nullopt);
    for (const Plan& plan : plans) {
      Cores peeling(Graph(deal(context, plain), plan));
      for (int run = 0; run < 2; ++run) {
        peeling.run();
        EXPECT_EQ(whole_of(peeling.numbers()), right) << plain.name << ' ' << describe(plan);
      }
    }
  }
};

TEST_F(CoreNumbers, EveryGridAndDeviceFindsThem) {
  for (const PlainGraph& plain : awkward_graphs()) expect_right(plain, plans_for(plain));
  const ForcedHybrids hybrids(context);
  expect_right(generated("kronecker:scale=6"), hybrids.plans());
  hybrids.expect_both_have_worked();
}

TEST_F(CoreNumbers, ThreadsDoNotRace) {
  if (racing_plans().empty()) return;
  expect_right(generated("kronecker:scale=13,edgefactor=8"), racing_plans());
}

// A triangle with a tail, a loop, a repeat and a lone vertex.
TEST_F(CoreNumbers, TheCheckRejectsNumbersThatAreTooHighOrTooLow) {
  const Entries edges =
      deal(context, PlainGraph{"", 5, true, {{0, 1}, {1, 2}, {2, 0}, {2, 3}, {3, 2}, {3, 3}}});
  const auto fault_of = [&](const std::vector<Index>& numbers) {
    return check_cores(edges, dealt(numbers)).value_or("");
  };
  EXPECT_EQ(fault_of({2, 2, 2, 1, 0}), "");
  EXPECT_THAT(fault_of({2, 2, 2, 2, 0}), testing::HasSubstr("too few neighbours"));
  EXPECT_THAT(fault_of({1, 1, 1, 1, 0}), testing::HasSubstr("a higher core"));
  EXPECT_THAT(fault_of({2, 2, 2, 0, 0}), testing::HasSubstr("a higher core"));
  EXPECT_THAT(fault_of({2, 2, 2, 1, -1}), testing::HasSubstr("a higher core"));
}

}  // namespace
}  // namespace skerry::test
