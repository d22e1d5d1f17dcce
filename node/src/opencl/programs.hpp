#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "opencl/staging.hpp"
#include "skerry/function_ref.hpp"

namespace skerry::detail::opencl {

/// What has been compiled for a device. All that have it open share this, on any thread, so that
/// one can compile ahead of another.
class Programs {
 public:
  /// A driver takes tenths of a second to make a context, so that lasts as long as the process.
  /// Null if it fails, with the `status`.
  static std::shared_ptr<Programs> of(const cl::Device& device, cl_int& status);

  explicit Programs(cl::Context context) : context_(std::move(context)) {}

  const cl::Context& context() const { return context_; }

  /// What `compile` has returned for the first call with this key, which it may have to wait for.
  cl::Program get(const std::string& key, FunctionRef<cl::Program()> compile);

 private:
  cl::Context context_;
  std::mutex mutex_;
  std::map<std::string, std::shared_future<cl::Program>> programs_;
};

}  // namespace skerry::detail::opencl
