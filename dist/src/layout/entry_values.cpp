#include "layout/entry_values.hpp"

#include <fmt/format.h>

#include <cmath>

#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {

void require_mirror_image(std::int64_t value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew && value == lowest<std::int64_t>)
    refuse_overflow(fmt::format("in a skew-symmetric matrix, the mirror image of {}", value));
}

void require_convertible(const Entries& entries, Type type) {
  const auto* reals = std::get_if<Buffer<double>>(&entries.values);
  const auto require_each = [&](auto fits, const char* otherwise) {
    parallel_for(entries.context.threads(), reals->size(), [&](std::size_t i) {
      if (!fits((*reals)[i]))
        throw Error(Fault::bad_input, fmt::format("the value {} is {}", (*reals)[i], otherwise));
    });
  };
  entries.context.world().together([&] {
    if (std::holds_alternative<Buffer<Complex>>(entries.values) && type != Type::complex &&
        type != Type::boolean) {
      throw Error(Fault::bad_input,
                  "complex values need a complex type, which has double precision");
    }
    if (reals != nullptr && type == Type::f32) {
      require_each(
          [](double value) { return std::isinf(static_cast<float>(value)) == std::isinf(value); },
          "too large for single precision, which it overflows");
    }
    if (reals != nullptr && type == Type::i64) {
      require_each([](double value) { return value == std::trunc(value); }, "no 64-bit integer");
      require_each([](double value) { return value >= -0x1p63 && value < 0x1p63; },
                   "no 64-bit integer: it overflows them");
      // Even 2^53 may have been 2^53 + 1.
      require_each([](double value) { return std::abs(value) < 0x1p53; },
                   "a real that may have been rounded, since whole numbers overflow the digits of "
                   "a double at 2^53; give the values as integers");
    }
  });
}

}  // namespace skerry::detail
