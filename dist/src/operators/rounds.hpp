#pragma once

#include <exception>

#include "skerry/detail/device.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/grid.hpp"

namespace skerry::detail {

/// Counts and traces the rounds of a run. A rank on which a kernel fails computes no more, but
/// goes on communicating, so that the others need not ask after each step.
class Rounds {
 public:
  explicit Rounds(const Grid& grid) : grid_(grid), trace_(grid.context().trace()) {}

  int count() const { return count_; }
  void next() { ++count_; }
  void restart() { count_ = 0; }

  /// On this rank, as far as is known without waiting.
  bool has_failed() const { return failure_ || grid_.device().failed(); }

  /// `name` must be a literal.
  template <class Work>
  void compute(const char* name, Work&& work) {
    if (failure_) return;
    const Trace::Span span(trace_, name, Trace::Activity::compute, count_);
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
    }
    if (trace_.enabled()) grid_.device().drain();
  }

  template <class Work>
  auto communicate(const char* name, Work&& work) {
    const Trace::Span span(trace_, name, Trace::Activity::communication, count_);
    return work();
  }

  /// Collective. Waits for the kernels, and throws on all ranks if anything has failed on one.
  void wait() {
    grid_.world().together([&] {
      if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
      grid_.device().wait();
    });
  }

 private:
  const Grid& grid_;
  Trace& trace_;
  int count_ = 0;
  std::exception_ptr failure_;
};

}  // namespace skerry::detail
