#pragma once

// Conversions to and from CombBLAS, in memory. Each is collective, and an entry goes straight to
// its new owner, whatever the two grids are. Both sides must have the same ranks in the same order.
//
// Link `skerry::combblas`. If CombBLAS's header comes first, this must be the first of Skerry's.

// First, since it clears a macro of CombBLAS's out of the others' way.
#include "skerry/detail/combblas_transfers.hpp"

// The rest.
#include <numeric>

#include "skerry/matrix.hpp"
#include "skerry/vertex_values.hpp"

namespace skerry {

/// The entries of `a`, from which a Matrix or a Graph is built on any grid. To Skerry (i, j) is the
/// edge i → j, where CombBLAS's searches go from j to i. A block that has been split for threads,
/// by `ActivateThreading`, is an Error.
template <class I, class N, class Block>
Entries from_combblas(const combblas::SpParMat<I, N, Block>& a, const Context& context) {
  using Stored =
      std::conditional_t<std::is_integral_v<N>, std::int64_t,
                         std::conditional_t<std::is_floating_point_v<N>, double, Complex>>;
  combblas::CommGrid& grid = *a.getcommgrid();
  detail::require_same_ranks(context, grid.GetWorld());
  // CombBLAS lends a block only for writing.
  Block& block = const_cast<combblas::SpParMat<I, N, Block>&>(a).seq();
  Entries entries{context, static_cast<Index>(a.getnrow()), static_cast<Index>(a.getncol())};
  const auto count = static_cast<std::size_t>(block.getnnz());
  context.require_memory(static_cast<double>(count * (sizeof(Tuple) + sizeof(Stored))),
                         "copying the entries");
  const Index top =
      detail::combblas_ranges(entries.rows, grid.GetGridRows()).index(grid.GetRankInProcCol(), 0);
  const Index left = detail::combblas_ranges(entries.columns, grid.GetGridCols())
                         .index(grid.GetRankInProcRow(), 0);
  context.world().together([&] {
    detail::require(block.getnsplit() == 0, "convert a matrix before ActivateThreading splits it");
    entries.tuples = Buffer<Tuple>(count);
    Tuple* tuple = entries.tuples.data();
    Stored* value = entries.values.emplace<Buffer<Stored>>(count).data();
    // To C++20, `!=` on these iterators is ambiguous.
    for (auto column = block.begcol(); column.operator!=(block.endcol()); ++column) {
      for (auto entry = block.begnz(column); entry.operator!=(block.endnz(column)); ++entry) {
        *tuple++ = Tuple(top + static_cast<Index>(entry.rowid()),
                         left + static_cast<Index>(column.colid()));
        *value++ = detail::converted<Stored>(entry.value());
      }
    }
  });
  return entries;
}

/// The same in a new Context on the matrix's ranks.
template <class I, class N, class Block>
Entries from_combblas(const combblas::SpParMat<I, N, Block>& a) {
  return from_combblas(a, a.getcommgrid()->GetWorld());
}

/// A copy of x on a distribution of its length, such as that of a Matrix's columns. Integers
/// become `std::int64_t`, and other values keep their type.
template <class I, class N>
Vector<detail::ValueFor<N>> from_combblas(const combblas::FullyDistVec<I, N>& x,
                                          const std::shared_ptr<const Distribution>& distribution) {
  const std::vector<Index> indices = distribution->grid().world().together([&] {
    std::vector<Index> all(static_cast<std::size_t>(x.LocArrSize()));
    std::iota(all.begin(), all.end(), static_cast<Index>(x.LengthUntil()));
    return all;
  });
  return detail::receive_vector<Vector<detail::ValueFor<N>>>(
      distribution, x.getcommgrid()->GetWorld(), static_cast<Index>(x.TotalLength()), indices,
      x.GetLocArr());
}

template <class I, class N>
SparseVector<detail::ValueFor<N>> from_combblas(
    const combblas::FullyDistSpVec<I, N>& x,
    const std::shared_ptr<const Distribution>& distribution) {
  // CombBLAS's copies of the entries are not marked as reads.
  auto& readable = const_cast<combblas::FullyDistSpVec<I, N>&>(x);
  std::vector<Index> indices;
  std::vector<N> values;
  distribution->grid().world().together([&] {
    const auto first = static_cast<Index>(x.LengthUntil());
    for (const I index : readable.GetLocalInd())
      indices.push_back(first + static_cast<Index>(index));
    values = readable.GetLocalNum();
  });
  return detail::receive_vector<SparseVector<detail::ValueFor<N>>>(
      distribution, x.getcommgrid()->GetWorld(), static_cast<Index>(x.TotalLength()), indices,
      values.data());
}

/// A copy of `a` as an `SpParMat` with blocks of `SpDCCols`. Here and below, a size or a value that
/// the types of `Theirs` cannot hold is an Error.
template <class Theirs, class T>
Theirs to_combblas(const Matrix<T>& a, const std::shared_ptr<combblas::CommGrid>& grid) {
  return detail::send_matrix(std::type_identity<Theirs>(), a.local_entries(), grid);
}

/// A copy of x as a `FullyDistVec`, with zeros where x has no entry, or as a `FullyDistSpVec`.
template <class Theirs, class T>
Theirs to_combblas(const AnyVector<T>& x, const std::shared_ptr<combblas::CommGrid>& grid) {
  const std::vector<Index> indices = x.indices();
  return detail::send_vector(
      std::type_identity<Theirs>(), x.distribution()->grid().context(), x.size(),
      std::span<const T>(x.values()), [&](std::size_t i) { return indices[i]; }, grid);
}

/// The same for a result by vertex, such as PageRank's, or the parents of a tree.
template <class Theirs, class T>
Theirs to_combblas(const Context& context, const VertexValues<T>& x,
                   const std::shared_ptr<combblas::CommGrid>& grid) {
  const int rank = context.world().rank();
  return detail::send_vector(
      std::type_identity<Theirs>(), context, x.partition.size(), x.piece,
      [&](std::size_t i) { return x.partition.index(rank, i); }, grid);
}

}  // namespace skerry
