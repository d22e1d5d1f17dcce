#include "profile/typical.hpp"
#include "skerry/candidates.hpp"
#include "skerry/io.hpp"
#include "support/analytics_test.hpp"

namespace skerry::test {
namespace {

using autotune::Features;
using autotune::PlanOptions;

constexpr std::array kernels{Kernel::spgemm,     Kernel::sptrsv, Kernel::sssp, Kernel::pagerank,
                             Kernel::components, Kernel::color,  Kernel::mis};

class KernelPlans : public AnalyticsTest {
 protected:
  KernelPlans() { profile.devices.clear(); }

  autotune::Candidate best(Kernel kernel, const Features& features,
                           const PlanOptions& requested = {}, int ranks = 1) const {
    const autotune::Launch launch{.ranks = ranks, .threads = 2, .cores = 2, .memory = 1e13};
    return autotune::candidates(profile, {launch}, features, kernel, requested).front();
  }

  autotune::Profile profile = autotune::typical_profile(context);
  DeviceInfo card{.name = "card",
                  .platform = "some",
                  .gpu = true,
                  .compute_units = 100,
                  .memory = 1UL << 42,
                  .largest_allocation = 1UL << 40,
                  .unified_memory = false};
  Features small{.vertices = 1e3, .entries = 3e4};
  Features large{.vertices = 1e7, .entries = 3e8};
};

TEST_F(KernelPlans, NoVariantGoesToADeviceThatLacksWhatItNeeds) {
  const Features huge{.vertices = 1e8, .entries = 3e9};
  const auto offers = [&](Kernel kernel, const char* variant) {
    // By way of its text, which must keep what the device lacks.
    profile.devices = {autotune::typical_device(card)};
    return std::ranges::any_of(
        autotune::candidates(autotune::profile_from_json(autotune::to_json(profile)),
                             {autotune::Launch{.threads = 2, .cores = 2, .memory = 1e13}}, huge,
                             kernel, {.variant = variant}),
        [](const auto& candidate) { return candidate.plan.device.kind != DeviceKind::cpu; });
  };
  EXPECT_TRUE(offers(Kernel::sptrsv, "sync-free"));
  card.device_scope = false;
  EXPECT_FALSE(offers(Kernel::sptrsv, "sync-free"));
  EXPECT_TRUE(offers(Kernel::sptrsv, "level"));
  EXPECT_TRUE(offers(Kernel::components, "label-propagation"));
  card.fp64 = false;
  EXPECT_FALSE(offers(Kernel::components, "label-propagation"));
  EXPECT_TRUE(offers(Kernel::components, "union-find"));
}

TEST_F(KernelPlans, AnOperatorThatWasMeasuredSlowMakesOnlyItsOwnKernelsSlower) {
  const auto seconds = [&](Kernel kernel) { return best(kernel, large).prediction.seconds(); };
  profile.operators = {1e-9, 1e-9, 1e-9, 1e-9};
  const double search = seconds(Kernel::bfs);
  const double paths = seconds(Kernel::sssp);
  profile.operators = {1e-9, 1, 1e-9, 1e-9};
  profile = autotune::profile_from_json(autotune::to_json(profile));
  EXPECT_EQ(seconds(Kernel::bfs), search);
  EXPECT_GT(seconds(Kernel::sssp), 1.1 * paths);
}

TEST_F(KernelPlans, TheWeightedPartsAddUpToThePrediction) {
  for (const Kernel kernel : {Kernel::sssp, Kernel::pagerank, Kernel::spgemm}) {
    const autotune::Prediction prediction = best(kernel, large, {}, 16).prediction;
    double sum = 0;
    for (const auto& part : prediction.parts) sum += part.seconds;
    EXPECT_NEAR(sum / prediction.seconds(), 1, 1e-9);
  }
}

TEST_F(KernelPlans, LayersAreForASmallResultOfAWideFactorWithoutAMask) {
  const Features wide{.vertices = 300, .entries = 4e8, .columns = 1e8};
  PlanOptions options{.workload = {.runs = 100, .factor_row_length = 4}};
  EXPECT_EQ(best(Kernel::spgemm, wide, options, 64).plan.variant, "layered");
  options.workload.masked = true;
  EXPECT_NE(best(Kernel::spgemm, wide, options, 64).plan.variant, "layered");
  const Features mesh{.vertices = 1e8, .entries = 4e8, .locality = 1, .band = 5000, .growth = 2};
  EXPECT_NE(best(Kernel::spgemm, mesh, {}, 64).plan.variant, "layered");
}

TEST_F(KernelPlans, ALargerInputTakesLongerAndOnlyItIsWorthAGpu) {
  profile.devices = {autotune::typical_device(card)};
  const PlanOptions on_cpu{.device = DeviceChoice{}};
  const PlanOptions often{.workload = {.runs = 1e4}};
  for (const Kernel kernel : kernels) {
    SCOPED_TRACE(static_cast<int>(kernel));
    EXPECT_GT(best(kernel, large, on_cpu).prediction.seconds(),
              1000 * best(kernel, small, on_cpu).prediction.seconds());
    EXPECT_EQ(best(kernel, small).plan.device.kind, DeviceKind::cpu);
    EXPECT_EQ(best(kernel, large, often).plan.device.kind, DeviceKind::gpu);
  }
}

TEST_F(KernelPlans, AGpuGetsASmallColouringButOnlyAWideSolve) {
  profile.devices = {autotune::typical_device(card)};
  const auto device = [&](Kernel kernel, const Features& features) {
    return best(kernel, features, {.workload = {.runs = 1e9}}).plan.device.kind;
  };
  const Features mesh{.vertices = 4e3, .entries = 2e4, .locality = 1, .band = 32, .growth = 2};
  EXPECT_EQ(device(Kernel::sptrsv, mesh), DeviceKind::cpu);
  EXPECT_EQ(device(Kernel::color, mesh), DeviceKind::gpu);
  EXPECT_EQ(device(Kernel::sptrsv, {.vertices = 1e5, .entries = 1e6}), DeviceKind::gpu);
}

TEST_F(KernelPlans, TheVariantSuitsTheInputAndTheOptions) {
  EXPECT_EQ(best(Kernel::sssp, large).plan.variant, "delta-stepping");
  EXPECT_EQ(best(Kernel::components, large).plan.variant, "union-find");
  EXPECT_EQ(best(Kernel::pagerank, large).plan.variant, "gauss-seidel");
  EXPECT_EQ(best(Kernel::pagerank, large, {.workload = {.iterations = 5}}).plan.variant, "power");
  const Entries negative = deal(context, tilted(weighted(generated("mesh:9x9"))));
  EXPECT_EQ(autotune::plan(negative, Kernel::sssp).variant, "bellman-ford");
}

TEST_F(KernelPlans, AGpuTakesBucketsAtEverySize) {
  profile.devices = {autotune::typical_device(card)};
  const PlanOptions on_gpu{.device = DeviceChoice{DeviceKind::gpu}};
  for (const double vertices : {1e4, 1e5, 1e6, 1e7}) {
    const Features skewed{.vertices = vertices, .entries = 30 * vertices};
    EXPECT_EQ(best(Kernel::sssp, skewed, on_gpu).plan.variant, "delta-stepping") << vertices;
  }
}

TEST_F(KernelPlans, ColouringKeepsRowsWhole) {
  EXPECT_EQ(best(Kernel::color, large, {}, 16).plan.grid, (GridShape{16, 1}));
}

TEST_F(KernelPlans, EveryKernelCanBeMeasured) {
  const Entries mesh = read_entries(context, "mesh:9x8");
  for (const Kernel kernel : kernels) {
    const Plan plan = autotune::plan(mesh, kernel, {.device = DeviceChoice{}});
    EXPECT_GT(autotune::measure(mesh, kernel, {plan}, 1).at(0).seconds, 0);
  }
}

}  // namespace
}  // namespace skerry::test
