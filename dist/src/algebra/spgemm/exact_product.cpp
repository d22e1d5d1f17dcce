#include "algebra/spgemm/exact_product.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "algebra/overflow.hpp"
#include "algebra/spgemm/sorted_matrix.hpp"
#include "skerry/detail/exact_sum.hpp"

namespace skerry::detail {
namespace {

using IntegerEntry = Triple<std::int64_t>;

// Leaves just the rows whose own bounds fail.
void drop_safe_rows(SortedMatrix<std::int64_t>& a, const SemiringCode& code,
                    double largest_factor) {
  std::size_t kept = 0;
  for (const Extent extent : a.extents) {
    const std::span row(a.triples.data() + extent.offset, extent.count);
    double bound = 0;
    for (const IntegerEntry& entry : row)
      bound +=
          bound_of(code.is_min_plus, std::abs(static_cast<double>(entry.value)), largest_factor);
    if (surely_fits(bound, code.type)) continue;
    for (const IntegerEntry& entry : row) a.triples[kept++] = entry;
  }
  a.triples.resize(kept);
}

}  // namespace

void require_exact_product(const Factors& factors, const SemiringCode& code) {
  const Grid& grid = factors.a->grid();
  const double largest = size_bound(code, *factors.a);
  const double largest_factor = size_bound(code, *factors.b);
  if (surely_fits(
          bound_of(code.is_min_plus, largest, largest_factor, most_terms(*factors.a, false)),
          code.type))
    return;

  SortedMatrix<std::int64_t> a(factors.a->local_entries());
  drop_safe_rows(a, code, largest_factor);
  std::optional<SortedMatrix<bool>> mask;
  if (factors.mask) mask.emplace(pattern_of(*factors.mask));

  Index row = 0;
  std::unordered_map<Index, ExactSum> sums;  // Of that row, by column.
  std::optional<std::pair<Index, Index>> overflow;
  const auto close_row = [&] {
    for (const auto& [column, sum] : std::exchange(sums, {})) {
      if (sum.value() || (mask && mask->find(row, column).has_value() == factors.complement))
        continue;
      if (!overflow || std::pair(row, column) < *overflow) overflow = {row, column};
    }
  };
  for_each_term(a, SortedMatrix<std::int64_t>(factors.b->local_entries()), grid.threads(),
                [&](const IntegerEntry& left, const IntegerEntry& right) {
                  if (left.row != row) close_row();
                  row = left.row;
                  sums.try_emplace(right.column, code.type, code.is_min_plus)
                      .first->second.add(left.value, right.value);
                });
  close_row();
  grid.world().together([&] {
    if (!overflow) return;
    refuse_overflow(fmt::format("entry ({}, {}) of the product, counted from 0,", overflow->first,
                                overflow->second),
                    code.type);
  });
}

}  // namespace skerry::detail
