#pragma once

#include <exception>

#include "skerry/detail/device.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/grid.hpp"

namespace skerry::detail {

/// Counts and traces the rounds of one run. A rank on which a kernel fails computes no more, but
/// goes on communicating, so that the others need not ask after each step.
class Rounds {
 public:
  explicit Rounds(const Grid& grid) : grid_(grid), trace_(grid.context().trace()) {}

  int count() const { return count_; }
  void next() { ++count_; }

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
  void wait() const {
    grid_.world().together([&] {
      if (failure_) std::rethrow_exception(failure_);
      grid_.device().wait();
    });
  }

 private:
  const Grid& grid_;
  Trace& trace_;
  int count_ = 0;
  std::exception_ptr failure_;
};

/// Collective. A result that a run has left on the device, as values of another type.
template <class To, class From, class Stored>
Buffer<To> copy_result(const Grid& grid, const Array<Stored>& result, bool has_run) {
  require(has_run, "there is no result before the first run");
  return grid.world().together([&] {
    Buffer<To> copy(result.size() * sizeof(Stored) / sizeof(From));
    std::copy_n(as<From>(result.read({0, result.size()}).data()), copy.size(), copy.begin());
    grid.device().wait();
    return copy;
  });
}

inline Buffer<double> copy_reals(const Grid& grid, const Array<std::byte>& result, Type type,
                                 bool has_run) {
  return type == Type::f32 ? copy_result<double, float>(grid, result, has_run)
                           : copy_result<double, double>(grid, result, has_run);
}

}  // namespace skerry::detail
