#include "opencl/programs.hpp"

namespace skerry::detail::opencl {

std::shared_ptr<Programs> Programs::of(const cl::Device& device, cl_int& status) {
  struct Known {
    cl::Context context;
    std::weak_ptr<Programs> programs;
  };
  static std::mutex mutex;
  // Never destroyed, since a driver may have gone by then.
  static auto& all = *new std::map<cl_device_id, Known>;
  const std::lock_guard lock(mutex);
  Known& known = all[device()];
  if (known.context() == nullptr)
    known.context = cl::Context(device, nullptr, nullptr, nullptr, &status);
  if (status != CL_SUCCESS) return nullptr;
  std::shared_ptr<Programs> programs = known.programs.lock();
  if (!programs) known.programs = programs = std::make_shared<Programs>(known.context);
  return programs;
}

cl::Program Programs::get(const std::string& key, FunctionRef<cl::Program()> compile) {
  std::packaged_task<cl::Program()> task(compile);
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = programs_.try_emplace(key, task.get_future());
  const std::shared_future<cl::Program> program = entry->second;
  lock.unlock();
  if (is_new) task();
  try {
    return program.get();
  } catch (...) {
    lock.lock();
    if (is_new) programs_.erase(key);  // It may have lacked only memory.
    throw;
  }
}

}  // namespace skerry::detail::opencl
