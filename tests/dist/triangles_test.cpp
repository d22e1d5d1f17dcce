#include "skerry/triangles.hpp"

#include <set>

#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

Index plain_triangles(const PlainGraph& graph) {
  std::map<Index, std::set<Index>> above;
  for (const Tuple edge : graph.edges) {
    if (!edge.is_loop())
      above[std::min(edge.row(), edge.column())].insert(std::max(edge.row(), edge.column()));
  }
  Index count = 0;
  for (const auto& [first, neighbors] : above) {
    for (const Index second : neighbors) {
      if (!above.contains(second)) continue;
      for (const Index third : above.at(second)) count += neighbors.contains(third) ? 1 : 0;
    }
  }
  return count;
}

using Triangles = AlgebraTest;

TEST_F(Triangles, EveryGridDeviceAndOrderCountsTheSame) {
  for (const PlainGraph& plain : {generated("kronecker:scale=8,edgefactor=12"),
                                  generated("mesh:9x7,points=9,directed=1"), star(50, 3)}) {
    const Index right = plain_triangles(plain);
    for (const Plan& plan : plain.vertices > 100 ? all_plans() : some_plans())
      EXPECT_EQ(count_triangles(Graph(deal(context, plain), plan)), right) << describe(plan);
  }
}

TEST_F(Triangles, TheCheckTakesTheRightCountAloneWhateverTheShards) {
  const PlainGraph plain = generated("kronecker:scale=8,edgefactor=12");
  const Graph graph(deal(context, plain), {.limits = {.allocation = 2048}});
  EXPECT_EQ(count_triangles(graph), plain_triangles(plain));
  EXPECT_EQ(check_triangles(graph, plain_triangles(plain)), std::nullopt);
  EXPECT_NE(check_triangles(graph, plain_triangles(plain) + 1), std::nullopt);
}

}  // namespace
}  // namespace skerry::test
