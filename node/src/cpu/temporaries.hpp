#pragma once

#include <vector>

#include "skerry/detail/arithmetic_code.hpp"

namespace skerry::detail::cpu {

/// A vector for each of several threads that would otherwise add to the same entries of y.
class Temporaries {
 public:
  Temporaries(const CpuSemiring& loops, Type type) : loops_(loops), bytes_(bytes_of(type)) {}

  /// Makes one for this window of y, and returns its number.
  std::size_t add(Extent window);
  std::size_t size() const { return windows_.size(); }
  Extent window(std::size_t number) const { return windows_[number]; }

  /// One of them, cleared.
  void* fresh(std::size_t number);
  void add_all_to(std::byte* y, std::size_t length, int threads) const;

 private:
  const CpuSemiring& loops_;
  std::size_t bytes_;
  std::vector<Extent> windows_;
  std::vector<Buffer<std::byte>> vectors_;
};

}  // namespace skerry::detail::cpu
