#include "skerry/detail/sweep_kernels.hpp"

#include "opencl/definitions.hpp"
#include "opencl/resident_graph.hpp"

namespace skerry::detail::opencl {
namespace {

class OpenClSweepKernels final : public SweepKernels {
 public:
  OpenClSweepKernels(OpenClDevice& device, const SweepSetup& setup)
      : device_(device), setup_(setup) {}

  void find_witnesses(LocalIndex round) override {
    for (const ResidentPanel& panel : panels_) {
      launch_over(device_, find_, panel.height, panel.arguments(), setup_.vertices.targets,
                  setup_.distances, setup_.sums, setup_.offers, setup_.witnesses, round);
    }
  }

  bool accept_sums() override {
    fell_.write({0, 1}).front() = 0;
    launch_over(device_, accept_, setup_.vertices.own, setup_.sums, setup_.vertices.own,
                setup_.distances, fell_);
    return fell_.read({0, 1}).front() != 0;
  }

 private:
  OpenClDevice& device_;
  SweepSetup setup_;
  cl::Program program_ = device_.build(definitions_of(setup_.code, false),
                                       {"values.cl", "semiring.cl", "graph.cl", "sweeps.cl"}, "",
                                       device_.group_size());
  Kernel find_ = device_.kernel(program_, "find_witnesses");
  Kernel accept_ = device_.kernel(program_, "accept_sums");
  std::vector<ResidentPanel> panels_ = upload_panels(device_, setup_.incoming, setup_.code.type);
  Array<cl_uint> fell_{device_, 1};
};

}  // namespace

std::unique_ptr<SweepKernels> OpenClDevice::sweep_kernels(const SweepSetup& setup) {
  return std::make_unique<OpenClSweepKernels>(*this, setup);
}

}  // namespace skerry::detail::opencl
