#include "cpu/temporaries.hpp"

#include <algorithm>

#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {

std::size_t Temporaries::add(Extent window) {
  windows_.push_back(window);
  vectors_.emplace_back(window.count * bytes_);
  return windows_.size() - 1;
}

void* Temporaries::fresh(std::size_t number) {
  loops_.clear(vectors_[number].data(), {0, windows_[number].count});
  return vectors_[number].data();
}

void Temporaries::add_all_to(std::byte* y, std::size_t length, int threads) const {
  std::size_t work = 0;
  for (const Extent window : windows_) work += window.count;
  if (work == 0) return;
  parallel_shares(threads_for(work, threads), length,
                  [&](std::size_t, std::size_t begin, std::size_t end) {
                    for (std::size_t i = 0; i < windows_.size(); ++i) {
                      const Extent window = windows_[i];
                      const std::size_t from = std::clamp(begin, window.offset, window.end());
                      const std::size_t to = std::clamp(end, window.offset, window.end());
                      loops_.add(vectors_[i].data(), nullptr, y + window.offset * bytes_,
                                 {from - window.offset, to - from});
                    }
                  });
}

}  // namespace skerry::detail::cpu
