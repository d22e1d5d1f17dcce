#include "skerry/chain.hpp"

#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

using Chains = AlgebraTest;
using Dimensions = std::vector<Index>;

TEST_F(Chains, KnownOrders) {
  const ChainOrder order = chain_order(context, Dimensions{30, 35, 15, 5, 10, 20, 25});
  EXPECT_EQ(order.cost, 15125);
  EXPECT_EQ(to_string(order), "((A1 (A2 A3)) ((A4 A5) A6))");
  EXPECT_EQ(to_string(chain_order(context, Dimensions{4, 5})), "A1");
  EXPECT_THAT([&] { chain_order(context, Dimensions{4}); },
              fails_with(Fault::bad_input, "two dimensions"));
}

TEST_F(Chains, EachDeviceFindsTheLeastCostAndTheCheckNoOther) {
  Dimensions dimensions;
  for (Index k = 0; k < (size == 1 ? 330 : 40); ++k) dimensions.push_back(k * k * 31 % 997 + 2);
  for (const DeviceKind device : all_devices()) {
    ChainOrder order = chain_order(context, dimensions, {.device = {device}});
    EXPECT_EQ(check_chain(context, dimensions, order), std::nullopt);
    --order.cost;
    EXPECT_NE(check_chain(context, dimensions, order), std::nullopt);
  }
  EXPECT_NE(check_chain(context, Dimensions{100, 1, 1, 1}, {200, {{0, 0, 1}, {0, 1, 2}}}),
            std::nullopt);
}

TEST_F(Chains, OnlyTheBestOrderMustNotOverflow) {
  constexpr Index huge = Index{1} << 40;
  for (const DeviceKind device : all_devices()) {
    EXPECT_EQ(chain_order(context, Dimensions{huge, 1, huge, 1}, {.device = {device}}).cost,
              2 * huge);
    EXPECT_THAT(
        [&] {
          chain_order(context, Dimensions{huge, huge, 3, huge}, {.device = {device}});
        },
        fails_with(Fault::bad_input, "overflows"));
  }
}

}  // namespace
}  // namespace skerry::test
