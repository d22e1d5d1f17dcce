#pragma once

#include <complex>
#include <cstdint>
#include <variant>

#include "skerry/buffer.hpp"

namespace skerry {

/// Unless it is `general`, each tuple off the diagonal also stands for its mirror image, whose
/// value is the same, the negative or the conjugate.
enum class Symmetry { general, symmetric, skew, hermitian };

/// One value per tuple, or none at all, in which case each counts as 1. All ranks hold one kind.
using Values = std::variant<std::monostate, Buffer<double>, Buffer<std::int64_t>,
                            Buffer<std::complex<double>>>;

}  // namespace skerry
