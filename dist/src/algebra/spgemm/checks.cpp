// Verifiers for products of matrices and for triangles. They go term by term over sorted entries,
// and use none of the stages or kernels that they check.

#include "algebra/spgemm/sorted_matrix.hpp"
#include "algebra/verdicts.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/matrix_product.hpp"
#include "skerry/triangles.hpp"

namespace skerry {
namespace detail {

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
  if (world.any(!has_sorted_rows(c.block().pattern))) return "a row of the product is out of order";
  const SortedMatrix<T> found(c.local_entries());
  if (world.sum(found.triples.size()) != to_size(c.entries)) return "the product repeats an entry";
  std::optional<SortedMatrix<bool>> mask;
  if (options.mask.data()) mask.emplace(pattern_of(*options.mask.data()));
  a.grid().context().require_memory(static_cast<double>(found.triples.size() * sizeof(RowSum<T>)),
                                    "the check");
  auto right =
      world.together([&] { return std::vector(found.triples.size(), RowSum<T>(semiring, false)); });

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
    const bool is_due = right[i].sum().present;
    if (!is_due || !right[i].admits(semiring, entry.value))
      complain(entry.row, entry.column, text_of(entry.value), is_due ? right[i].text() : "none");
  }
  return agree(world, verdict);
}

#define SKERRY_CHECK_OF(T)                                                                       \
  template Verdict check_matrix_product(const MatrixData&, const MatrixData&, const MatrixData&, \
                                        const MatrixProductOptions&, PlainSemiring<T>)
SKERRY_CHECK_OF(float);
SKERRY_CHECK_OF(double);
SKERRY_CHECK_OF(std::int32_t);
SKERRY_CHECK_OF(std::int64_t);
SKERRY_CHECK_OF(bool);
SKERRY_CHECK_OF(Complex);

namespace {

// Of the paths of two edges, those whose ends are joined too.
Index count_closed_paths(const SortedMatrix<bool>& up, int threads) {
  std::atomic<Index> count = 0;
  if (up.world.size() > 1) {
    for_each_term(up, up, threads, [&](const Triple<bool>& first, const Triple<bool>& second) {
      if (up.find(first.row, second.column)) ++count;
    });
    return up.world.sum(count.load());
  }
  Buffer<LocalIndex> columns(up.triples.size());
  parallel_for(threads, columns.size(),
               [&](std::size_t i) { columns[i] = static_cast<LocalIndex>(up.triples[i].column); });
  const auto row = [&](std::size_t vertex) {
    return std::span(columns).subspan(up.extents[vertex].offset, up.extents[vertex].count);
  };
  constexpr std::size_t run = 256;
  const std::size_t size = up.extents.size();
  std::vector<Buffer<bool>> marks(to_size(threads));
  parallel_lanes(threads, marks.size(), divide_up(size, run), [&](std::size_t lane, std::size_t t) {
    marks[lane].grow(size);
    bool* is_joined = marks[lane].data();
    Index own = 0;
    for (std::size_t u = t * run; u < std::min(size, (t + 1) * run); ++u) {
      for (const LocalIndex v : row(u)) is_joined[v] = true;
      for (const LocalIndex v : row(u)) {
        for (const LocalIndex w : row(v)) own += is_joined[w];
      }
      for (const LocalIndex v : row(u)) is_joined[v] = false;
    }
    count += own;
  });
  return count;
}

}  // namespace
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
  const Index count = count_closed_paths(up, threads);
  if (count == triangles) return std::nullopt;
  return fmt::format("the graph has {} triangles, not {}", count, triangles);
}

}  // namespace skerry
