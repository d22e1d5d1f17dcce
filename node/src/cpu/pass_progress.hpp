#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <utility>

#include "skerry/error.hpp"

namespace skerry::detail::cpu {

/// How far the members of a team have come with their work. The first one reports it, and if that
/// throws, the others give up too.
class PassProgress {
 public:
  class Member {
   public:
    Member(PassProgress& pass, std::size_t number) : pass_(pass), is_first_(number == 0) {}

    void add(std::size_t work) {
      constexpr std::size_t between_reports = 1 << 21;
      if ((untold_ += work) >= between_reports) pass_.note(std::exchange(untold_, 0), is_first_);
    }

   private:
    PassProgress& pass_;
    bool is_first_;
    std::size_t untold_ = 0;
  };

  PassProgress(std::size_t total, const std::function<void(double)>& report)
      : total_(static_cast<double>(total)), report_(report) {}

 private:
  [[gnu::noinline]] void note(std::size_t work, bool reports) {
    if (is_abandoned_) throw Error(Fault::resources, "interrupted");
    const auto done = static_cast<double>(done_ += work);
    try {
      if (reports && report_) report_(done / total_);
    } catch (...) {
      is_abandoned_ = true;
      throw;
    }
  }

  double total_;
  const std::function<void(double)>& report_;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> is_abandoned_ = false;
};

}  // namespace skerry::detail::cpu
