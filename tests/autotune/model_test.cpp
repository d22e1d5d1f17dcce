// The cost model on made-up machines, where the formula says which plan is best.

#include "model/weights.hpp"
#include "skerry/candidates.hpp"
#include "support/errors.hpp"

namespace skerry::autotune {
namespace {

constexpr int ranks = 64;
const Features kronecker = features_of(graph500::Problem{.scale = 24});
const Features mesh{.vertices = 1e8, .entries = 4e8, .locality = 1, .band = 5000, .growth = 2};

Curve constant(double y) {
  return {{{1, y}}};
}

Rates rates_of(double reference, double launch = 0) {
  return {constant(reference),
          constant(reference),
          constant(1 / reference),
          {{{1, 0}, {2, launch}}},
          0};
}

// Each collective costs `message` for each partner, and its β for each byte.
struct Network {
  double message = 0;
  double all_to_all = 0;
  double allgather = 0;
};

// One rank on each node, and processors that take next to no time.
Profile cluster(Network rows, Network columns) {
  Profile profile{{.nodes = ranks, .ranks = ranks}, 0, rates_of(1e-17)};
  for (const auto& [side, network] :
       {std::pair(Side::row, rows), std::pair(Side::column, columns)}) {
    for (int size = 2; size <= ranks; size *= 2) {
      const double latency = network.message * (size - 1);
      const auto line = [](double alpha, double beta) {
        return Curve{{{1, alpha}, {1e9, alpha + 1e9 * beta}}};
      };
      profile.links.push_back({side, size, true, 0, latency, latency,
                               line(latency, network.all_to_all * (size - 1)),
                               line(latency, network.allgather * (size - 1)),
                               line(network.message, network.all_to_all)});
    }
  }
  return profile;
}

Profile cluster(Network network) {
  return cluster(network, network);
}

Candidate best(const Profile& profile, const Features& features, const PlanOptions& requested,
               Launch launch = {.ranks = ranks, .memory = 1e12}) {
  return candidates(profile, {launch}, features, Kernel::bfs, requested).at(0);
}

std::string best_grid(const Profile& profile, const Features& features = kronecker) {
  return to_string(best(profile, features, {.variant = "top-down"}).plan.grid.value());
}

TEST(Model, TheDearerCollectiveVanishes) {
  EXPECT_EQ(best_grid(cluster({.all_to_all = 1e-9})), "64x1");
  EXPECT_EQ(best_grid(cluster({.allgather = 1e-9})), "1x64");
}

// R + C is least where R = C.
TEST(Model, LatencyAloneMakesTheGridSquare) {
  EXPECT_EQ(best_grid(cluster({.message = 1e-6})), "8x8");
}

// 4 R + C is least where C = 4 R.
TEST(Model, AScatteredMeshIsPartitionedOnlyIfThatRepays) {
  Features scattered = mesh;
  scattered.locality = 0.125;
  const auto order_for = [](const Features& features, double runs) {
    Profile profile = cluster({1e-6, 1e-10, 1e-10});
    profile.cpu = rates_of(1e-9);
    const Launch launch{.ranks = ranks, .memory = 1e12};
    return candidates(profile, {launch}, features, Kernel::spmv, {.workload = {.runs = runs}})
        .front()
        .plan.order;
  };
  EXPECT_EQ(order_for(scattered, 1e5), Order::partition);
  EXPECT_NE(order_for(scattered, 1), Order::partition);
  EXPECT_EQ(order_for(mesh, 1e5), Order::natural);
  EXPECT_NE(order_for(kronecker, 1e5), Order::partition);
}

TEST(Model, SlowLinksGetTheShortSide) {
  EXPECT_EQ(best_grid(cluster({.message = 1e-6}, {.message = 4e-6})), "4x16");
  EXPECT_EQ(best_grid(cluster({.message = 4e-6}, {.message = 1e-6})), "16x4");
}

TEST(Model, OneDimensionalGridsPayForOneCollective) {
  const auto cost = [](const Profile& profile, GridShape grid) {
    return best(profile, kronecker, {.grid = grid, .variant = "top-down", .order = Order::degree})
        .prediction.communication;
  };
  const Network dear{1e-6, 1e-9, 1e-9};
  EXPECT_EQ(cost(cluster(dear, {}), {64, 1}), 0);
  EXPECT_EQ(cost(cluster({}, dear), {1, 64}), 0);
  EXPECT_DOUBLE_EQ(cost(cluster(dear), {8, 8}),
                   cost(cluster(dear, {}), {8, 8}) + cost(cluster({}, dear), {8, 8}));

  // With degrees of 4, each vertex is listed once: 4 bytes to each of 63 ranks.
  const double expand =
      best(cluster({.allgather = 1e-9}), mesh, {.grid = {{64, 1}}, .variant = "top-down"})
          .prediction.communication /
      weights::search::lists.weight;
  EXPECT_NEAR(expand, 1e-9 * 4 * 63 * mesh.vertices / 64, 0.05 * expand);
}

TEST(Model, MeshesGoInLockstepAndScaleFreeGraphsPull) {
  Profile profile = cluster({1e-6, 1e-10, 1e-10});
  profile.cpu = rates_of(1e-9);
  const Plan for_mesh = best(profile, mesh, {}).plan;
  EXPECT_EQ(for_mesh.variant, "lockstep");
  EXPECT_EQ(for_mesh.order, Order::natural);
  EXPECT_EQ(best(profile, kronecker, {}).plan.variant, "direction-optimizing");
}

TEST(Model, StragglersSlowAClusterButNotOneNode) {
  Profile even = cluster({});
  even.cpu = rates_of(1e-9);
  Profile uneven = even;
  uneven.straggling = 2;
  const auto slowdown = [&](Launch launch) {
    return best(uneven, kronecker, {}, launch).prediction.compute /
           best(even, kronecker, {}, launch).prediction.compute;
  };
  EXPECT_DOUBLE_EQ(slowdown({.ranks = ranks, .memory = 1e12}), 1 + weights::straggling.weight);
  EXPECT_EQ(slowdown({.memory = 1e12}), 1);
}

TEST(Model, ThreadsMustRepayTheirStart) {
  const Launch node{.threads = 8, .cores = 8, .memory = 1e12};
  EXPECT_EQ(best({{}, 0, rates_of(1e-9, 1e-6)}, kronecker, {}, node).plan.threads, 8);
  EXPECT_EQ(best({{}, 0, rates_of(1e-9, 10)}, kronecker, {}, node).plan.threads, 1);
}

TEST(Model, AGpuMustRepayItsLaunchesAndHoldTheGraph) {
  Profile profile{{}, 0, rates_of(1e-9)};
  Rates fast = rates_of(1e-12);
  fast.launch = constant(5e-6);
  const DeviceInfo info{.name = "made up",
                        .platform = "none",
                        .gpu = true,
                        .memory = 1UL << 36,
                        .largest_allocation = 1UL << 32};
  profile.devices = {{info, fast, constant(20e-6)}};
  const Launch alone{.memory = 1e12};
  const auto device = [&](const Features& features, const PlanOptions& requested, Launch launch) {
    return to_string(best(profile, features, requested, launch).plan.device);
  };
  EXPECT_EQ(device(kronecker, {}, alone), "gpu");
  EXPECT_EQ(device(features_of(256, 4096), {}, alone), "cpu");
  EXPECT_EQ(device(kronecker, {.limits = {.memory = 1 << 30}}, alone), "cpu");
  EXPECT_EQ(device(kronecker, {}, {.ranks = 2, .ranks_per_node = 2, .cores = 2, .memory = 1e12}),
            "cpu");

  profile.devices.clear();
  EXPECT_THAT([&] { device(kronecker, {.device = {{DeviceKind::gpu}}}, alone); },
              test::fails_with(Fault::resources, "no device gpu"));
}

TEST(Model, PlansThatDoNotFitComeLast) {
  // Only the fold is dear, but a block of a 64 x 1 grid would have 2^35 columns.
  const Profile profile = cluster({.all_to_all = 1e-9});
  Features huge = mesh;
  huge.vertices = 0x1p33;
  huge.entries = 0x1p35;
  EXPECT_EQ(best_grid(profile, huge), "16x4");

  const Candidate cramped = best(profile, kronecker, {}, {.ranks = ranks, .memory = 1e6});
  EXPECT_FALSE(cramped.fits);
  EXPECT_GT(cramped.prediction.memory, 12.0 * (16 << 24) / ranks);
}

TEST(Model, SaysWhenItExtrapolates) {
  const Profile profile = cluster({1e-6, 1e-9, 1e-9});
  const PlanOptions requested{.variant = "top-down"};
  const Prediction measured = best(profile, kronecker, requested).prediction;
  const Prediction larger =
      best(profile, kronecker, requested, {.ranks = 1 << 16, .memory = 1e12}).prediction;
  EXPECT_FALSE(measured.extrapolated);
  EXPECT_TRUE(larger.extrapolated);
  EXPECT_LT(larger.memory, measured.memory / 100);
}

TEST(Model, AClusterOffersEverySplitIntoRanksAndThreads) {
  std::vector<std::pair<int, int>> splits;
  for (const Launch& launch : Launch::all_on(10, 6, 60)) {
    splits.emplace_back(launch.ranks, launch.threads);
    EXPECT_EQ(launch.memory * launch.ranks_per_node, 60);
  }
  EXPECT_EQ(splits, (std::vector<std::pair<int, int>>{{10, 6}, {20, 3}, {30, 2}, {60, 1}}));
}

TEST(Model, EveryPredictionIsAPositiveNumber) {
  const Profile profile = typical_profile(MPI_COMM_SELF);
  for (const Features& features :
       {Features{}, Features{.vertices = 1, .entries = 1, .growth = 0},
        Features{.vertices = 1e12, .entries = 2}, Features{.vertices = 3, .entries = 1e9},
        Features{.vertices = 1e6, .entries = 2e6, .degree_variation = 500},
        Features{.vertices = 1e6, .entries = 2e6, .locality = 1, .band = 1, .growth = 1},
        features_of(0x1p48, 0x1p62)}) {
    for (const Candidate& candidate :
         candidates(profile, Launch::all_on(3, 4, 1e12), features, Kernel::bfs)) {
      const Prediction& predicted = candidate.prediction;
      ASSERT_TRUE(predicted.seconds() > 0 && predicted.seconds() < 1e15 && predicted.memory > 0)
          << features.vertices << " vertices on " << to_string(candidate.plan.grid.value());
    }
  }
}

}  // namespace
}  // namespace skerry::autotune
