#include "skerry/arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "layout/sorted_rows.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/magnitudes.hpp"

namespace skerry {
namespace {

using detail::require;
using detail::to_size;

// Entries with the values in place, and with room for `count` tuples.
Entries start_entries(const Context& context, Index rows, Index columns, std::size_t count,
                      std::span<const double> values) {
  const Communicator& world = context.world();
  for (const Index size : {rows, columns}) {
    const Index least = world.min(size);
    const Index most = world.max(size);
    require(least == most, fmt::format("the ranks give the sizes {} and {}", least, most));
    require(size >= 0 && size <= max_dimension,
            fmt::format("a matrix has from 0 to 2^48 rows and columns, not {}", size));
  }
  const bool has_values = world.any(!values.empty());
  context.require_memory(static_cast<double>(count * sizeof(Tuple) + values.size_bytes()),
                         "copying the entries");
  Entries entries{context, rows, columns};
  world.together([&] {
    require(
        !has_values || values.size() == count,
        fmt::format("rank {} gives {} values for {} entries", world.rank(), values.size(), count));
    entries.tuples = Buffer<Tuple>(count);
    if (!has_values) return;
    detail::parallel_copy(context.threads(), std::as_bytes(values),
                          entries.values.emplace<Buffer<double>>(count).data());
  });
  return entries;
}

Tuple checked_place(const Entries& entries, Index row, Index column) {
  if (row >= 0 && row < entries.rows && column >= 0 && column < entries.columns) {
    return {row, column};
  }
  throw Error(Fault::bad_input,
              fmt::format("the entry ({}, {}) lies outside a {} x {} matrix, whose indices count "
                          "from 0",
                          row, column, entries.rows, entries.columns));
}

}  // namespace

template <class I>
Entries from_triples(const Context& context, Index rows, Index columns, TriplesView<I> mine) {
  Entries entries = start_entries(context, rows, columns, mine.rows.size(), mine.values);
  context.world().together([&] {
    require(mine.columns.size() == mine.rows.size(),
            fmt::format("rank {} gives {} row indices and {} column indices",
                        context.world().rank(), mine.rows.size(), mine.columns.size()));
    detail::parallel_for(context.threads(), mine.rows.size(), [&](std::size_t i) {
      entries.tuples[i] = checked_place(entries, mine.rows[i], mine.columns[i]);
    });
  });
  return entries;
}

template <class I>
Entries from_csr(const Context& context, Index columns, CsrView<I> mine) {
  const Communicator& world = context.world();
  const std::span<const I> offsets = mine.offsets;
  const Index rows = mine.rows();
  const Index first_row = world.sum_before(rows);
  Entries entries =
      start_entries(context, world.sum(rows), columns, mine.columns.size(), mine.values);
  world.together([&] {
    const bool spans_columns =
        offsets.empty() ? mine.columns.empty()
                        : offsets.front() == 0 && offsets.back() == std::ssize(mine.columns);
    require(spans_columns && std::is_sorted(offsets.begin(), offsets.end()),
            fmt::format("the offsets of rank {} must rise from 0 to its {} entries", world.rank(),
                        mine.columns.size()));
    detail::parallel_for(context.threads(), to_size(rows), [&](std::size_t row) {
      for (std::size_t i = to_size(offsets[row]); i < to_size(offsets[row + 1]); ++i) {
        entries.tuples[i] =
            checked_place(entries, first_row + static_cast<Index>(row), mine.columns[i]);
      }
    });
  });
  return entries;
}

template Entries from_triples(const Context&, Index, Index, TriplesView<std::int32_t>);
template Entries from_triples(const Context&, Index, Index, TriplesView<std::int64_t>);
template Entries from_csr(const Context&, Index, CsrView<std::int32_t>);
template Entries from_csr(const Context&, Index, CsrView<std::int64_t>);

LocalCsr to_csr(const Entries& entries, const Partition& rows) {
  const Context& context = entries.context;
  const Communicator& world = context.world();
  require(!world.any(std::holds_alternative<Buffer<std::complex<double>>>(entries.values)),
          "complex values do not fit in real CSR arrays");
  require(rows.pieces() == world.size(),
          fmt::format("{} pieces of rows do not fit {} ranks", rows.pieces(), world.size()));
  require(rows.size() == entries.rows,
          fmt::format("a partition of {} rows does not fit a {} x {} matrix", rows.size(),
                      entries.rows, entries.columns));
  require_exact_doubles(entries, "`sorted` keeps integers");

  const auto triples = detail::sorted_rows<double>(entries, false, rows);
  const std::size_t piece = rows.piece_size(world.rank());
  context.require_memory(static_cast<double>((2 * triples.size() + piece) * sizeof(Index)),
                         "the CSR arrays");
  return world.together([&] {
    LocalCsr csr{std::vector<Index>(piece + 1), std::vector<Index>(triples.size()),
                 std::vector<double>(entries.values.index() == 0 ? 0 : triples.size())};
    for (std::size_t i = 0; i < triples.size(); ++i) {
      ++csr.offsets[rows.position(triples[i].row, world.rank()) + 1];
      csr.columns[i] = triples[i].column;
      if (!csr.values.empty()) csr.values[i] = triples[i].value;
    }
    std::partial_sum(csr.offsets.begin(), csr.offsets.end(), csr.offsets.begin());
    return csr;
  });
}

}  // namespace skerry
