// Verifiers for products and transposes. They go from the raw entries, by sorting, and use none of
// the layouts, kernels or exchanges that they check.

#include <fmt/core.h>

#include "skerry/detail/product_engines.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/transpose.hpp"
#include "sorted_rows.hpp"

namespace skerry::detail {
namespace {

using Verdict = std::optional<std::string>;

// The lowest rank's complaint.
Verdict agree(const Communicator& world, const Verdict& own) {
  const int first = world.min(own ? world.rank() : world.size());
  if (first == world.size()) return std::nullopt;
  return world.broadcast(own.value_or(""), first);
}

template <class T>
std::string text_of(T value) {
  if constexpr (std::is_same_v<T, Complex>) {
    return fmt::format("({}, {})", value.real(), value.imag());
  } else {
    return fmt::format("{}", value);
  }
}

// Whether two values differ by no more than rounding numbers of the size `spread` explains.
template <class T>
bool is_close(T a, T b, double spread) {
  if constexpr (std::is_same_v<T, Complex>) {
    return is_close(a.real(), b.real(), 2 * spread) && is_close(a.imag(), b.imag(), 2 * spread);
  } else if constexpr (std::is_integral_v<T>) {
    return a == b;
  } else {
    using Limits = std::numeric_limits<T>;
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           std::abs(a - b) <= 2 * spread * Limits::epsilon() + Limits::min();
  }
}

template <class T>
struct Slot {
  T value{};
  bool present = false;
};

template <class T>
std::vector<Slot<T>> by_position(const VectorData& vector) {
  const std::vector<Index> indices = vector.indices();
  const Buffer<T> values = vector.values().as<T>();
  const Communicator& world = vector.grid().world();
  return world.together([&] {
    std::vector<Slot<T>> slots(vector.distribution()->piece_size());
    for (std::size_t i = 0; i < indices.size(); ++i) {
      slots[vector.distribution()->partition().position(indices[i], world.rank())] = {values[i],
                                                                                      true};
    }
    return slots;
  });
}

// One entry of the right product, with a bound on what another order of its terms may change.
template <class T>
struct RowSum {
  Slot<T> sum;
  double total_size = 0;
  double winning_size = 0;
  double terms = 0;

  void add(const PlainSemiring<T>& semiring, const Triple<T>& entry, T x) {
    const T term = semiring.multiply(entry.value, x);
    sum = {semiring.add(sum.value, term), true};
    double size = size_of(term);
    if constexpr (!std::is_integral_v<T>) {
      const bool has_repeats = entry.spread > size_of(entry.value);
      if (has_repeats)
        size +=
            size_of(semiring.multiply(static_cast<T>(entry.spread), static_cast<T>(size_of(x))));
    }
    total_size += size;
    if (sum.value == term) winning_size = size;
    terms += 1;
  }

  // An addition that picks one of its operands rounds nothing.
  double spread(const PlainSemiring<T>& semiring) const {
    return semiring.add(T(1), T(1)) == T(1) ? winning_size : total_size * (2 + std::sqrt(terms));
  }
};

bool has_sorted_rows(const Pattern& pattern) {
  const auto key = [&](LocalIndex column) { return pattern.columns.turn_of(column); };
  for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot) {
    if (!std::ranges::is_sorted(pattern.row_at(slot), {}, key)) return false;
  }
  return true;
}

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
  const std::vector<Triple<T>> entries = sorted_rows<T>(a, transposed, rows);
  const std::vector<Slot<T>> own_x = by_position<T>(x);
  const std::vector<Slot<T>> found = by_position<T>(y);
  auto right = world.together([&] {
    return std::vector(found.size(), RowSum<T>{{semiring.zero, !y.is_sparse()}});
  });

  Router router(world, a.context.threads());
  in_batches(world, a.context.threads(), entries.size(), [&](std::size_t begin, std::size_t count) {
    auto factors = world.together([&] { return std::vector<Slot<T>>(count); });
    router.fetch(
        columns, own_x.data(), [&](std::size_t i) { return entries[begin + i].column; },
        std::span(factors));
    for (std::size_t i = 0; i < count; ++i) {
      const Triple<T>& entry = entries[begin + i];
      if (factors[i].present)
        right[rows.position(entry.row, world.rank())].add(semiring, entry, factors[i].value);
    }
  });

  const auto describe = [](const Slot<T>& slot) {
    return slot.present ? text_of(slot.value) : "no entry";
  };
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Slot<T>& sum = right[i].sum;
    if (sum.present == found[i].present &&
        (!sum.present || is_close(sum.value, found[i].value, right[i].spread(semiring))))
      continue;
    return agree(world,
                 fmt::format("y has {} at index {}, counted from 0, and should have {}",
                             describe(found[i]), rows.index(world.rank(), i), describe(sum)));
  }
  return agree(world, std::nullopt);
}

template Verdict check_product(const Entries&, const VectorData&, const VectorData&, bool,
                               PlainSemiring<float>);
template Verdict check_product(const Entries&, const VectorData&, const VectorData&, bool,
                               PlainSemiring<double>);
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
  if (world.any(!has_sorted_rows(transpose.block.pattern)))
    return "a row of the transpose is out of order";
  const Entries found = transpose.local_entries();
  return agree(world, with_type(transpose.type, [&]<class T>(T) {
                 return compare_entries<T>(a, found, transpose.options.values);
               }));
}

}  // namespace skerry::detail
