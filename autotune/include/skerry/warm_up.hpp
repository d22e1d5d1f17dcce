#pragma once

#include <memory>

#include "skerry/autotune.hpp"

namespace skerry::autotune {

/// Opens a GPU that has been asked for, and compiles a kernel for it, on a thread of its own. A
/// program that makes one before it reads its input waits for both at once. What it has compiled
/// lasts as long as it does.
class WarmUp {
 public:
  /// Collective. It begins with `require_feasible`, and does no more for any other device.
  WarmUp(const Context& context, Kernel kernel, const PlanOptions& requested);
  WarmUp(WarmUp&&) noexcept;
  WarmUp& operator=(WarmUp&&) noexcept;
  /// Waits for the step that it is at.
  ~WarmUp();

  void wait_until_open() const;
  /// Returns whether it has compiled the kernel. A failure is left for the real run to meet.
  bool wait() const;

 private:
  class Thread;
  std::unique_ptr<Thread> thread_;
};

}  // namespace skerry::autotune
