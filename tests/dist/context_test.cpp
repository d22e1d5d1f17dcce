#include "skerry/context.hpp"

#include <filesystem>

#include "communication/binding.hpp"
#include "communication/gpu_deal.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/host.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace skerry::test {
namespace {

using detail::Binding;
using testing::HasSubstr;
using testing::Optional;

TEST(Context, RefusesMemoryThatOneRankLacks) {
  const Context context(MPI_COMM_WORLD, {.memory = 1 << 30});
  context.require_memory(1 << 20, "a little");
  const double bytes = context.world().rank() == context.world().size() - 1 ? 0x1p31 : 0;
  EXPECT_THAT([&] { context.require_memory(bytes, "a lot"); },
              fails_with(Fault::resources, "a lot needs about 2.0 GiB"));
}

TEST(Context, WarnsOnOneRankWhenThreadsCrowdTheProcessors) {
  int warnings = 0;
  const Context context(MPI_COMM_WORLD,
                        {.threads = 100'000, .on_warning = [&](std::string_view) { ++warnings; }});
  EXPECT_EQ(warnings, context.world().rank() == 0 ? 1 : 0);
}

TEST(Binding, NamesTheFlagsThatWouldUseIdleProcessors) {
  const Binding one_core_each{.ranks = 2, .usable = 16, .covered = 2, .allowed = 1, .share = 1};
  using enum detail::LauncherKind;
  for (const auto& [launcher, flags] : {std::pair(open_mpi, "--map-by slot:PE=8"),
                                        {mpich, "-bind-to hwthread:8"},
                                        {intel_mpi, "I_MPI_PIN_DOMAIN"},
                                        {slurm, "--cpus-per-task 8"}})
    EXPECT_THAT(binding_advice(one_core_each, 1, false, launcher), Optional(HasSubstr(flags)));
  EXPECT_THAT(binding_advice(one_core_each, 8, true, open_mpi),
              Optional(HasSubstr("--bind-to none")));
  EXPECT_EQ(binding_advice(one_core_each, 1, true), std::nullopt);

  const Binding unbound{.ranks = 3, .usable = 16, .covered = 16, .allowed = 16, .share = 5};
  EXPECT_EQ(binding_advice(unbound, 5, false), std::nullopt);
  EXPECT_THAT(binding_advice(unbound, 6, true), Optional(HasSubstr("18 threads share")));
}

// A digit is a GPU that the rank sees, and a + after it says that it is near.
std::string dealt(std::initializer_list<std::string_view> sights) {
  std::vector<std::vector<detail::SeenGpu>> by_rank;
  for (const std::string_view sight : sights) {
    std::vector<detail::SeenGpu>& seen = by_rank.emplace_back();
    for (const char c : sight) c == '+' ? void(seen.back().is_near = true) : seen.push_back({{c}});
  }
  const detail::GpuDeal deal = detail::deal_gpus(by_rank);
  std::string taken;
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    const std::optional<int> number = deal.numbers[rank];
    taken += number ? by_rank[rank].at(detail::to_size(*number)).identity : "-";
  }
  return taken + " of " + std::to_string(deal.gpus);
}

TEST(GpuDeal, GivesEachRankItsOwnAndThenTheNearest) {
  EXPECT_EQ(dealt({"0", "1", "2"}), "012 of 3");
  EXPECT_EQ(dealt({"01", "01", "01"}), "010 of 2");
  EXPECT_EQ(dealt({"01+", "0+1"}), "10 of 2");
  EXPECT_EQ(dealt({"0+1", "0+1"}), "01 of 2");
  EXPECT_EQ(dealt({"01", "0+1"}), "10 of 2");
  EXPECT_EQ(dealt({"0+1", "0", ""}), "10- of 2");
  EXPECT_EQ(dealt({"0+1", "0+1", "01+", "01+"}), "0011 of 2");
}

using PciTest = FileTest;

TEST_F(PciTest, ADeviceIsReadFromItsFolder) {
  if (world().rank() == 0) std::filesystem::create_directory(path("0000:c1:00.0"));
  save("0000:c1:00.0/local_cpulist", "2-4,9\n");
  save("0000:c1:00.0/mem_info_gtt_total", "33554432000\n");
  const auto device = detail::PciDevice::at("0000:c1:00.0", path(""));
  EXPECT_THAT(device.near_processors, testing::ElementsAre(2, 3, 4, 9));
  EXPECT_EQ(device.mappable_memory, 33'554'432'000U);
  EXPECT_EQ(detail::PciDevice::at("0000:00:00.0", path("")).mappable_memory, 0U);
}

TEST(DeviceLimits, RaiseOnlyUnifiedMemory) {
  EXPECT_EQ(DeviceLimits{.memory = 8}.memory_of(2, true), 8U);
  EXPECT_EQ(DeviceLimits{.memory = 8}.memory_of(2, false), 2U);
  EXPECT_EQ(DeviceLimits{.memory = 1}.memory_of(2, false), 1U);
  EXPECT_EQ(DeviceLimits{}.memory_of(2, true), 2U);
}

}  // namespace
}  // namespace skerry::test
