#pragma once

#include "algebra/spgemm/summa.hpp"

namespace skerry::detail {

/// Collective. The variant `layered`, whose `setup` names that of the local kernels.
std::unique_ptr<GridProduct> product_in_layers(Factors factors, const SpgemmSetup& setup,
                                               double expected);

}  // namespace skerry::detail
