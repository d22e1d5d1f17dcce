#pragma once

#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <cstddef>

#include "skerry/index.hpp"

namespace skerry::detail::opencl {

/// Copies between the host and a device that has its own memory, by way of pinned memory. A driver
/// would do that on one thread, and take several times as long.
class Staging {
 public:
  Staging(cl::Context context, cl::CommandQueue queue, int threads)
      : context_(std::move(context)), queue_(std::move(queue)), threads_(threads) {}
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() { release(); }

  /// Both wait for the copy.
  cl_int read(const cl::Buffer& buffer, Extent bytes, std::byte* to);
  cl_int write(const cl::Buffer& buffer, Extent bytes, const std::byte* from);

 private:
  bool reserve(std::size_t bytes);
  void release();
  std::byte* half(std::size_t number) const { return host_ + number % 2 * size_ / 2; }

  cl::Context context_;
  cl::CommandQueue queue_;
  int threads_;
  cl::Buffer pinned_;
  std::byte* host_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace skerry::detail::opencl
