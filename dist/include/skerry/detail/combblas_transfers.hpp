#pragma once

#include <CombBLAS/CombBLAS.h>
// CombBLAS has a macro of this name, and never uses it.
#undef Error

#include <cmath>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>

#include "skerry/detail/combblas_layout.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/entries.hpp"
#include "skerry/vector.hpp"

namespace skerry::detail {

/// The value that stands for one of CombBLAS's: the same, or `std::int64_t` for any integer.
template <class Theirs>
using ValueFor =
    std::conditional_t<ValueType<Theirs> && !std::same_as<Theirs, std::int32_t>, Theirs,
                       std::conditional_t<std::is_integral_v<Theirs>, std::int64_t, void>>;

template <class T>
struct Placed {
  Index row;
  Index column;
  T value;
};

inline GridShape shape_of(combblas::CommGrid& grid) {
  return {grid.GetGridRows(), grid.GetGridCols()};
}

// A real is rounded to another real. What else would change a value is an Error.
template <class To, class From>
To converted(From value) {
  if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bool> &&
                !std::is_same_v<From, bool>) {
    bool fits = false;
    if constexpr (std::is_integral_v<From>) {
      fits = std::in_range<To>(value);
    } else {
      using Limits = std::numeric_limits<To>;
      fits = value >= static_cast<From>(Limits::min()) &&
             value < std::ldexp(From{1}, Limits::digits) && value == std::trunc(value);
    }
    require(fits, "a value does not fit the integers that it is converted to");
  } else if constexpr (std::is_floating_point_v<To> && std::is_floating_point_v<From>) {
    require(std::isinf(static_cast<To>(value)) == std::isinf(value),
            "a value overflows the reals that it is converted to");
  }
  return static_cast<To>(value);
}

template <class To, class From>
Buffer<To> all_converted(const Context& context, const From* values, std::size_t count) {
  return context.world().together([&] {
    Buffer<To> copy(count);
    std::transform(values, values + count, copy.begin(), converted<To, From>);
    return copy;
  });
}

template <class I, class N>
auto vector_of(std::type_identity<combblas::FullyDistVec<I, N>>,
               const std::shared_ptr<combblas::CommGrid>& grid, I size,
               const std::vector<Placed<N>>& entries) {
  combblas::FullyDistVec<I, N> vector(grid, size, N{});
  for (const Placed<N>& entry : entries)
    vector.SetLocalElement(static_cast<I>(entry.row), entry.value);
  return vector;
}

template <class I, class N>
auto vector_of(std::type_identity<combblas::FullyDistSpVec<I, N>>,
               const std::shared_ptr<combblas::CommGrid>& grid, I size,
               std::vector<Placed<N>>& entries) {
  std::ranges::sort(entries, {}, &Placed<N>::row);
  std::vector<I> indices(entries.size());
  std::vector<N> values(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    indices[i] = static_cast<I>(entries[i].row);
    values[i] = entries[i].value;
  }
  return combblas::FullyDistSpVec<I, N>(grid, size, indices, values, false, true);
}

// `values[i]` lies at `index_of(i)`.
template <template <class, class> class Kind, class I, class N, class T, class IndexOf>
Kind<I, N> send_vector(std::type_identity<Kind<I, N>> kind, const Context& context, Index size,
                       std::span<const T> values, IndexOf index_of,
                       const std::shared_ptr<combblas::CommGrid>& grid) {
  require_same_ranks(context, grid->GetWorld());
  require_within(size, std::numeric_limits<I>::max(), "entries");
  const Partition pieces = combblas_pieces(size, shape_of(*grid));
  const Buffer<N> theirs = all_converted<N>(context, values.data(), values.size());
  const auto owner = [&](std::size_t i) { return pieces.owner(index_of(i)); };
  auto entries = deliver(context, values.size(), owner, [&](std::size_t i) {
    return Placed<N>{index_of(i) - pieces.index(owner(i), 0), 0, theirs[i]};
  });
  return context.world().together(
      [&] { return vector_of(kind, grid, static_cast<I>(size), entries); });
}

template <class I, class N, class Block>
auto send_matrix(std::type_identity<combblas::SpParMat<I, N, Block>>, const Entries& entries,
                 const std::shared_ptr<combblas::CommGrid>& grid) {
  using Local = typename Block::LocalIT;
  const Context& context = entries.context;
  require_same_ranks(context, grid->GetWorld());
  require_within(std::max(entries.rows, entries.columns), std::numeric_limits<I>::max(),
                 "rows or columns");
  const Buffer<N> values = std::visit(
      [&]<class Kind>(const Kind& given) -> Buffer<N> {
        if constexpr (std::is_same_v<Kind, std::monostate>) {
          return {};
        } else if constexpr (std::is_constructible_v<N, typename Kind::value_type>) {
          return all_converted<N>(context, given.data(), given.size());
        } else {
          throw Error(Fault::bad_input, "complex values do not fit a real matrix");
        }
      },
      entries.values);

  const Partition rows = combblas_ranges(entries.rows, grid->GetGridRows());
  const Partition columns = combblas_ranges(entries.columns, grid->GetGridCols());
  const auto owner = [&](std::size_t i) {
    return grid->GetRank(rows.owner(entries.tuples[i].row()),
                         columns.owner(entries.tuples[i].column()));
  };
  const auto own = deliver(context, entries.tuples.size(), owner, [&](std::size_t i) {
    return Placed<N>{entries.tuples[i].row(), entries.tuples[i].column(),
                     values.empty() ? N(1) : values[i]};
  });

  std::unique_ptr<Block> block = context.world().together([&] {
    const int i = grid->GetRankInProcCol();
    const int j = grid->GetRankInProcRow();
    const std::size_t most = std::max({own.size(), rows.piece_size(i), columns.piece_size(j)});
    require_within(static_cast<Index>(most), std::numeric_limits<Local>::max(), "in one block");
    combblas::SpTuples<Local, N> tuples(std::ssize(own), static_cast<Local>(rows.piece_size(i)),
                                        static_cast<Local>(columns.piece_size(j)));
    std::ranges::transform(own, tuples.tuples, [&](const Placed<N>& entry) {
      return std::tuple(static_cast<Local>(entry.row - rows.index(i, 0)),
                        static_cast<Local>(entry.column - columns.index(j, 0)), entry.value);
    });
    tuples.SortColBased();
    return std::make_unique<Block>(tuples, false);
  });
  return combblas::SpParMat<I, N, Block>(block.release(), grid);
}

template <class Ours, class N>
Ours receive_vector(const std::shared_ptr<const Distribution>& distribution, MPI_Comm ranks,
                    Index size, std::span<const Index> indices, const N* values) {
  const Context& context = distribution->grid().context();
  require_same_ranks(context, ranks);
  require(size == distribution->size(), "a vector of " + std::to_string(size) +
                                            " entries does not fit a distribution of " +
                                            std::to_string(distribution->size()));
  Ours vector(distribution);
  vector.set(indices, all_converted<ValueFor<N>>(context, values, indices.size()));
  return vector;
}

}  // namespace skerry::detail
