#include "skerry/bfs.hpp"
#include "skerry/candidates.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"

namespace skerry::test {
namespace {

using autotune::features_of;

Entries entries_of(const std::string& spec) {
  return generate(MPI_COMM_WORLD, *Generator::from_spec(spec), false);
}

TEST(Features, GrowthTellsMeshesFromCliquesAndRandomGraphs) {
  const autotune::Features flat = features_of(entries_of("mesh:100x100"));
  EXPECT_NEAR(flat.growth, 2, 0.2);
  EXPECT_EQ(flat.locality, 1);
  EXPECT_NEAR(flat.band, 50.5, 1);
  EXPECT_NEAR(features_of(entries_of("uniform:scale=13,degree=4")).growth, 8, 1.5);
  EXPECT_LT(features_of(entries_of("ssca2:scale=12")).growth, 6);
}

TEST(Features, KroneckersAreKnownWithoutTheGraph) {
  const graph500::Problem problem{.scale = 12};
  const autotune::Features known = features_of(problem);
  const autotune::Features measured = features_of(entries_of(problem.spec()));
  EXPECT_EQ(known.entries, measured.entries);
  EXPECT_NEAR(known.degree_variation, measured.degree_variation, 0.2);
  EXPECT_NEAR(known.locality, measured.locality, 0.03);
}

TEST(Auto, SuitsTheGraph) {
  const Plan for_mesh = autotune::plan(entries_of("mesh:150x150"), Kernel::bfs);
  EXPECT_EQ(for_mesh.variant, "lockstep");
  const Plan for_hubs = autotune::plan(entries_of("kronecker:scale=12"), Kernel::bfs);
  EXPECT_EQ(for_hubs.variant, "direction-optimizing");
  EXPECT_EQ(for_hubs.device.kind, DeviceKind::cpu);
}

TEST(Auto, KeepsWhatIsRequested) {
  const Entries entries = entries_of("mesh:40x40");
  const GridShape wide{1, entries.context.world().size()};
  const Plan plan =
      autotune::plan(entries, Kernel::bfs,
                     {.grid = wide, .threads = 5, .variant = "top-down", .order = Order::degree});
  EXPECT_EQ(plan.grid, wide);
  EXPECT_EQ(plan.threads, 5);
  EXPECT_EQ(plan.variant, "top-down");
  EXPECT_EQ(plan.order, Order::degree);
}

TEST(Auto, FollowsTheProfileButNotToADeviceThatIsElsewhere) {
  const Context context(MPI_COMM_WORLD);
  const int ranks = context.world().size();
  autotune::Profile profile = autotune::typical_profile(context);
  const autotune::Curve free{{{8, 0}}};
  const autotune::Curve dear{{{8, 1}}};
  profile.links = {{autotune::Side::row, ranks + 1, false, 0, 0, 0, free, dear, free}};
  const autotune::Rates instant{free, free, {{{1, 1e17}}}, free, 0};
  const DeviceInfo elsewhere{.name = "elsewhere",
                             .platform = "none",
                             .gpu = true,
                             .memory = 1UL << 40,
                             .largest_allocation = 1UL << 40};
  profile.devices.assign(static_cast<std::size_t>(ranks), {elsewhere, instant, free});

  const Plan plan = autotune::plan(context, features_of(1024, 16384), Kernel::bfs,
                                   {.variant = "top-down", .profile = profile});
  EXPECT_EQ(plan.grid, (GridShape{1, ranks}));
  EXPECT_EQ(plan.device.kind, DeviceKind::cpu);
}

TEST(Measure, CountsWhatEachPlanSends) {
  const Entries entries = entries_of("kronecker:scale=9");
  const int ranks = entries.context.world().size();
  const GridShape wide{1, ranks};
  const std::vector<Plan> plans{{.grid = wide, .variant = "top-down"},
                                {.variant = "top-down", .order = Order::natural},
                                {.grid = wide, .variant = "top-down"}};
  const auto measured = autotune::measure(entries, Kernel::bfs, plans, 1);
  ASSERT_EQ(measured.size(), 3);
  const Graph graph(entries, plans[0]);
  const BfsSummary direct = Bfs(graph).run(draw_sources(entries, 1).at(0));
  for (const std::size_t i : {0U, 2U}) {
    EXPECT_GT(measured[i].seconds, 0);
    EXPECT_EQ(measured[i].bytes_sent, direct.sent.bytes);
    EXPECT_EQ(measured[i].messages_sent, direct.sent.messages);
    EXPECT_EQ(measured[i].imbalance, graph.matrix().imbalance());
  }
  EXPECT_EQ(measured[1].bytes_sent != measured[0].bytes_sent, ranks > 1);

  EXPECT_THAT([] { autotune::measure(entries_of("mesh:1x1"), Kernel::bfs, {{}}); },
              fails_with(Fault::bad_input, "no edge"));
}

}  // namespace
}  // namespace skerry::test
