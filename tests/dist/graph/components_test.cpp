#include "skerry/components.hpp"

#include <numeric>

#include "support/analytics_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

using detail::to_size;

constexpr std::array all_components_variants{ComponentsVariant::union_find,
                                             ComponentsVariant::label_propagation};

std::vector<Index> serial_labels(const PlainGraph& graph) {
  std::vector<Index> labels(to_size(graph.vertices));
  std::iota(labels.begin(), labels.end(), 0);
  const auto root_of = [&](Index vertex) {
    while (labels[to_size(vertex)] != vertex) vertex = labels[to_size(vertex)];
    return vertex;
  };
  for (const Tuple edge : graph.edges) {
    const auto [low, high] = std::minmax({root_of(edge.row()), root_of(edge.column())});
    labels[to_size(high)] = low;
  }
  for (Index& label : labels) label = root_of(label);
  return labels;
}

class WeakComponents : public AnalyticsTest {
 protected:
  void expect_right(const PlainGraph& plain, const std::vector<Plan>& plans) const {
    const std::vector<Index> right = serial_labels(plain);
    for (const Plan& plan : plans) {
      const Graph graph(deal(context, plain), plan);
      for (const ComponentsVariant variant : all_components_variants) {
        Components search(graph, variant);
        for (int run = 0; run < 2; ++run) {
          search.run();
          EXPECT_EQ(whole_of(search.labels()), right)
              << plain.name << ' ' << describe(plan) << ' ' << to_string(variant);
        }
      }
      // One run does without a mirrored copy.
      if (plain.directed) {
        Plan by_sources = plan;
        by_sources.variant = "union-find";
        for (const Graph& each : {graph, Graph(deal(context, plain), by_sources)})
          EXPECT_EQ(whole_of(components(each)), right) << describe(plan);
      }
    }
  }
};

TEST_F(WeakComponents, EveryVariantGridAndDeviceFindsThem) {
  for (const PlainGraph& plain : awkward_graphs()) expect_right(plain, plans_for(plain));
  expect_right(generated("uniform:scale=8,degree=12"), plans_with_small_shards());
  expect_right(generated("kronecker:scale=8,edgefactor=12,directed=1"), all_plans());
}

TEST_F(WeakComponents, AHybridMayChangeSidesAfterAnyPass) {
  const ForcedHybrids hybrids(context);
  for (const char* spec : {"kronecker:scale=8,edgefactor=3", "uniform:scale=7,degree=1,directed=1"})
    expect_right(generated(spec), hybrids.plans());
  hybrids.expect_both_have_worked();
}

// Side by side in one graph, and then each with its vertices far apart, on different ranks.
TEST_F(WeakComponents, EveryLabellingOfAPathOfFiveIsOne) {
  for (const bool far_apart : {false, true}) {
    PlainGraph plain{"paths", 600, true, {}};
    std::array<Index, 5> labels{0, 1, 2, 3, 4};
    Index number = 0;
    const auto vertex = [&](Index label) {
      return far_apart ? 120 * label + number : 5 * number + label;
    };
    do {
      for (std::size_t i = 1; i < labels.size(); ++i)
        plain.edges.emplace_back(vertex(labels[i - 1]), vertex(labels[i]));
      ++number;
    } while (std::ranges::next_permutation(labels).found);
    expect_right(plain, some_plans());
  }
}

// Each rank takes another of them for the largest, and the sample misses the edge between them.
TEST_F(WeakComponents, TwoCliquesWithOneBridgeAreOne) {
  PlainGraph plain{"cliques", 40, false, {{19, 39}}};
  for (Index a = 0; a < plain.vertices; ++a) {
    for (Index b = a / 20 * 20; b < a; ++b) plain.edges.emplace_back(a, b);
  }
  expect_right(plain, all_plans());
}

TEST_F(WeakComponents, ThreadsDoNotRace) {
  if (racing_plans().empty()) return;
  expect_right(generated("uniform:scale=16,degree=1"), racing_plans());
  expect_right(generated("kronecker:scale=14,edgefactor=8,directed=1"), racing_plans());
}

TEST_F(WeakComponents, RoundsDoNotGrowWithTheDiameter) {
  Components search(Graph(deal(context, path(20000, false)), {.order = Order::degree}));
  EXPECT_LT(search.run(), 64);
  EXPECT_EQ(whole_of(component_sizes(context, search.labels())).front(), 20000);
}

TEST_F(WeakComponents, TheCheckRejectsEachKindOfWrongLabel) {
  const Entries edges = deal(context, PlainGraph{"", 5, true, {{1, 0}, {2, 3}, {4, 3}}});
  const auto fault_of = [&](const std::vector<Index>& labels) {
    return check_components(edges, dealt(labels)).value_or("");
  };
  EXPECT_EQ(fault_of({0, 0, 2, 2, 2}), "");
  EXPECT_THAT(fault_of({0, 0, 2, 2, 4}), testing::HasSubstr("labels differ"));
  EXPECT_THAT(fault_of({0, 0, 0, 0, 0}), testing::HasSubstr("1 labels for 2 components"));
  EXPECT_THAT(fault_of({0, 0, 3, 3, 3}), testing::HasSubstr("cannot have the label 3"));
  EXPECT_THAT(fault_of({0, 0, 1, 1, 1}), testing::HasSubstr("bears another"));
}

}  // namespace
}  // namespace skerry::test
