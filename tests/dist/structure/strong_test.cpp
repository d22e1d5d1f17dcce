#include "skerry/strong_components.hpp"
#include "support/analytics_test.hpp"

namespace skerry::test {
namespace {

using detail::to_size;

std::vector<Index> serial_strong(const PlainGraph& graph) {
  PlainGraph reversed = graph;
  for (Tuple& edge : reversed.edges) edge = {edge.column(), edge.row()};
  std::vector<Index> labels(to_size(graph.vertices), unreached);
  for (Index least = 0; least < graph.vertices; ++least) {
    if (labels[to_size(least)] != unreached) continue;
    const std::vector<Index> there = serial_bfs(graph, least).levels;
    const std::vector<Index> back = serial_bfs(reversed, least).levels;
    for (std::size_t v = 0; v < labels.size(); ++v) {
      if (there[v] != unreached && back[v] != unreached) labels[v] = least;
    }
  }
  return labels;
}

class Strong : public AnalyticsTest {
 protected:
  void expect_right(const PlainGraph& plain, const std::vector<Plan>& plans) const {
    if (plans.empty()) return;
    const std::vector<Index> right = serial_strong(plain);
    const Entries edges = deal(context, plain);
    EXPECT_EQ(check_strong_components(edges, dealt(right)), std::nullopt);
    for (const Plan& plan : plans) {
      const Graph graph(edges, plan);
      EXPECT_EQ(whole_of(strong_components(graph)), right) << plain.name << ' ' << describe(plan);
      if (plan.device.kind != DeviceKind::cpu) continue;
      StrongComponents search(graph, StrongVariant::signatures);
      search.run();
      search.run();
      EXPECT_EQ(whole_of(search.labels()), right) << plain.name << ' ' << describe(plan);
    }
  }
};

TEST_F(Strong, EveryGridAndDeviceFindsThem) {
  expect_right(generated("kronecker:scale=7,edgefactor=3,directed=1"), all_plans());
  for (const PlainGraph& plain : {generated("uniform:scale=7,degree=2,directed=1"), star(30, 4),
                                  PlainGraph{"loops", 2, true, {{0, 0}, {1, 1}}}})
    expect_right(plain, some_plans());
}

TEST_F(Strong, ThreadsDoNotRace) {
  if (racing_plans().empty()) return;
  const Entries edges = deal(context, generated("uniform:scale=15,degree=2,directed=1"));
  for (const Plan& plan : racing_plans()) {
    StrongComponents search(Graph(edges, plan), StrongVariant::signatures);
    search.run();
    EXPECT_EQ(check_strong_components(edges, search.labels()), std::nullopt);
  }
}

TEST_F(Strong, StreetsOfWhichSomeAreOneWayFallIntoMany) {
  PlainGraph streets{"streets", 6400, true, {}};
  std::uint64_t drawn = 0;
  for (const Tuple street : generated("mesh:80x80").edges) {
    if (detail::mix(++drawn) % 5 < 3) streets.edges.push_back(street);
    if (detail::mix(++drawn) % 5 < 3) streets.edges.emplace_back(street.column(), street.row());
  }
  const Entries edges = deal(context, streets);
  const Graph graph(edges, {.order = Order::natural});
  EXPECT_EQ(check_strong_components(edges, strong_components(graph)), std::nullopt);
}

TEST_F(Strong, AChainAndARingTakeFewRounds) {
  if (size > 4) GTEST_SKIP();
  PlainGraph plain = path(20'000, true);
  for (const Index last_label : {19'999, 0}) {
    StrongComponents search(Graph(deal(context, plain), {}), StrongVariant::signatures);
    EXPECT_LT(search.run(), 600);
    EXPECT_EQ(whole_of(search.labels()).back(), last_label);
    plain.edges.emplace_back(19'999, 0);
  }
}

TEST_F(Strong, TheCheckRejectsComponentsThatAreTooLargeOrTooSmall) {
  const Entries edges = deal(context, PlainGraph{"", 4, true, {{0, 1}, {1, 2}, {2, 0}, {2, 3}}});
  const auto fault_of = [&](const std::vector<Index>& labels) {
    return check_strong_components(edges, dealt(labels)).value_or("");
  };
  EXPECT_EQ(fault_of({0, 0, 0, 3}), "");
  EXPECT_THAT(fault_of({0, 0, 0, 0}), testing::HasSubstr("index 3 cannot"));
  EXPECT_THAT(fault_of({1, 1, 1, 3}), testing::HasSubstr("index 0 cannot"));
  EXPECT_THAT(fault_of({0, 1, 2, 3}), testing::HasSubstr("a cycle of others"));
}

}  // namespace
}  // namespace skerry::test
