#include <fmt/format.h>

#include "opencl/resident_graph.hpp"
#include "skerry/detail/analytics_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

class OpenClComponentKernels final : public ComponentKernels {
 public:
  OpenClComponentKernels(OpenClDevice& device, const ComponentSetup& setup)
      : device_(device), setup_(setup) {
    largest_.write({0, 1}).front() = 0;
  }

  void link_sample() override {
    for (Kernel* kernel : {&take_first_, &link_sample_}) {
      for (const ResidentPanel& panel : advance_.panels())
        launch_over(device_, *kernel, panel.height, panel.arguments(), parents_);
    }
  }

  void link_rest(bool all) override {
    const bool skips = !all && own_ > 0;
    if (skips) device_.launch(find_largest_, 1, parents_, own_, largest_);
    const LocalIndex targets = setup_.vertices.targets;
    advance_.run(targets, parents_, targets, skips ? &std::as_const(largest_) : nullptr);
  }

  LocalIndex skipped() override { return largest_.read({0, 1}).front(); }

  void name_sets() override {
    launch_over(device_, fill_, own_, firsts_, own_, std::numeric_limits<cl_uint>::max());
    launch_over(device_, find_roots_, all_, parents_, positions_, own_, all_, setup_.roots,
                firsts_);
    launch_over(device_, name_roots_, all_, setup_.roots, firsts_, places_, indices_, own_, all_,
                setup_.names);
  }

  void finish() override {
    launch_over(device_, finish_, own_, places_, own_, setup_.roots, setup_.names,
                setup_.components);
  }

 private:
  OpenClDevice& device_;
  ComponentSetup setup_;
  cl_uint own_ = setup_.vertices.own;
  cl_uint all_ = setup_.vertices.all;
  cl::Program program_ =
      build_graph_program(device_, Type::f32, false, {"components.cl", "advance.cl"},
                          fmt::format("-DSAMPLED_EDGES={}u", sampled_edges));
  Kernel fill_ = device_.kernel(program_, "fill_words");
  Kernel take_first_ = device_.kernel(program_, "take_first_neighbors");
  Kernel link_sample_ = device_.kernel(program_, "link_sample");
  Kernel find_largest_ = device_.kernel(program_, "find_largest");
  Kernel find_roots_ = device_.kernel(program_, "find_roots");
  Kernel name_roots_ = device_.kernel(program_, "name_roots");
  Kernel finish_ = device_.kernel(program_, "finish_components");
  Advance advance_{device_, program_, setup_.incoming, Type::f32};
  Resident places_ = device_.upload(setup_.vertices.places);
  Resident positions_ = device_.upload(setup_.vertices.positions);
  Resident indices_ = device_.upload(setup_.vertices.indices);
  const Array<LocalIndex>& parents_ = setup_.forest;
  Resident firsts_ = device_.allocate(own_ * sizeof(cl_uint));
  Array<cl_uint> largest_{device_, 1};
};

}  // namespace

std::unique_ptr<ComponentKernels> OpenClDevice::component_kernels(const ComponentSetup& setup) {
  return std::make_unique<OpenClComponentKernels>(*this, setup);
}

}  // namespace skerry::detail::opencl
