#include "opencl/opencl_device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "opencl/kernel_sources.hpp"
#include "opencl/whole_kernels.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/error.hpp"

namespace skerry::detail::opencl {

namespace {

// The way in which PoCL 7 turns a work-group into loops breaks correct kernels that have barriers:
// it repeats a load after a barrier, when another work-item has overwritten the value. Its other
// way is right, and only the environment can ask for that.
void avoid_driver_faults(const DeviceInfo& device) {
  if (device.platform == "Portable Computing Language" && device.driver.starts_with("7."))
    setenv("POCL_WORK_GROUP_METHOD", "cbs", 1);
}

cl_uint ptx_generation(const cl::Device& device, const DeviceInfo& info) {
  if (!speaks_ptx(info)) return 0;
  constexpr cl_device_info compute_capability_major = 0x4000;
  cl_uint generation = 1;
  device.getInfo(compute_capability_major, &generation);
  return generation;
}

}  // namespace

std::optional<std::string> language_with_device_scope(const cl::Device& device,
                                                      const DeviceInfo& info) {
  if (speaks_ptx(info)) return "CL1.2";
  if (device.getInfo<CL_DEVICE_OPENCL_C_VERSION>().starts_with("OpenCL C 2.")) return "CL2.0";
  // They are optional in OpenCL 3, whose names the headers hide from a program for 1.2.
  constexpr cl_device_info atomic_memory_capabilities = 0x1063;
  constexpr cl_device_info atomic_fence_capabilities = 0x1064;
  constexpr cl_bitfield order_acq_rel = 1 << 1;
  constexpr cl_bitfield scope_device = 1 << 5;
  const auto has = [&](cl_device_info kind, cl_bitfield wanted) {
    cl_bitfield present = 0;
    return device.getInfo(kind, &present) == CL_SUCCESS && (present & wanted) == wanted;
  };
  if (has(atomic_memory_capabilities, scope_device) &&
      has(atomic_fence_capabilities, scope_device | order_acq_rel))
    return "CL3.0";
  return std::nullopt;
}

OpenClDevice::OpenClDevice(cl::Device device, DeviceInfo info, int threads)
    : device_(std::move(device)), info_(std::move(info)), threads_(threads) {
  avoid_driver_faults(info_);
  cl_int status = CL_SUCCESS;
  programs_ = Programs::of(device_, status);
  require(status, "creating a context");
  queue_ = cl::CommandQueue(programs_->context(), device_, 0, &status);
  require(status, "creating a queue");
  if (!info_.unified_memory) staging_.emplace(programs_->context(), queue_, threads);
  // A processor runs a group's items in a loop, where large groups gain nothing.
  const std::size_t preferred = info_.gpu ? 256 : 64;
  group_size_ =
      std::bit_floor(std::min(preferred, device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()));
}

OpenClDevice::~OpenClDevice() {
  vector_kernels_.reset();
  kept_.reset();
  staging_.reset();
  drain();
}

std::unique_ptr<DeviceMemory> OpenClDevice::attach(void* host, std::size_t bytes) {
  return std::make_unique<Memory>(*this, host, bytes, CL_MEM_READ_WRITE);
}

WholeKernels* OpenClDevice::whole_kernels() {
  if (!whole_kernels_) whole_kernels_ = std::make_unique<OpenClWholeKernels>(*this);
  return whole_kernels_.get();
}

std::shared_ptr<void> OpenClDevice::keep(Resident brought) {
  if (info_.unified_memory) return nullptr;
  const void* host = brought->host();
  (*kept_)[host] = std::move(brought);
  return {nullptr, [all = std::weak_ptr(kept_), host](void*) {
            if (const auto kept = all.lock()) kept->erase(host);
          }};
}

Resident OpenClDevice::upload(const void* host, std::size_t bytes) {
  if (const auto kept = kept_->find(host); kept != kept_->end())
    return std::make_unique<Memory>(kept->second);
  auto memory = std::make_unique<Memory>(*this, const_cast<void*>(host), bytes, CL_MEM_READ_ONLY);
  memory->send(bytes);
  return memory;
}

void OpenClDevice::copy(DeviceMemory& from, Extent bytes, DeviceMemory& to, std::size_t offset) {
  if (failed() || bytes.count == 0) return;
  note(queue_.enqueueCopyBuffer(static_cast<Memory&>(from).buffer_for_kernel(),
                                static_cast<Memory&>(to).buffer_for_kernel(), bytes.offset, offset,
                                bytes.count),
       "copying a buffer");
}

Resident OpenClDevice::allocate(std::size_t bytes) {
  return std::make_unique<Memory>(*this, nullptr, bytes, CL_MEM_READ_WRITE);
}

void OpenClDevice::flush() {
  note(queue_.flush(), "starting kernels");
}

void OpenClDevice::drain() {
  note(queue_.finish(), "running kernels");
}

void OpenClDevice::wait() {
  drain();
  require(failure_, failed_action_);
}

bool OpenClDevice::attempt(FunctionRef<void()> work) {
  if (failed()) return false;
  try {
    work();
    return true;
  } catch (const NoRoom&) {
    drain();
    kept_->clear();
    drop_spares();
    failure_ = CL_SUCCESS;
    return false;
  }
}

std::size_t OpenClDevice::resident_groups() const {
  return to_size(info_.compute_units) * 8;
}

std::string OpenClDevice::waiting_options(bool waits) const {
  if (!waits) return "-DWAITS=0";
  return "-DWAITS=1 -cl-std=" + language_with_device_scope(device_, info_).value();
}

cl::Program OpenClDevice::build(std::initializer_list<std::string_view> files,
                                const std::string& options) {
  return build("", files, options, group_size_);
}

cl::Program OpenClDevice::build(const std::string& definitions,
                                std::initializer_list<std::string_view> files,
                                const std::string& options, std::size_t group_size) {
  const std::string key =
      fmt::format("{} {} {}\n{}", fmt::join(files, " "), options, group_size, definitions);
  if (const auto known = built_.find(key); known != built_.end()) return known->second;
  return built_[key] = compile(definitions, files, options, group_size);
}

cl::Program OpenClDevice::compile(const std::string& definitions,
                                  std::initializer_list<std::string_view> files,
                                  const std::string& options, std::size_t group_size) {
  const std::size_t largest = device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  if (group_size > largest) {
    throw Error(Fault::resources, fmt::format("{} has work-groups of at most {}, not {}",
                                              info_.name, largest, group_size));
  }
  std::string source = definitions + std::string(kernel_source("prelude.cl"));
  for (const std::string_view file : files) {
    source += fmt::format("#line 1 \"{}\"\n{}\n", file, kernel_source(file));
  }
  const char* language = options.find("-cl-std") == std::string::npos ? "-cl-std=CL1.2 " : "";
  const std::string flags = fmt::format("{}-w -DGROUP={} -DPTX={} {}", language, group_size,
                                        ptx_generation(device_, info_), options);
  const std::string key = flags + source;

  // A driver would accept what the limits merely hide, and say little of what it lacks.
  const auto require_feature = [&](bool present, const char* word, const char* feature) {
    if (present || key.find(word) == std::string::npos) return;
    throw Error(Fault::resources, fmt::format("{} has no {}", info_.name, feature));
  };
  require_feature(info_.fp64, "double", "double precision");
  require_feature(info_.atomics64, "atom_", "64-bit atomics");

  return programs_->get(key, [&] {
    cl_int status = CL_SUCCESS;
    cl::Program program(programs_->context(), source, false, &status);
    require(status, "loading kernels");
    if (program.build({device_}, flags.c_str()) == CL_SUCCESS) return program;
    throw Error(Fault::resources, fmt::format("the kernels do not build on {}:\n{}", info_.name,
                                              program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
  });
}

Kernel OpenClDevice::kernel(const cl::Program& program, const char* name) const {
  if (const auto known = kernels_.find({program(), name}); known != kernels_.end())
    return {name, known->second.handle, known->second.group_size};
  cl_int status = CL_SUCCESS;
  cl::Kernel handle(program, name, &status);
  require(status, name);
  const std::size_t required =
      handle.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device_)[0];
  // NVIDIA's driver can understate the limit.
  if (!speaks_ptx(info_) &&
      required > handle.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_)) {
    throw Error(Fault::resources,
                fmt::format("{} cannot run {} in work-groups of {}", info_.name, name, required));
  }
  return kernels_[{program(), name}] = {name, std::move(handle),
                                        required > 0 ? required : group_size_};
}

Kernel OpenClDevice::single_group_kernel(const cl::Program& program, const char* name) const {
  Kernel single = kernel(program, name);
  if (info_.gpu) {
    single.group_size =
        std::bit_floor(single.handle.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_));
  }
  return single;
}

void OpenClDevice::enqueue(const Kernel& kernel, std::size_t groups) {
  if (failed()) return;
  const std::size_t items = std::max<std::size_t>(groups, 1) * kernel.group_size;
  note(queue_.enqueueNDRangeKernel(kernel.handle, cl::NullRange, items, kernel.group_size),
       kernel.name);
}

void OpenClDevice::note(cl_int status, const char* action) {
  if (failed() || status == CL_SUCCESS) return;
  failure_ = status;
  failed_action_ = action;
}

void OpenClDevice::require(cl_int status, const char* action) const {
  if (status == CL_SUCCESS) return;
  const std::string what = fmt::format("on {}: OpenCL error {} in {}", info_.name, status, action);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
    throw NoRoom("not enough memory " + what);
  throw Error(Fault::resources, "a failure " + what);
}

}  // namespace skerry::detail::opencl
