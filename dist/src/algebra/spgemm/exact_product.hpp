#pragma once

#include "algebra/spgemm/summa.hpp"

namespace skerry::detail {

/// Collective. For a code that `can_overflow`, throws an Error that names an entry of the product
/// that does.
void require_exact_product(const Factors& factors, const SemiringCode& code);

}  // namespace skerry::detail
