// Verifiers for products of matrices and for triangles. They go term by term over sorted entries,
// and use none of the stages or kernels that they check.

#include "algebra/verdicts.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/matrix_product.hpp"
#include "skerry/triangles.hpp"

namespace skerry {
namespace detail {
namespace {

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

// Calls `visit(entry of A, entry of B)` for each term of this rank's rows of A.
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

Entries pattern_of(const MatrixData& matrix) {
  Entries entries = matrix.local_entries();
  entries.values = {};
  return entries;
}

}  // namespace

template <class T>
Verdict check_matrix_product(const MatrixData& a, const MatrixData& b, const MatrixData& c,
                             const MatrixProductOptions& options, PlainSemiring<T> semiring) {
  const Communicator& world = a.grid().world();
  const auto has_shape_of_product = [&](const MatrixData* matrix) {
    return matrix == nullptr ||
           (matrix->rows->size() == a.rows->size() && matrix->columns->size() == b.columns->size());
  };
  if (a.columns->size() != b.rows->size() || !has_shape_of_product(&c) ||
      !has_shape_of_product(options.mask.data().get()))
    return "the shapes do not fit a product";
  if (world.any(!has_sorted_rows(c.block.pattern))) return "a row of the product is out of order";
  const SortedMatrix<T> found(c.local_entries());
  if (world.sum(found.triples.size()) != to_size(c.entries)) return "the product repeats an entry";
  std::optional<SortedMatrix<bool>> mask;
  if (options.mask.data()) mask.emplace(pattern_of(*options.mask.data()));
  a.grid().context().require_memory(static_cast<double>(found.triples.size() * sizeof(RowSum<T>)),
                                    "the check");
  auto right = world.together([&] {
    return std::vector(found.triples.size(), RowSum<T>{{semiring.zero, false}});
  });

  Verdict verdict;
  const auto complain = [&](Index row, Index column, const std::string& has,
                            const std::string& wanted) {
    if (verdict) return;
    verdict = fmt::format("the product has {} at ({}, {}), counted from 0, and should have {}", has,
                          row, column, wanted);
  };
  const auto add = [&](const Triple<T>& left, const Triple<T>& factor) {
    if (mask && mask->find(left.row, factor.column).has_value() == options.complement) return;
    if (const auto at = found.find(left.row, factor.column))
      return right[*at].add(semiring, left, factor.value);
    complain(left.row, factor.column, "no entry", "one");
  };
  const SortedMatrix<T> left(a.local_entries());
  for_each_term(left, SortedMatrix<T>(b.local_entries()), a.grid().threads(), add);
  for (std::size_t i = 0; i < right.size() && !verdict; ++i) {
    const Triple<T>& entry = found.triples[i];
    const Slot<T>& sum = right[i].sum;
    if (!sum.present || !is_close(sum.value, entry.value, right[i].spread(semiring)))
      complain(entry.row, entry.column, text_of(entry.value),
               sum.present ? text_of(sum.value) : "none");
  }
  return agree(world, verdict);
}

#define SKERRY_CHECK_OF(T)                                                                       \
  template Verdict check_matrix_product(const MatrixData&, const MatrixData&, const MatrixData&, \
                                        const MatrixProductOptions&, PlainSemiring<T>)
SKERRY_CHECK_OF(float);
SKERRY_CHECK_OF(double);
SKERRY_CHECK_OF(std::int64_t);
SKERRY_CHECK_OF(bool);
SKERRY_CHECK_OF(Complex);

}  // namespace detail

// Each edge goes up by degree and then by index, so a triangle is one path of two edges.
std::optional<std::string> check_triangles(const Graph& graph, Index triangles) {
  using namespace detail;
  const Communicator& world = graph.context().world();
  const int threads = graph.context().threads();
  Entries edges = pattern_of(*graph.matrix().data());
  edges.symmetry = Symmetry::symmetric;
  SortedMatrix<bool> up(edges);
  Router router(world, threads);
  std::size_t kept = 0;
  in_batches(world, threads, up.triples.size(), [&](std::size_t begin, std::size_t count) {
    auto ends = world.together([&] { return std::vector<Extent>(count); });
    router.fetch(
        up.rows, up.extents.data(), [&](std::size_t i) { return up.triples[begin + i].column; },
        std::span(ends));
    for (std::size_t i = 0; i < count; ++i) {
      const Triple<bool> edge = up.triples[begin + i];
      const std::size_t degree = up.extents[up.rows.position(edge.row, world.rank())].count;
      if (std::pair(degree, edge.row) < std::pair(ends[i].count, edge.column))
        up.triples[kept++] = edge;
    }
  });
  up.triples.resize(kept);
  up.index_rows();
  Index count = 0;
  for_each_term(up, up, threads, [&](const Triple<bool>& first, const Triple<bool>& second) {
    count += up.find(first.row, second.column) ? 1 : 0;
  });
  count = world.sum(count);
  if (count == triangles) return std::nullopt;
  return fmt::format("the graph has {} triangles, not {}", count, triangles);
}

}  // namespace skerry
