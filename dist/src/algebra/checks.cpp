// Verifiers for products and transposes. They go from the raw entries, and use none of
// the layouts, kernels or exchanges that they check.

#include <fmt/format.h>

#include "algebra/plain_sums.hpp"
#include "algebra/verdicts.hpp"
#include "layout/sound_entries.hpp"
#include "skerry/transpose.hpp"

namespace skerry::detail {
namespace {

template <class T>
Verdict compare_entries(const Entries& a, const Entries& transpose, bool with_values) {
  const Partition rows = Partition::even(a.columns, a.context.world().size());
  const auto right = sorted_rows<T>(a, true, rows);
  const auto found = sorted_rows<T>(transpose, false, rows);
  const auto [wanted, got] =
      std::ranges::mismatch(right, found, [&](const Triple<T>& r, const Triple<T>& f) {
        const double spread = r.spread > size_of(r.value) ? r.spread : 0;
        return r.row == f.row && r.column == f.column &&
               (!with_values || is_close(r.value, f.value, spread));
      });
  if (wanted == right.end() && got == found.end()) return std::nullopt;
  const Triple<T>& entry = wanted != right.end() ? *wanted : *got;
  return fmt::format("the transpose is wrong at or before its entry ({}, {}), counted from 0",
                     entry.row, entry.column);
}

}  // namespace

template <class T>
Verdict check_product(const Entries& a, const VectorData& x, const VectorData& y, bool transposed,
                      PlainSemiring<T> semiring) {
  const Communicator& world = a.context.world();
  const Partition& rows = y.distribution()->partition();
  const Partition& columns = x.distribution()->partition();
  if (std::pair(rows.size(), columns.size()) !=
      (transposed ? std::pair(a.columns, a.rows) : std::pair(a.rows, a.columns))) {
    return fmt::format("vectors of {} and {} do not fit a {} x {} matrix", columns.size(),
                       rows.size(), a.rows, a.columns);
  }
  const std::vector<Slot<T>> own_x = by_position<T>(x);
  const std::vector<Slot<T>> found = by_position<T>(y);
  if constexpr (std::floating_point<T>) {
    const auto is_plainly_right = [&] {
      require_sound(a);
      require_convertible(a, type_of<T>);
      return has_plain_sums(a, transposed, own_x, found,
                            [](Index, Index, T value) { return value; });
    };
    if (world.size() == 1 && semiring.is_plus_times && !x.is_sparse() && !y.is_sparse() &&
        world.together(is_plainly_right))
      return std::nullopt;
  }
  const std::vector<Triple<T>> entries = sorted_rows<T>(a, transposed, rows);
  auto right = world.together([&] {
    return filled(a.context.threads(), found.size(), RowSum<T>(semiring, !y.is_sparse()));
  });

  add_terms(a.context, entries, rows, columns, own_x, semiring, right);

  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto [value, present] = found[i];
    if (right[i].sum().present == present && (!present || right[i].admits(semiring, value)))
      continue;
    return agree(world,
                 fmt::format("y has {} at index {}, counted from 0, and should have {}",
                             present ? text_of(value) : "no entry", rows.index(world.rank(), i),
                             right[i].sum().present ? right[i].text() : "no entry"));
  }
  return agree(world, std::nullopt);
}

template Verdict check_product(const Entries&, const VectorData&, const VectorData&, bool,
                               PlainSemiring<float>);
template Verdict check_product(const Entries&, const VectorData&, const VectorData&, bool,
                               PlainSemiring<double>);
template Verdict check_product(const Entries&, const VectorData&, const VectorData&, bool,
                               PlainSemiring<std::int32_t>);
template Verdict check_product(const Entries&, const VectorData&, const VectorData&, bool,
                               PlainSemiring<std::int64_t>);
template Verdict check_product(const Entries&, const VectorData&, const VectorData&, bool,
                               PlainSemiring<bool>);
template Verdict check_product(const Entries&, const VectorData&, const VectorData&, bool,
                               PlainSemiring<Complex>);

Verdict check_transpose(const Entries& a, const MatrixData& transpose) {
  const Communicator& world = a.context.world();
  if (transpose.rows->size() != a.columns || transpose.columns->size() != a.rows) {
    return fmt::format("a {} x {} matrix is no transpose of a {} x {} one", transpose.rows->size(),
                       transpose.columns->size(), a.rows, a.columns);
  }
  if (world.any(!has_sorted_rows(transpose.block().pattern)))
    return "a row of the transpose is out of order";
  const Entries found = transpose.local_entries();
  return agree(world, with_type(transpose.type, [&]<class T>(T) {
                 return compare_entries<T>(a, found, transpose.options.values);
               }));
}

}  // namespace skerry::detail
