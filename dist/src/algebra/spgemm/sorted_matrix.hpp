#pragma once

#include "layout/sorted_rows.hpp"
#include "skerry/detail/matrix_data.hpp"
#include "skerry/detail/router.hpp"

// The terms of a product of matrices one by one, from sorted entries.
namespace skerry::detail {

// This rank's share of the rows of a matrix.
template <class T>
struct SortedMatrix {
  explicit SortedMatrix(const Entries& entries)
      : world(entries.context.world()),
        rows(Partition::even(entries.rows, world.size())),
        triples(sorted_rows<T>(entries, false, rows)) {
    index_rows();
  }

  void index_rows() {
    extents = world.together([&] { return std::vector<Extent>(rows.piece_size(world.rank())); });
    for (std::size_t i = triples.size(); i-- > 0;) {
      Extent& row = extents[rows.position(triples[i].row, world.rank())];
      row = {i, row.count + 1};
    }
  }

  // Of one of this rank's rows.
  std::optional<std::size_t> find(Index row, Index column) const {
    const Extent extent = extents[rows.position(row, world.rank())];
    const std::span all(triples.data() + extent.offset, extent.count);
    const auto found = std::ranges::lower_bound(all, column, {}, &Triple<T>::column);
    if (found == all.end() || found->column != column) return std::nullopt;
    return extent.offset + to_size(found - all.begin());
  }

  Communicator world;
  Partition rows;
  std::vector<Triple<T>> triples;
  std::vector<Extent> extents;
};

// Calls `visit(entry of A, entry of B)` for each term of this rank's rows of A, in their order.
template <class T, class Visit>
void for_each_term(const SortedMatrix<T>& a, const SortedMatrix<T>& b, int threads, Visit&& visit) {
  const Communicator& world = a.world;
  Router router(world, threads);
  in_batches(world, threads, a.triples.size(), [&](std::size_t begin, std::size_t count) {
    const Triple<T>* left = a.triples.data() + begin;
    auto rows = world.together([&] { return std::vector<Extent>(count); });
    router.fetch(
        b.rows, b.extents.data(), [&](std::size_t i) { return left[i].column; }, std::span(rows));
    std::size_t total = 0;
    for (const Extent row : rows) total += row.count;

    std::size_t next = 0;
    std::vector<std::pair<std::size_t, std::size_t>> terms;
    std::vector<Triple<T>> right;
    in_batches(world, threads, total, [&](std::size_t, std::size_t some) {
      world.together([&] {
        terms.resize(some);
        right.resize(some);
      });
      for (auto& term : terms) {
        while (rows[next].count == 0) ++next;
        term = {next, rows[next].offset++};
        --rows[next].count;
      }
      const auto asked = router.send(
          some, [&](std::size_t t) { return b.rows.owner(left[terms[t].first].column); },
          [&](std::size_t t, int) { return terms[t].second; });
      router.reply([&](std::size_t k) { return b.triples[asked[k]]; },
                   [&](std::size_t t, const Triple<T>& entry) { right[t] = entry; });
      for (std::size_t t = 0; t < some; ++t) visit(left[terms[t].first], right[t]);
    });
  });
}

inline Entries pattern_of(const MatrixData& matrix) {
  Entries entries = matrix.local_entries();
  entries.values = {};
  return entries;
}

}  // namespace skerry::detail
