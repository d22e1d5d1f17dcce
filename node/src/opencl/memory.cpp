// The buffers of an OpenClDevice, and how their bytes get to the host and back.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "opencl/opencl_device.hpp"
#include "skerry/detail/local_matrix.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::detail::opencl {
namespace {

// Intel's drivers use host memory in place only if its size is a multiple of this.
constexpr std::size_t size_multiple = 64;

std::string size_text(std::size_t bytes) {
  return format_bytes(static_cast<double>(bytes));
}

}  // namespace

Memory::Memory(OpenClDevice& device, void* host, std::size_t bytes, cl_mem_flags kernel_access)
    : device_(device),
      host_(static_cast<std::byte*>(host)),
      size_(round_up(std::max<std::size_t>(bytes, 1), size_multiple)) {
  const DeviceInfo& info = device.info();
  if (size_ > info.largest_allocation) {
    throw NoRoom(fmt::format("an array of {} exceeds the {} that {} allows in one; use more ranks",
                             size_text(size_), size_text(info.largest_allocation), info.name));
  }
  can_serve_again_ = !info.unified_memory && kernel_access == CL_MEM_READ_WRITE;
  const auto spare = device.spares_.lower_bound(size_);
  if (can_serve_again_ && spare != device.spares_.end() && spare->first <= size_ + size_ / 8) {
    std::tie(size_, buffer_) = *spare;
    device.spares_.erase(spare);
    device.spare_bytes_ -= size_;
    return;
  }
  device.make_room(size_);
  if (device.bytes_allocated_ + size_ > info.memory) {
    throw NoRoom(
        fmt::format("not enough device memory: this needs more than the {} that it may "
                    "use on {}; use more devices, or --device cpu",
                    size_text(info.memory), info.name));
  }
  const bool in_place = info.unified_memory && host != nullptr;
  cl_int status = CL_SUCCESS;
  buffer_ =
      cl::Buffer(device.programs_->context(), kernel_access | (in_place ? CL_MEM_USE_HOST_PTR : 0),
                 size_, in_place ? host : nullptr, &status);
  device.require(status, "allocating a buffer");
  device.bytes_allocated_ += size_;
}

Memory::Memory(std::shared_ptr<Memory> original)
    : device_(original->device_),
      host_(original->host_),
      size_(0),
      buffer_(original->buffer_),
      original_(std::move(original)) {}

Memory::~Memory() {
  // The host's memory goes next, and a kernel may still be using it.
  if (device_.info().unified_memory) device_.drain();
  const std::size_t most_spare = device_.info().memory / 8;
  if (!can_serve_again_ || size_ > most_spare || device_.failed()) {
    device_.bytes_allocated_ -= size_;
    return;
  }
  if (device_.spare_bytes_ + size_ > most_spare) device_.drop_spares();
  device_.spares_.emplace(size_, std::move(buffer_));
  device_.spare_bytes_ += size_;
}

void Memory::lend(Extent bytes, Access access) {
  const cl::CommandQueue& queue = device_.queue_;
  cl_int status = CL_SUCCESS;
  if (!device_.failed() && device_.info().unified_memory) {
    const cl_map_flags flags = access == Access::read    ? CL_MAP_READ
                               : access == Access::write ? CL_MAP_WRITE_INVALIDATE_REGION
                                                         : CL_MAP_READ | CL_MAP_WRITE;
    queue.enqueueMapBuffer(buffer_, CL_TRUE, flags, bytes.offset, bytes.count, nullptr, nullptr,
                           &status);
  } else if (!device_.failed() && access != Access::write) {
    status = device_.staging_.value().read(buffer_, bytes, host_ + bytes.offset);
    device_.bytes_copied_ += bytes.count;
  }
  device_.note(status, "reading a buffer");
  if (device_.failed()) std::memset(host_ + bytes.offset, 0, bytes.count);
}

void Memory::take_back(Extent bytes, Access access) {
  const cl::CommandQueue& queue = device_.queue_;
  if (device_.failed()) return;
  cl_int status = CL_SUCCESS;
  if (device_.info().unified_memory) {
    status = queue.enqueueUnmapMemObject(buffer_, host_ + bytes.offset);
  } else if (access != Access::read) {
    status = device_.staging_.value().write(buffer_, bytes, host_ + bytes.offset);
    device_.bytes_copied_ += bytes.count;
  }
  device_.note(status, "writing a buffer");
}

void Memory::send(std::size_t bytes) {
  if (!device_.info().unified_memory && bytes > 0) take_back({0, bytes}, Access::write);
}

void Memory::bring(std::size_t bytes) {
  if (bytes == 0) return;
  lend({0, bytes}, Access::read);
  take_back({0, bytes}, Access::read);
}

void OpenClDevice::drop_spares() {
  spares_.clear();
  bytes_allocated_ -= std::exchange(spare_bytes_, 0);
}

void OpenClDevice::make_room(std::size_t bytes) {
  const auto fits = [&] { return bytes_allocated_ - spare_bytes_ + bytes <= info_.memory; };
  // Half full, it had better not risk the room that other programs have left.
  const bool is_crowded = 2 * (bytes_allocated_ + bytes) > info_.memory;
  if (!fits()) kept_->clear();
  for (auto next = blocks_.begin(); next != blocks_.end() && !fits();) {
    const LocalMatrix* block = next++->first;
    if (block->device_copy().use_count() == 1) block->leave_device();
  }
  if (!is_crowded) return;
  drop_spares();
  drain();  // A driver frees a buffer only once its kernels have ended.
}

std::size_t OpenClDevice::bytes_free() const {
  std::size_t bytes = info_.memory - bytes_allocated_ + spare_bytes_;
  for (const auto& [host, memory] : *kept_) bytes += memory.use_count() == 1 ? memory->size() : 0;
  for (const auto& [block, size] : blocks_)
    bytes += block->device_copy().use_count() == 1 ? size : 0;
  return bytes;
}

}  // namespace skerry::detail::opencl
