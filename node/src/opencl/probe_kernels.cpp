#include "skerry/detail/probe_kernels.hpp"

#include "opencl/opencl_device.hpp"
#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr std::size_t probe_batch = 8;  // Accesses by each work-item.

class OpenClProbes final : public ProbeKernels {
 public:
  OpenClProbes(OpenClDevice& device, Array<cl_uint>& zeros) : device_(device), zeros_(zeros) {}

  void stream(std::size_t bytes) override {
    const std::size_t count = bytes / sizeof(cl_uint4);
    device_.launch(stream_, groups_for(count), zeros_, to_uint(count));
  }

  void chase(std::size_t bytes, std::size_t count) override {
    device_.launch(chase_, 1, zeros_, words(bytes, count), to_uint(count));
  }

  void gather(std::size_t bytes, std::size_t count) override {
    device_.launch(gather_, groups_for(count), zeros_, words(bytes, count));
  }

  void update(std::size_t bytes, std::size_t count) override {
    device_.launch(update_, groups_for(count), zeros_, words(bytes, count));
  }

  void launch() override { device_.launch(nothing_, 1, zeros_); }

 private:
  std::size_t groups_for(std::size_t count) const {
    return divide_up(count, probe_batch * device_.group_size());
  }

  // A mask, and where to start so as not to find the words of the last call in the cache.
  std::tuple<cl_uint, cl_uint> words(std::size_t bytes, std::size_t count) {
    return {to_uint(bytes / sizeof(cl_uint) - 1), std::exchange(next_, next_ + to_uint(count))};
  }

  OpenClDevice& device_;
  Array<cl_uint>& zeros_;
  cl_uint next_ = 0;
  cl::Program program_ = device_.build({"probes.cl"}, "-DBATCH=" + std::to_string(probe_batch));
  Kernel stream_ = device_.kernel(program_, "stream");
  Kernel chase_ = device_.kernel(program_, "chase");
  Kernel gather_ = device_.kernel(program_, "gather");
  Kernel update_ = device_.kernel(program_, "update");
  Kernel nothing_ = device_.kernel(program_, "nothing");
};

}  // namespace

std::unique_ptr<ProbeKernels> OpenClDevice::probe_kernels(Array<std::uint32_t>& zeros) {
  return std::make_unique<OpenClProbes>(*this, zeros);
}

}  // namespace skerry::detail::opencl
