#include "arithmetic.hpp"

#include <fmt/format.h>

#include "skerry/arrays.hpp"
#include "skerry/error.hpp"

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

void Arithmetic::require_exact(const Entries& input) const {
  if (precision_ || semiring_ == "or-and") return;
  require_exact_doubles(input, "give --precision integer, or --precision double to round it");
}

void Arithmetic::require_unordered() const {
  if (semiring_ == "plus-times") return;
  throw Error(Fault::bad_input,
              fmt::format("complex values have no order, which {} needs", semiring_));
}

}  // namespace skerry::app
