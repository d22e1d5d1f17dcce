#include "skerry/csr_product.hpp"
#include "skerry/devices.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include <bit>
#include <numeric>
#include <utility>

#include "skerry/variants.hpp"
#include "support/errors.hpp"

namespace skerry::test {
namespace {

using Numbers = std::vector<std::int32_t>;

TEST(CsrProduct, EveryVariantMultipliesTheCallersArraysAndFollowsNewValues) {
  Numbers offsets{0};
  Numbers columns;
  for (std::int32_t row = 0; row < 300; ++row) {
    for (std::int32_t column = row % 5; column < 40 && row % 7 > 0; column += 3)
      columns.push_back(column);
    offsets.push_back(static_cast<std::int32_t>(columns.size()));
  }
  std::vector<double> x(40);
  std::iota(x.begin(), x.end(), 1);
  std::vector<double> values(columns.size());
  std::iota(values.begin(), values.end(), -500);
  std::vector<double> right(300);
  for (std::size_t row = 0, at = 0; row < right.size(); ++row) {
    for (; std::cmp_less(at, offsets[row + 1]); ++at) right[row] += values[at] * (columns[at] + 1);
  }
  for (const DeviceKind device : {DeviceKind::cpu, DeviceKind::opencl}) {
    if (device != DeviceKind::cpu && !built_with_opencl()) continue;
    // A GPU's tiles are larger.
    const std::size_t cap =
        device != DeviceKind::cpu && opencl_devices().front().gpu ? 1 << 15 : 1 << 14;
    for (const ProductVariant variant : product_variants(device)) {
      if (variant == ProductVariant::symmetric) continue;
      CsrProduct<PlusTimes<double>> product(
          {40, offsets, columns}, std::vector<double>(values.size()),
          {.device = {device}, .variant = to_string(variant), .limits = {.allocation = cap}});
      product.replace_values(values);
      std::vector<double> y(300, -1);
      product.multiply(x, y);
      EXPECT_EQ(y, right) << to_string(variant);
    }
  }
}

#ifdef __x86_64__
// Such an operand takes some processors a hundred times as long, even in a lane that is thrown
// away.
TEST(CsrProduct, LanesThatAMaskLeavesOutMeetNoSubnormalNumber) {
  const Numbers offsets{0, 2};
  const Numbers columns{0, 2};
  const std::vector values(2, std::bit_cast<double>(0x3ff0'0000'8000'0000));
  CsrProduct<PlusTimes<double>> product(
      {8, offsets, columns}, values,
      {.threads = 1, .variant = "bitmask", .tuning = {.block = BlockShape{1, 4}}});
  std::vector<double> y(1);
  _MM_SET_EXCEPTION_STATE(0);
  product.multiply(std::vector<double>(8, 1), y);
  EXPECT_EQ(_MM_GET_EXCEPTION_STATE() & _MM_EXCEPT_DENORM, 0);
  EXPECT_EQ(y.front(), 2 * values.front());
}
#endif

TEST(CsrProduct, IntegersAreExactOrRefused) {
  using Integers = std::vector<std::int64_t>;
  const Numbers offsets{0, 2};
  const Numbers columns{0, 1};
  constexpr std::int64_t half = std::int64_t{1} << 62;
  CsrProduct<PlusTimes<std::int64_t>> product({2, offsets, columns}, Integers{half, half});
  Integers y(1);
  product.multiply(Integers{9, -8}, y);
  EXPECT_EQ(y.front(), half);
  EXPECT_THAT([&] { product.multiply(Integers(2, 1), y); },
              fails_with(Fault::bad_input, "overflow"));
}

TEST(CsrProduct, ArraysThatDoNotFitAreRefused) {
  const auto multiply = [](const Numbers& offsets, const Numbers& columns, std::size_t values,
                           std::size_t width) {
    return [=] {
      std::vector<float> y(offsets.size() - 1);
      CsrProduct<MinPlus<float>>({3, offsets, columns}, std::vector<float>(values))
          .multiply(std::vector<float>(width), y);
    };
  };
  EXPECT_NO_THROW(multiply({0, 2}, {0, 2}, 2, 3)());
  EXPECT_NO_THROW(multiply({0}, {}, 0, 3)());
  EXPECT_THAT(multiply({0, 1}, {0, 2}, 2, 3), fails_with(Fault::bad_input, "to the 2 entries"));
  EXPECT_THAT(multiply({0, 2}, {2, 0}, 2, 3), fails_with(Fault::bad_input, "row 0 must ascend"));
  EXPECT_THAT(multiply({0, 2}, {0, 3}, 2, 3), fails_with(Fault::bad_input, "to under 3"));
  EXPECT_THAT(multiply({0, 2}, {0, 2}, 1, 3), fails_with(Fault::bad_input, "1 values for 2"));
  EXPECT_THAT(multiply({0, 2}, {0, 2}, 2, 4), fails_with(Fault::bad_input, "x has 4 values"));
}

}  // namespace
}  // namespace skerry::test
