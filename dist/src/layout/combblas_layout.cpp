#include "skerry/detail/combblas_layout.hpp"

#include <fmt/format.h>

#include "skerry/detail/require.hpp"

namespace skerry::detail {

Partition combblas_ranges(Index size, int parts) {
  return combblas_pieces(size, {parts, 1});
}

Partition combblas_pieces(Index size, GridShape grid) {
  std::vector<Index> starts;
  for (int row = 0; row < grid.rows; ++row) {
    const Index first = row * (size / grid.rows);
    const Index length = row + 1 < grid.rows ? size / grid.rows : size - first;
    for (int column = 0; column < grid.columns; ++column)
      starts.push_back(first + column * (length / grid.columns));
  }
  starts.push_back(size);
  return Partition::ranges(std::move(starts));
}

void require_same_ranks(const Context& context, MPI_Comm theirs) {
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(context.world().handle(), theirs, &likeness);
  require(!context.world().any(likeness != MPI_IDENT && likeness != MPI_CONGRUENT),
          "CombBLAS's grid and Skerry's must have the same ranks, in the same order");
}

void require_within(Index count, std::uint64_t most, const char* what) {
  if (to_size(count) <= most) return;
  throw Error(Fault::bad_input,
              fmt::format("CombBLAS's index type, which ends at {}, cannot number {} {}", most,
                          count, what));
}

}  // namespace skerry::detail
