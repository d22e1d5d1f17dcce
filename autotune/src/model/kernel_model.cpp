#include "model/kernel_model.hpp"

#include "model/bfs_model.hpp"

namespace skerry::autotune {

Hardware::Hardware(const Profile& profile, const DeviceProfile* device, int count,
                   const Launch& launch, const Plan& plan)
    : host(profile, launch, plan.threads.value()),
      processor(device != nullptr ? Processor(*device, count, launch) : host),
      world(profile, launch, Side::row, launch.ranks),
      row(profile, launch, Side::row, plan.grid.value().columns),
      column(profile, launch, Side::column, plan.grid.value().rows) {}

std::unique_ptr<KernelModel> model_of(Kernel /*kernel*/, const Features& features) {
  return std::make_unique<BfsModel>(features);
}

}  // namespace skerry::autotune
