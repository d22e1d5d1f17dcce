#include "skerry/detail/exact_sum.hpp"

#include <fmt/format.h>

#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {

void refuse_overflow(std::string_view what) {
  throw Error(Fault::bad_input, fmt::format("{} overflows 64-bit integers", what));
}

double size_bound(std::span<const std::int64_t> values, std::int64_t zero, int threads) {
  // Unlike a maximum, an "or" of the sizes needs no comparison.
  std::atomic<std::uint64_t> bits = 0;
  parallel_shares(threads_for(values.size(), threads), values.size(),
                  [&](std::size_t, std::size_t begin, std::size_t end) {
                    std::uint64_t own = 0;
                    for (const std::int64_t value : values.subspan(begin, end - begin)) {
                      const auto word = static_cast<std::uint64_t>(value);
                      own |= value == zero ? 0 : value < 0 ? -word : word;
                    }
                    bits |= own;
                  });
  return static_cast<double>(bits.load());
}

void Carries::require_none() const {
  for (const auto& [place, carry] : carries_) {
    if (carry != 0) refuse_overflow("the sum of a repeated entry");
  }
}

}  // namespace skerry::detail
