#include "probes/probes.hpp"
#include "profile/typical.hpp"
#include "skerry/bfs.hpp"
#include "skerry/candidates.hpp"
#include "skerry/warm_up.hpp"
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

TEST(Features, OfCsrArraysAreThoseOfTheirTuples) {
  const Entries mesh = generate(MPI_COMM_WORLD, *Generator::from_spec("mesh:150x150"));
  LocalCsr csr = to_csr(mesh, Partition::even(mesh.rows, mesh.context.world().size()));
  csr.values.back() = -1;
  const CsrView<Index> view{csr.offsets, csr.columns, csr.values};
  const autotune::Features found = features_of(mesh.context, view, Kernel::sssp, 1);
  const autotune::Features right =
      features_of(from_csr(mesh.context, mesh.rows, view), Kernel::sssp, 1);
  using autotune::Features;
  for (const auto figure : {&Features::vertices, &Features::entries, &Features::degree_variation,
                            &Features::band, &Features::growth})
    EXPECT_EQ(found.*figure, right.*figure);
  EXPECT_TRUE(found.negative_weights);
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
  const Plan for_hubs =
      autotune::plan(entries_of("kronecker:scale=12"), Kernel::bfs, {.workload = {.runs = 64}});
  EXPECT_EQ(for_hubs.variant, "direction-optimizing");
  EXPECT_EQ(for_hubs.device.kind, DeviceKind::cpu);
}

TEST(Features, ASampleTellsEvenDegreesFromHubs) {
  const auto guessed = [](const char* spec) {
    return features_of(generate(MPI_COMM_SELF, *Generator::from_spec(spec), false), Kernel::bfs, 1);
  };
  EXPECT_LT(guessed("mesh:200x200").degree_variation, 0.7);
  EXPECT_LT(guessed("mesh:200x200").growth, 5);
  const double skewed = features_of(graph500::Problem{.scale = 13}).degree_variation;
  EXPECT_NEAR(guessed("kronecker:scale=13").degree_variation, skewed, 0.2 * skewed);
}

TEST(Auto, OpensAGpuAndOrdersOnlyForRunsThatRepayIt) {
  autotune::Profile profile = autotune::rough_profile(16);
  const autotune::Curve free{{{8, 0}}};
  const DeviceInfo gpu{.name = "made up",
                       .platform = "none",
                       .gpu = true,
                       .memory = 1UL << 40,
                       .largest_allocation = 1UL << 40};
  profile.devices.push_back({gpu, {free, free, {{{1, 1e17}}}, free, 0}, free});
  const auto best = [&](double runs, const autotune::Features& features) {
    return autotune::candidates(profile, {{.threads = 16, .cores = 16, .memory = 1e12}}, features,
                                Kernel::components, {.workload = {.runs = runs}})
        .at(0)
        .plan;
  };
  const autotune::Features mesh{.vertices = 1e6, .entries = 4e6, .locality = 1, .growth = 2};
  EXPECT_EQ(best(1, mesh).device.kind, DeviceKind::cpu);
  EXPECT_EQ(best(1, mesh).order, Order::natural);
  EXPECT_NE(best(1e6, mesh).device.kind, DeviceKind::cpu);
  EXPECT_NE(best(1, features_of(graph500::Problem{.scale = 25})).device.kind, DeviceKind::cpu);
}

TEST(Auto, ABusyMomentDoesNotCostAThread) {
  autotune::Profile profile = autotune::rough_profile(2);
  autotune::Rates held_up = profile.cpu;
  held_up.launch = {{{1, 0}, {2, 5e-3}}};
  held_up.slowdown = {{{1, 1}, {2, 4}}};
  held_up.bandwidth = {{{1, 1e10}, {2, 2e9}}};
  const auto threads_by = [&](const autotune::Rates& rates) {
    autotune::Profile probed = profile;
    probed.cpu = rates;
    return autotune::candidates(probed, {{.threads = 2, .cores = 2, .memory = 1e12}},
                                features_of(graph500::Problem{.scale = 22}), Kernel::bfs,
                                {.workload = {.runs = 64}})
        .at(0)
        .plan.threads;
  };
  EXPECT_EQ(threads_by(held_up), 1);
  EXPECT_EQ(threads_by(autotune::with_typical_teams(held_up, profile.cpu)), 2);
}

TEST(WarmUp, CompilesOnlyForADeviceAndRefusesWhatCannotBeHad) {
  const Context context(MPI_COMM_WORLD);
  EXPECT_FALSE(autotune::WarmUp(context, Kernel::bfs, {}).wait());
  const autotune::PlanOptions too_wide{.grid = {{context.world().size(), 2}}};
  EXPECT_THAT([&] { autotune::WarmUp(context, Kernel::bfs, too_wide); },
              fails_with(Fault::bad_input, "but the job has"));
  if (!built_with_opencl()) return;
  for (const Kernel kernel : {Kernel::bfs, Kernel::spmv}) {
    const autotune::WarmUp warm_up(
        context, kernel, {.device = {{DeviceKind::opencl}}, .limits = {.always_builds = true}});
    warm_up.wait_until_open();
    EXPECT_EQ(warm_up.wait(), context.node().rank() == 0);
  }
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
