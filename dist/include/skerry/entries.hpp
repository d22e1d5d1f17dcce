#pragma once

#include <complex>
#include <cstdint>
#include <variant>

#include "skerry/buffer.hpp"
#include "skerry/context.hpp"
#include "skerry/generator.hpp"
#include "skerry/ids.hpp"
#include "skerry/index.hpp"

namespace skerry {

/// Unless it is `general`, each tuple off the diagonal also stands for its mirror image, whose
/// value is the same, the negative or the conjugate.
enum class Symmetry { general, symmetric, skew, hermitian };

/// One value per tuple, or none at all, in which case each counts as 1. All ranks hold one kind.
using Values = std::variant<std::monostate, Buffer<double>, Buffer<std::int64_t>,
                            Buffer<std::complex<double>>>;

/// A matrix or graph before it is laid out: tuples in any order, on any ranks, with repeats.
struct Entries {
  Context context;
  Index rows = 0;
  Index columns = 0;
  Symmetry symmetry = Symmetry::general;
  Buffer<Tuple> tuples{};  ///< This rank's share.
  Values values{};
  IdTable ids = IdTable::numbered(context, rows, 0);
};

/// Collective. A generator's tuples, in order over the ranks, with ids from 0.
Entries generate(const Context& context, const Generator& generator, bool with_values = true);

}  // namespace skerry
