// A large copy goes in chunks through two halves: the host's threads fill or empty one while the
// other travels.

#include "opencl/staging.hpp"

#include <array>
#include <cstring>

#include "skerry/detail/parallel.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr std::size_t small = 4096;  // Such as a search's counters, which return sooner so.
constexpr std::size_t large = 2 << 20;

// Pinning a byte takes as long as copying thirty, but a thread copies best a whole huge page.
std::size_t chunk_for(std::size_t bytes) {
  return bytes >> 30 < 2 ? 8 << 20 : 32 << 20;
}

}  // namespace

bool Staging::reserve(std::size_t bytes) {
  if (size_ >= bytes) return true;
  release();
  cl_int status = CL_SUCCESS;
  pinned_ = cl::Buffer(context_, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
  if (status != CL_SUCCESS) return false;
  host_ = static_cast<std::byte*>(
      queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes));
  size_ = host_ != nullptr ? bytes : 0;
  return host_ != nullptr;
}

void Staging::release() {
  if (host_ != nullptr) queue_.enqueueUnmapMemObject(pinned_, std::exchange(host_, nullptr));
  size_ = 0;
}

cl_int Staging::read(const cl::Buffer& buffer, Extent bytes, std::byte* to) {
  const std::size_t chunk = chunk_for(bytes.count);
  if (bytes.count < large || !reserve(2 * chunk)) {
    const bool staged = bytes.count <= small && reserve(small);
    const cl_int status =
        queue_.enqueueReadBuffer(buffer, CL_TRUE, bytes.offset, bytes.count, staged ? host_ : to);
    if (staged) std::memcpy(to, host_, bytes.count);
    return status;
  }
  const std::size_t chunks = divide_up(bytes.count, chunk);
  const auto length = [&](std::size_t k) { return std::min(chunk, bytes.count - k * chunk); };
  std::array<cl::Event, 2> arrived;
  cl_int status = CL_SUCCESS;
  for (std::size_t k = 0; k <= chunks && status == CL_SUCCESS; ++k) {
    if (k < chunks) {
      status = queue_.enqueueReadBuffer(buffer, CL_FALSE, bytes.offset + k * chunk, length(k),
                                        half(k), nullptr, &arrived[k % 2]);
      queue_.flush();
    }
    if (k == 0 || status != CL_SUCCESS) continue;
    status = arrived[(k - 1) % 2].wait();
    parallel_copy(threads_, {half(k - 1), length(k - 1)}, to + (k - 1) * chunk);
  }
  return status;
}

cl_int Staging::write(const cl::Buffer& buffer, Extent bytes, const std::byte* from) {
  const std::size_t chunk = chunk_for(bytes.count);
  if (bytes.count < large || !reserve(2 * chunk))
    return queue_.enqueueWriteBuffer(buffer, CL_TRUE, bytes.offset, bytes.count, from);
  std::array<cl::Event, 2> left;
  for (std::size_t k = 0; k * chunk < bytes.count; ++k) {
    const std::size_t length = std::min(chunk, bytes.count - k * chunk);
    if (const cl_int status = k < 2 ? CL_SUCCESS : left[k % 2].wait()) return status;
    parallel_copy(threads_, {from + k * chunk, length}, half(k));
    if (const cl_int status = queue_.enqueueWriteBuffer(buffer, CL_FALSE, bytes.offset + k * chunk,
                                                        length, half(k), nullptr, &left[k % 2]))
      return status;
    queue_.flush();
  }
  return queue_.finish();
}

}  // namespace skerry::detail::opencl
