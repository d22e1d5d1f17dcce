#pragma once

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/graphs.hpp"
#include "support/matrices.hpp"

namespace skerry::test {

/// A semiring that the library does not know.
struct LargestGap {
  using Value = float;
  static float zero() { return -1; }
  static float add(float a, float b) { return std::max(a, b); }
  static float multiply(float a, float b) { return std::abs(a - 2 * b); }
  static constexpr const char* add_source = "max(a, b)";
  static constexpr const char* multiply_source = "fabs(a - 2 * b)";
};

class AlgebraTest : public testing::Test {
 protected:
  static Context shared_context() {
    static const Context context(MPI_COMM_WORLD, {.threads = 3});
    return context;
  }

  /// The devices stay open from test to test, with the kernels that they have compiled.
  static void SetUpTestSuite() {
    for (const DeviceKind device : all_devices())
      open_.emplace_back(shared_context(), Plan{.device = {device}});
  }
  static void TearDownTestSuite() { open_.clear(); }

  /// Every grid on every device, with the orders in turn.
  std::vector<Plan> all_plans() const {
    std::vector<Plan> plans;
    for (const GridShape grid : all_grids(size)) {
      for (const DeviceKind device : all_devices()) {
        const bool by_degree = (plans.size() / all_devices().size() + plans.size()) % 2 == 1;
        plans.push_back({.grid = grid,
                         .device = {device},
                         .order = by_degree ? Order::degree : Order::natural});
      }
    }
    std::erase_if(plans, [&](const Plan& plan) {
      return std::ranges::count(grids_to_sweep(size, plan.device.kind), plan.grid) == 0;
    });
    return plans;
  }

  /// The squarest grid on every device.
  std::vector<Plan> some_plans() const {
    const std::vector<GridShape> grids = all_grids(size);
    std::vector<Plan> plans;
    for (const DeviceKind device : all_devices()) {
      plans.push_back(
          {.grid = grids[grids.size() / 2], .device = {device}, .order = Order::natural});
    }
    return plans;
  }

  static std::string describe(const Plan& plan) {
    return fmt::format("{} {} {}", to_string(plan.grid.value_or(GridShape{})),
                       to_string(plan.device), to_string(plan.order));
  }

  template <class T>
  Matrix<T> matrix_of(const PlainMatrix& plain, const Plan& plan,
                      MatrixOptions options = {}) const {
    return {deal(context, plain, std::is_same_v<T, Complex>), plan, options};
  }

  Context context = shared_context();
  int rank = context.world().rank();
  int size = context.world().size();

 private:
  static inline std::vector<Grid> open_;  // NOLINT(readability-identifier-naming)
};

}  // namespace skerry::test
