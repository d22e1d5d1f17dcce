#include "arithmetic.hpp"

#include <fmt/format.h>

#include "skerry/error.hpp"
#include "skerry/magnitudes.hpp"

namespace skerry::app {

Option Arithmetic::option() {
  return {"semiring", "NAME", "plus-times, min-plus, max-min, or-and or min-second"};
}

Arithmetic::Arithmetic(const Arguments& arguments)
    : semiring_(arguments.choice("semiring").value_or("plus-times")),
      precision_(precision_from(arguments)) {
  for (const char* known : {"plus-times", "min-plus", "max-min", "or-and", "min-second"}) {
    if (semiring_ == known) return;
  }
  throw Error(Fault::bad_input,
              fmt::format("there is no semiring '{}'; choose {}", semiring_, option().help));
}

Precision Arithmetic::precision_for(const std::vector<const Entries*>& factors) const {
  const auto is_whole = [](const Entries* factor) {
    return !std::holds_alternative<Buffer<double>>(factor->values) && !is_complex(*factor);
  };
  if (semiring_ == "plus-times" && std::ranges::all_of(factors, is_whole))
    return stays_below(0x1p53, factors) ? Precision::f64 : Precision::i64;
  for (const Entries* factor : factors)
    require_exact_doubles(*factor, "give --precision integer, or --precision double to round it");
  return Precision::f64;
}

void Arithmetic::require_unordered() const {
  if (semiring_ == "plus-times") return;
  throw Error(Fault::bad_input,
              fmt::format("complex values have no order, which {} needs", semiring_));
}

}  // namespace skerry::app
