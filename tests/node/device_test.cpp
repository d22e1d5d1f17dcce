#include "skerry/detail/device.hpp"

#include <algorithm>
#include <numeric>

#include "support/errors.hpp"

#ifdef SKERRY_HAS_OPENCL
#include "opencl/opencl_device.hpp"

namespace skerry::test {
namespace {

using namespace detail;

std::unique_ptr<Device> open(const DeviceLimits& limits) {
  return Device::open({DeviceKind::opencl}, limits, 1);
}

TEST(OpenCl, SeparateMemoryCopiesJustWhatIsLent) {
  const auto device = open({.unified_memory = false});
  Array<int> array(*device, 100);
  {
    const auto all = array.write({0, 100});
    std::iota(all.begin(), all.end(), 0);
  }
  std::fill_n(array.data(), 100, -1);
  const auto part = array.read({10, 3});
  EXPECT_THAT(std::vector(part.begin(), part.end()), testing::ElementsAre(10, 11, 12));
  EXPECT_EQ(device->bytes_copied(), 103 * sizeof(int));
}

TEST(OpenCl, LimitsBoundOneAllocationAndAllOfThem) {
  const auto device = open({.memory = 1024, .allocation = 640});
  EXPECT_THAT([&] { Array<char>(*device, 641); }, fails_with(Fault::resources, "allows in one"));
  for (int round = 0; round < 2; ++round) {
    const Array<char> first(*device, 640);
    EXPECT_THAT([&] { Array<char>(*device, 640); }, fails_with(Fault::resources, "device memory"));
  }
}

TEST(OpenCl, HiddenFeaturesDoNotCompile) {
  const auto device = open({.fp64 = false, .atomics64 = false});
  auto& opencl = static_cast<opencl::OpenClDevice&>(*device);
  const auto with_label = [&](const std::string& type) {
    opencl.build({"bfs_common.cl"}, "-DLABEL=" + type);
  };
  with_label("long");
  EXPECT_THAT([&] { with_label("double"); }, fails_with(Fault::resources, "no double precision"));
  EXPECT_THAT([&] { with_label("long -DADD=atom_add"); },
              fails_with(Fault::resources, "no 64-bit atomics"));
}

TEST(OpenCl, AFailedLaunchReadsAsZerosAndThrowsOnlyAtTheWait) {
  const auto device = open({});
  auto& opencl = static_cast<opencl::OpenClDevice&>(*device);
  Array<int> array(*device, 4);
  std::ranges::fill(array.write({0, 4}), 7);
  opencl::Kernel mark = opencl.kernel(
      opencl.build({"bfs_common.cl", "bfs_frontier.cl"}, "-DLABEL=int -DFINISH_BATCH=1"), "mark");
  opencl.launch(mark, 1, array);  // Its other arguments are missing.
  EXPECT_EQ(array.read({0, 4})[2], 0);
  EXPECT_THAT([&] { device->wait(); }, fails_with(Fault::resources, "in mark"));
}

TEST(OpenCl, AValueThatIsReadBeforeABarrierOutlivesItsPlace) {
  const auto device = open({});
  auto& opencl = static_cast<opencl::OpenClDevice&>(*device);
  const char* source = R"(
      kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void swap(global uint* numbers) {
        local uint shared[GROUP];
        const uint id = get_local_id(0);
        shared[id] = id;
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint partner = shared[id ^ 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[id] = 100;
        barrier(CLK_LOCAL_MEM_FENCE);
        numbers[id] = partner + shared[0];
      })";
  opencl::Kernel swap = opencl.kernel(opencl.build(source, {}, "", 4), "swap");
  Array<int> array(*device, 4);
  opencl.launch(swap, 1, array);
  const auto numbers = array.read({0, 4});
  EXPECT_THAT(std::vector(numbers.begin(), numbers.end()),
              testing::ElementsAre(101, 100, 103, 102));
}

TEST(OpenCl, AnAbsentDeviceIsAnError) {
  EXPECT_THAT(
      [] {
        Device::open({DeviceKind::opencl, 99}, {}, 1);
      },
      fails_with(Fault::resources, "no OpenCL device 99"));
}

// Large copies go in chunks.
TEST(OpenCl, ALargeArrayComesBackFromSeparateMemory) {
  const auto device = Device::open({DeviceKind::opencl}, {.unified_memory = false}, 2);
  Array<std::uint64_t> array(*device, 2'500'003);
  const Extent stretch{5, array.size() - 6};
  {
    const auto items = array.write(stretch);
    std::iota(items.begin(), items.end(), 1);
  }
  std::fill_n(array.data(), array.size(), 0);
  const auto items = array.read(stretch);
  std::uint64_t next = 0;
  EXPECT_TRUE(std::ranges::all_of(items, [&](std::uint64_t item) { return item == ++next; }));
}

}  // namespace
}  // namespace skerry::test
#endif
