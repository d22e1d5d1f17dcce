#include "skerry/text.hpp"

#include "skerry/plan.hpp"
#include "support/errors.hpp"

namespace skerry::test {
namespace {

TEST(Text, IntegersMustBeWholeAndInRange) {
  EXPECT_EQ(parse_integer("n", "-3", -5, 5), -3);
  for (const char* text : {"", "6", "1.5", "2x", "99999999999999999999"}) {
    EXPECT_THAT([&] { parse_integer("n", text, -5, 5); },
                fails_with(Fault::bad_input, "n must be a whole number from -5 to 5"));
  }
}

TEST(Text, SizesTakeBinaryUnits) {
  EXPECT_EQ(parse_bytes("m", "4096"), 4096);
  EXPECT_EQ(parse_bytes("m", "2k"), 2048);
  EXPECT_EQ(parse_bytes("m", "512MB"), 512 << 20);
  EXPECT_EQ(parse_bytes("m", "1.5 GiB"), 3 << 29);
  for (const char* text : {"", "G", "-1G", "0", "3X", "1GG", "nan", "1e30"}) {
    EXPECT_THAT([&] { parse_bytes("m", text); }, fails_with(Fault::bad_input, "must be a size"));
  }
  EXPECT_EQ(format_bytes(1000), "1000 bytes");
  EXPECT_EQ(format_bytes(1.5 * (1 << 30)), "1.5 GiB");
}

TEST(Text, PlanSettingsReadAsTheOptionsSpellThem) {
  EXPECT_EQ(parse_grid("2x3"), (GridShape{2, 3}));
  EXPECT_EQ(parse_device("gpu").kind, DeviceKind::gpu);
  EXPECT_EQ(parse_device("opencl:2").number, 2);
  EXPECT_EQ(parse_order("natural"), Order::natural);
  for (const char* text : {"6", "0x2", "2x", "2x3x4"}) {
    EXPECT_THAT([&] { parse_grid(text); }, fails_with(Fault::bad_input, "grid"));
  }
  EXPECT_THAT([] { parse_device("tpu"); }, fails_with(Fault::bad_input, "'tpu'"));
  EXPECT_THAT([] { parse_order("best"); }, fails_with(Fault::bad_input, "'best'"));
}

}  // namespace
}  // namespace skerry::test
