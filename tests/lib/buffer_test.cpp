#include "skerry/buffer.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <numeric>

namespace skerry::test {
namespace {

bool is_mapped(void* page) {
  unsigned char resident = 0;
  return mincore(page, 1, &resident) == 0;
}

TEST(Buffer, ReleasingTheRestKeepsTheItemsAndRoomToGrow) {
  constexpr int count = 300 * 1024;
  Buffer<int> items(1 << 20);
  std::iota(items.begin(), items.end(), 0);
  items.truncate(count);
  items.release_rest();
  EXPECT_TRUE(is_mapped(items.end()));
  EXPECT_FALSE(is_mapped(items.end() + 1024));

  items.grow(1 << 21);
  items[items.size() - 1] = 7;
  EXPECT_EQ(std::accumulate(items.begin(), items.begin() + count, 0L), count * (count - 1L) / 2);
  EXPECT_EQ(items[items.size() - 1], 7);
}

TEST(Buffer, GrowingPastAllAddressesThrowsAndKeepsTheItems) {
  for (const std::size_t size : {std::size_t{10}, std::size_t{1} << 20}) {
    Buffer<int> items(size);
    items[size - 1] = 7;
    EXPECT_THROW(items.grow(std::size_t{1} << 62), std::bad_alloc);
    ASSERT_EQ(items.size(), size);
    EXPECT_EQ(items[size - 1], 7);
  }
}

}  // namespace
}  // namespace skerry::test
