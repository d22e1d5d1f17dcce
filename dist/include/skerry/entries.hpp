#pragma once

#include "skerry/buffer.hpp"
#include "skerry/context.hpp"
#include "skerry/generator.hpp"
#include "skerry/ids.hpp"
#include "skerry/index.hpp"
#include "skerry/values.hpp"

namespace skerry {

/// A matrix or graph before it is laid out: tuples in any order, on any ranks, with repeats. The
/// shape, the symmetry and the kind of values must be the same on all ranks.
struct Entries {
  Context context;
  Index rows = 0;
  Index columns = 0;
  Symmetry symmetry = Symmetry::general;
  Buffer<Tuple> tuples{};  ///< This rank's share.
  Values values{};
  /// By default from 0, for the rows that it is initialised with; it does not follow a change.
  IdTable ids = IdTable::numbered(context, rows, 0);
  /// Whether it was read from a Matrix Market `array`, whose zeros are left out. For the
  /// command; not promised.
  bool from_array = false;
};

/// Collective. A generator's tuples, in order over the ranks, with ids from 0. Throws an Error
/// if the memory cannot hold them.
Entries generate(const Context& context, const Generator& generator, bool with_values = true);

}  // namespace skerry
