#include <gtest/gtest.h>

#include "skerry/autotune.hpp"
#include "support/graphs.hpp"

namespace skerry::test {
namespace {

Entries entries_of(const std::string& spec) {
  return generate(MPI_COMM_WORLD, *Generator::from_spec(spec), false);
}

TEST(Rules, MeshesGoInLockstepAndScaleFreeGraphsByDegree) {
  for (const char* spec : {"mesh:40x40", "mesh:6x6x40,points=27"}) {
    const Plan plan = autotune::plan(entries_of(spec), Kernel::bfs);
    EXPECT_EQ(plan.variant, "lockstep");
    EXPECT_EQ(plan.order, Order::natural);
    EXPECT_EQ(plan.grid->columns, 1);
  }
  for (const char* spec : {"kronecker:scale=10", "uniform:scale=10"}) {
    const Plan plan = autotune::plan(entries_of(spec), Kernel::bfs);
    EXPECT_EQ(plan.variant, "direction-optimizing");
    EXPECT_EQ(plan.order, Order::degree);
    EXPECT_EQ(plan.device.kind, DeviceKind::cpu);
  }
}

TEST(Rules, AHugeMeshGetsAGridWhoseBlocksFitLocalIndices) {
  const Context context(MPI_COMM_WORLD);
  const int ranks = context.world().size();
  const Plan plan =
      autotune::plan(context, {.vertices = 4e9, .entries = 2e10, .locality = 1}, Kernel::bfs);
  EXPECT_EQ(plan.grid->columns > 1, all_grids(ranks).size() > 2);
}

TEST(Rules, WishesAreKept) {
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

TEST(Rules, KroneckerFeaturesAreKnownWithoutTheGraph) {
  const graph500::Problem problem{.scale = 12};
  const autotune::Features known = autotune::features_of(problem);
  const autotune::Features measured = autotune::features_of(entries_of(problem.spec()));
  EXPECT_EQ(known.entries, measured.entries);
  EXPECT_NEAR(known.degree_variation, measured.degree_variation, 0.2);
  EXPECT_NEAR(known.locality, measured.locality, 0.03);
}

}  // namespace
}  // namespace skerry::test
