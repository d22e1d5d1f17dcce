#include "hybrid/shared_memory.hpp"

namespace skerry::detail::hybrid {

SharedMemory::SharedMemory(opencl::OpenClDevice& device, void* host, std::size_t bytes)
    : Memory(device, host, bytes, CL_MEM_READ_WRITE),
      whole_{0, bytes},
      is_unified_(device.info().unified_memory) {}

SharedMemory::~SharedMemory() {
  remap(std::nullopt);
}

void SharedMemory::give(Side side, Extent live) {
  if (is_unified_) {
    remap(side == Side::cpu ? std::optional(Access::update) : std::nullopt);
  } else {
    copy_to(side, live);
  }
  on_cpu_ = side == Side::cpu;
  on_device_ = !on_cpu_;
}

void SharedMemory::share() {
  if (is_unified_) {
    remap(Access::read);
  } else {
    copy_to(on_cpu_ ? Side::device : Side::cpu, whole_);
  }
  on_cpu_ = on_device_ = true;
}

void SharedMemory::lend(Extent bytes, Access access) {
  if (!on_cpu_) return Memory::lend(bytes, access);
  if (is_unified_ && access != Access::read) give(Side::cpu, whole_);
}

// Where both have a copy, a write goes to both.
void SharedMemory::take_back(Extent bytes, Access access) {
  if (is_unified_ ? !on_cpu_ : on_device_) Memory::take_back(bytes, access);
  if (!is_unified_ && bytes.count == whole_.count) on_cpu_ = true;
}

const cl::Buffer& SharedMemory::buffer_for_kernel() {
  if (!is_frozen_) give(Side::device, whole_);
  return buffer();
}

void SharedMemory::remap(std::optional<Access> access) {
  if (mapped_ == access || whole_.count == 0) return;
  if (mapped_) Memory::take_back(whole_, *mapped_);
  if (access) Memory::lend(whole_, *access);
  mapped_ = access;
}

void SharedMemory::copy_to(Side side, Extent bytes) {
  if (bytes.count == 0) return;
  if (side == Side::cpu && !on_cpu_) Memory::lend(bytes, Access::read);
  if (side == Side::device && !on_device_) Memory::take_back(bytes, Access::write);
}

}  // namespace skerry::detail::hybrid
