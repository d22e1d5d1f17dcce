#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "skerry/entries.hpp"
#include "skerry/partition.hpp"

// Between the caller's own arrays and Entries, with no file involved. Indices count from 0, and
// are of the type std::int32_t or std::int64_t. Every function is collective and copies its input.
namespace skerry {

/// This rank's entries, which may lie anywhere in the matrix.
template <class I>
struct TriplesView {
  std::span<const I> rows;
  std::span<const I> columns;
  std::span<const double> values{};  ///< Empty on all ranks for a pattern.
};

/// This rank's rows, which follow those of the rank before it.
template <class I>
struct CsrView {
  std::span<const I> offsets;        ///< One more than the rows, rising from 0; or none at all.
  std::span<const I> columns;        ///< In the whole matrix.
  std::span<const double> values{};  ///< Empty on all ranks for a pattern.

  Index rows() const { return offsets.empty() ? 0 : std::ssize(offsets) - 1; }
};

/// Both throw an Error for an index outside the matrix, for arrays whose lengths do not fit, and
/// for sizes on which the ranks disagree.
template <class I>
Entries from_triples(const Context& context, Index rows, Index columns, TriplesView<I> mine);

template <class I>
Entries from_csr(const Context& context, Index columns, CsrView<I> mine);

/// One rank's piece of the rows, by position. Each row's columns ascend.
struct LocalCsr {
  std::vector<Index> offsets;
  std::vector<Index> columns;
  std::vector<double> values;  ///< Empty for a pattern.
};

/// The rows that `rows` gives to this rank, with symmetry expanded and repeats added up. Complex
/// values are an Error, as are an integer that a double would round, and a partition that does not
/// fit the rows or the ranks.
LocalCsr to_csr(const Entries& entries, const Partition& rows);

}  // namespace skerry
