#pragma once

#include <string_view>
#include <vector>

#include "skerry/entries.hpp"

// How large values and their products can be. All of it is collective. For the command; not
// promised.
namespace skerry {

/// Whether the entries of the product of some factors, and their partial sums, surely stay below
/// a `limit`.
bool stays_below(double limit, const std::vector<const Entries*>& factors);

/// Throws an Error that names an integer that a double would round, and ends with the `advice`.
void require_exact_doubles(const Entries& entries, std::string_view advice);

}  // namespace skerry
