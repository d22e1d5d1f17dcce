#include "skerry/detail/solve_kernels.hpp"

#include <fmt/format.h>

#include "opencl/definitions.hpp"
#include "opencl/opencl_device.hpp"

namespace skerry::detail::opencl {
namespace {

class OpenClSolveKernels final : public SolveKernels {
 public:
  OpenClSolveKernels(OpenClDevice& device, TriangularRows& system, const SolveSetup& setup)
      : device_(device),
        system_(system),
        waits_(setup.variant == SolveVariant::sync_free),
        solve_(build(setup)),
        schedule_(schedule_by_levels(system, solve_.group_size, depth * solve_.group_size,
                                     device.threads())) {
    const TaskLists predecessors =
        waits_ ? predecessors_of(system, schedule_, device.threads()) : TaskLists();
    std::vector<LocalIndex> needs;
    for (std::size_t task = 0; task + 1 < predecessors.offsets.size(); ++task)
      needs.push_back(static_cast<LocalIndex>(predecessors.of(task).size()));
    const TaskLists successors = predecessors.inverted();
    for (const auto& list :
         {schedule_.steps, schedule_.tasks, needs, successors.offsets, successors.items})
      lists_.emplace_back(device, list);
    std::ranges::fill(counters_.write({0, counters_.size()}), 0);
  }

  void load() override {
    values_ = device_.upload(system_.values);
    pivots_ = device_.upload(system_.pivots);
  }

  void unload() override {
    values_.reset();
    pivots_.reset();
  }

  void solve(std::size_t batch, std::span<const SolveOperands> operands) override {
    for (const SolveOperands& one : operands) {
      if (waits_) {
        launch(schedule_.tasks_in_batch(batch), one);
        continue;
      }
      for (std::size_t phase = schedule_.batches[batch]; phase < schedule_.batches[batch + 1];
           ++phase)
        launch(schedule_.tasks_in_phase(phase), one);
    }
  }

 private:
  static constexpr std::size_t depth = 4;

  Kernel build(const SolveSetup& setup) {
    // A level takes as long as its slowest step, which is shorter in a small group.
    const std::size_t group = setup.tuning.group_size
                                  ? to_size(*setup.tuning.group_size)
                                  : std::min<std::size_t>(device_.group_size(), 128);
    return device_.kernel(
        device_.build(definitions_of(setup.code, false),
                      {"values.cl", "device_scope.cl", "solve.cl"},
                      fmt::format("{} -DDEPTH={}", device_.waiting_options(waits_), depth), group),
        "solve");
  }

  void launch(Extent tasks, const SolveOperands& operands) {
    if (tasks.count == 0) return;
    device_.launch(solve_, tasks.count, places_, offsets_, columns_, values_, pivots_,
                   cl_uint{system_.divides}, lists_[0].memory, lists_[1].memory, lists_[2].memory,
                   lists_[3].memory, lists_[4].memory, counters_, to_uint(tasks.offset),
                   *operands.b, *operands.x);
  }

  OpenClDevice& device_;
  const TriangularRows& system_;
  bool waits_;
  Kernel solve_;
  SolveSchedule schedule_;
  Resident places_ = device_.upload(system_.places);
  Resident offsets_ = device_.upload(system_.offsets);
  Resident columns_ = device_.upload(system_.columns);
  Array<cl_uint> counters_{device_, schedule_.task_count() + 1};
  std::vector<ResidentList<LocalIndex>> lists_;  // As the kernel takes them.
  Resident values_;
  Resident pivots_;
};

}  // namespace

std::unique_ptr<SolveKernels> OpenClDevice::solve_kernels(TriangularRows& system,
                                                          const SolveSetup& setup) {
  return std::make_unique<OpenClSolveKernels>(*this, system, setup);
}

}  // namespace skerry::detail::opencl
