#include "skerry/detail/exact_sum.hpp"

#include <fmt/format.h>

#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {

void refuse_overflow(std::string_view what, Type type) {
  throw Error(Fault::bad_input,
              fmt::format("{} overflows {}-bit integers", what, 8 * bytes_of(type)));
}

double size_bound(Type type, std::span<const std::byte> values, Scalar zero, int threads) {
  // Unlike a maximum, an "or" of the sizes needs no comparison.
  std::atomic<std::uint64_t> bits = 0;
  const std::size_t count = values.size() / bytes_of(type);
  with_integer(type, [&]<class T>(T) {
    const auto add_share = [&, idle = zero.get<T>()](std::size_t, std::size_t begin,
                                                     std::size_t end) {
      std::uint64_t own = 0;
      for (const T value : std::span(as<T>(values.data()) + begin, end - begin)) {
        const auto word = static_cast<std::uint64_t>(value);
        own |= value == idle ? 0 : value < 0 ? -word : word;
      }
      bits |= own;
    };
    parallel_shares(threads_for(count, threads), count, add_share);
  });
  return static_cast<double>(bits.load());
}

void Carries::require_none() const {
  for (const auto& [place, carry] : carries_) {
    if (carry != 0) refuse_overflow("the sum of a repeated entry", type_);
  }
}

}  // namespace skerry::detail
