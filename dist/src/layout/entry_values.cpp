#include "layout/entry_values.hpp"

#include <fmt/format.h>

#include <cmath>

#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {

void require_mirror_image(std::int64_t value, Symmetry symmetry, Type type) {
  if (symmetry == Symmetry::skew &&
      value == (type == Type::i32 ? lowest<std::int32_t> : lowest<std::int64_t>))
    refuse_overflow(fmt::format("in a skew-symmetric matrix, the mirror image of {}", value), type);
}

void require_convertible(const Entries& entries, Type type) {
  const auto* reals = std::get_if<Buffer<double>>(&entries.values);
  const auto* integers = std::get_if<Buffer<std::int64_t>>(&entries.values);
  const auto require_all = [&](const auto& values, auto fits, const char* otherwise) {
    parallel_for(entries.context.threads(), values.size(), [&](std::size_t i) {
      if (!fits(values[i]))
        throw Error(Fault::bad_input, fmt::format("the value {} is {}", values[i], otherwise));
    });
  };
  const auto require_each = [&](auto fits, const char* otherwise) {
    require_all(*reals, fits, otherwise);
  };
  require(!is_record(type),
          "entries have numbers and no structs; make those with apply, or give them as values");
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
    if (type == Type::i32) {
      // A mirror image may be the negative.
      const double least = -0x1p31 + (entries.symmetry == Symmetry::skew ? 1 : 0);
      const auto fits = [least](auto value) {
        const auto real = static_cast<double>(value);
        return real >= least && real < 0x1p31;
      };
      const char* too_large = "no 32-bit integer: it overflows them";
      if (integers != nullptr) require_all(*integers, fits, too_large);
      if (reals != nullptr) {
        require_each([](double value) { return value == std::trunc(value); }, "no 32-bit integer");
        require_each(fits, too_large);
      }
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
