#include "product_trial.hpp"
#include "profile/typical.hpp"
#include "skerry/candidates.hpp"
#include "skerry/io.hpp"
#include "skerry/tuned_product.hpp"
#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

using autotune::Features;
using autotune::PlanOptions;

class ProductPlans : public AlgebraTest {
 protected:
  // Those of a small matrix, as if it were `times` as large.
  Features features_of(const std::string& spec, double times) const {
    Features features = autotune::features_of(read_entries(context, spec), Kernel::spmv);
    features.vertices *= times;
    features.entries *= times;
    return features;
  }

  Plan best(const Features& features, const PlanOptions& requested, int ranks = 1) const {
    const autotune::Launch launch{.ranks = ranks, .threads = 2, .cores = 2, .memory = 1e12};
    return autotune::candidates(profile, {launch}, features, Kernel::spmv, requested).front().plan;
  }

  autotune::Profile profile = [&] {
    autotune::Profile typical = autotune::typical_profile(context);
    typical.devices.clear();
    return typical;
  }();
  PlanOptions often{.workload = {.runs = 1e6}};
};

TEST_F(ProductPlans, FeaturesTellMeshesFromRandomMatrices) {
  EXPECT_GT(features_of("mesh:200x100", 1).run_fill, 29);
  EXPECT_GT(features_of("mesh:30x30,points=9,dof=3,directed=1", 1).block_fill, 8.5);
  EXPECT_LT(features_of("uniform:scale=12,degree=8", 1).run_fill, 1.5);
  EXPECT_EQ(features_of("random:rows=50,columns=90,density=0.1", 1).width(), 90);
}

TEST_F(ProductPlans, ALayoutMustRepayItsPreparation) {
  const Features mesh = features_of("mesh:200x100,directed=1", 1000);
  EXPECT_EQ(best(mesh, often).variant, "diagonals");
  EXPECT_EQ(best(mesh, often).order, Order::natural);
  EXPECT_EQ(best(mesh, {}).variant, "csr");
  EXPECT_EQ(best(features_of("mesh:200x100", 1000), often).variant, "symmetric");
}

TEST_F(ProductPlans, MeshesLieInOneDimensionAndRandomMatricesInTwo) {
  const GridShape for_mesh =
      best(features_of("mesh:200x100", 1e4), often, 64).grid.value_or(GridShape{});
  EXPECT_EQ(for_mesh.rows * for_mesh.columns, 64);
  EXPECT_EQ(std::min(for_mesh.rows, for_mesh.columns), 1);
  const GridShape for_random =
      best(features_of("uniform:scale=12,degree=64", 1e3), often, 64).grid.value_or(GridShape{});
  EXPECT_GE(std::min(for_random.rows, for_random.columns), 4);
}

TEST_F(ProductPlans, AGpuNeedsManyProductsAndDoublePrecision) {
  const Features mesh = features_of("mesh:200x100,directed=1", 1000);
  const DeviceInfo card{.name = "card",
                        .platform = "some",
                        .gpu = true,
                        .compute_units = 100,
                        .memory = 1UL << 36,
                        .largest_allocation = 1UL << 34,
                        .unified_memory = false};
  profile.devices = {autotune::typical_device(card)};
  EXPECT_EQ(best(mesh, often).device.kind, DeviceKind::gpu);
  EXPECT_EQ(best(mesh, {}).device.kind, DeviceKind::cpu);
  profile.devices.front().info.fp64 = false;
  EXPECT_EQ(best(mesh, often).device.kind, DeviceKind::cpu);
}

TEST_F(ProductPlans, AScheduleNeedsAVastScatteredVectorAndManyProducts) {
  profile.devices = {autotune::typical_device({.name = "card",
                                               .gpu = true,
                                               .compute_units = 132,
                                               .memory = 1UL << 36,
                                               .largest_allocation = 1UL << 34,
                                               .unified_memory = false})};
  often.device = DeviceChoice{DeviceKind::gpu};
  const auto schedule = [&](const Features& features, const PlanOptions& requested) {
    return best(features, requested).tuning.schedule;
  };
  const Features vast = features_of("uniform:scale=12,degree=16,directed=1", 8192);
  EXPECT_EQ(schedule(vast, often), Schedule::cache_fit_queue);
  EXPECT_EQ(schedule(vast, {.device = often.device}), Schedule::none);
  EXPECT_EQ(schedule(features_of("uniform:scale=12,degree=16", 256), often), Schedule::none);
  EXPECT_EQ(schedule(features_of("mesh:200x100", 2000), often), Schedule::none);
  EXPECT_EQ(best(vast, {.tuning = {.schedule = Schedule::split_join}}).variant, "csr");
  often.workload.transposed = true;
  EXPECT_EQ(schedule(vast, often), Schedule::none);
}

TEST_F(ProductPlans, TrialsGiveARightProduct) {
  const Entries entries = read_entries(context, "kronecker:scale=9");
  const Features features = autotune::features_of(entries, Kernel::spmv);
  often.workload.runs = 1e12;
  often.device = DeviceChoice{};
  const Matrix<double> a(entries, autotune::plan(context, features, Kernel::spmv, often));
  const Vector<double> x(a.column_distribution(), 1);
  Vector<double> y(a.row_distribution());
  autotune::tuned_product<MinPlus<double>>(a, features, often).multiply(x, y);
  EXPECT_EQ(check_product<MinPlus<double>>(entries, x, y), std::nullopt);
}

TEST_F(ProductPlans, ATrialWithAnotherAnswerDoesNotCount) {
  const auto a = matrix_of<double>(awkward_matrices()[1], {});
  const auto over = [&](const detail::SemiringCode& code) {
    return prepare_product(a.data(), code, ProductVariant::csr, {});
  };
  autotune::ProductTrial trial(false);
  EXPECT_GT(trial.of(*a.data(), *over(detail::code_of<PlusTimes<double>>()), 1).seconds, 0);
  EXPECT_THAT([&] { trial.of(*a.data(), *over(detail::code_of<MaxMin<double>>()), 1); },
              fails_with(Fault::check_failed, "another product"));
}

}  // namespace
}  // namespace skerry::test
