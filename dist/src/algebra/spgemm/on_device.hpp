#pragma once

#include "algebra/spgemm/summa.hpp"

namespace skerry::detail {

/// Whether one rank's device can take the factors whole, and keep the result.
bool stays_on_device(const Factors& factors);

/// Such a product never asks for the host's copy of a factor. Without an `expected` size it
/// guesses.
std::unique_ptr<GridProduct> product_on_device(Factors factors, const SpgemmSetup& setup,
                                               double expected);

}  // namespace skerry::detail
