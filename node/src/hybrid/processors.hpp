#pragma once

#include <chrono>

#include "hybrid/shared_memory.hpp"

namespace skerry::detail::hybrid {

/// Something for each processor.
template <class T>
struct Both {
  T cpu{};
  T device{};

  T& operator[](Side side) { return side == Side::cpu ? cpu : device; }
  const T& operator[](Side side) const { return side == Side::cpu ? cpu : device; }
};

using Seconds = Both<double>;

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline Side faster_of(const Seconds& seconds) {
  return seconds.cpu <= seconds.device ? Side::cpu : Side::device;
}

/// What an iteration asks of a processor.
struct Work {
  double references = 0;  ///< Random reads.
  double bytes = 0;       ///< Streamed.
  double steps = 1;       ///< How long a device is held up by launches and by the host.
};

/// The two processors of a hybrid, what they cost, and what they have done.
class Processors {
 public:
  /// Steps that run while it lasts are not counted.
  class Rehearsal {
   public:
    explicit Rehearsal(Processors& processors) : usage_(processors.usage_), before_(usage_) {}
    Rehearsal(const Rehearsal&) = delete;
    Rehearsal& operator=(const Rehearsal&) = delete;
    ~Rehearsal() { usage_ = before_; }

   private:
    DeviceUsage& usage_;
    DeviceUsage before_;
  };

  Processors(std::unique_ptr<Device> cpu, std::unique_ptr<Device> device, int threads,
             const Sharing& sharing);

  Device& operator[](Side side) const { return side == Side::cpu ? *cpu_ : *device_; }
  Device& cpu() const { return *cpu_; }
  opencl::OpenClDevice& device() const { return static_cast<opencl::OpenClDevice&>(*device_); }
  int threads() const { return threads_; }
  bool is_unified() const { return device_->info().unified_memory; }
  const Sharing& sharing() const { return sharing_; }

  /// The random reads fall on a `working_set` of so many bytes.
  Seconds seconds_for(const Work& work, double working_set) const;
  /// For moving so many bytes in a few pieces.
  double seconds_to_hand_over(double bytes) const;

  void count_step(Side side, double product_work = 0);
  void count_hand_over() { ++usage_.hand_overs; }
  DeviceUsage usage() const;

 private:
  std::unique_ptr<Device> cpu_;
  std::unique_ptr<Device> device_;
  int threads_;
  Sharing sharing_;
  DeviceUsage usage_;
};

}  // namespace skerry::detail::hybrid
