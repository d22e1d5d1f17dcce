#pragma once

#include <fmt/format.h>

#include "skerry/detail/product_engines.hpp"
#include "skerry/detail/router.hpp"
#include "sorted_rows.hpp"

// What the verifiers of the matrix operations share.
namespace skerry::detail {

using Verdict = std::optional<std::string>;

// The lowest rank's complaint.
inline Verdict agree(const Communicator& world, const Verdict& own) {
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

// Collective. Adds each entry of this rank's rows, times its entry of x, to its row's sum.
template <class T>
void add_terms(const Context& context, const std::vector<Triple<T>>& entries, const Partition& rows,
               const Partition& columns, const std::vector<Slot<T>>& own_x,
               const PlainSemiring<T>& semiring, std::vector<RowSum<T>>& sums) {
  const Communicator& world = context.world();
  Router router(world, context.threads());
  in_batches(world, context.threads(), entries.size(), [&](std::size_t begin, std::size_t count) {
    auto factors = world.together([&] { return std::vector<Slot<T>>(count); });
    router.fetch(
        columns, own_x.data(), [&](std::size_t i) { return entries[begin + i].column; },
        std::span(factors));
    for (std::size_t i = 0; i < count; ++i) {
      const Triple<T>& entry = entries[begin + i];
      if (factors[i].present)
        sums[rows.position(entry.row, world.rank())].add(semiring, entry, factors[i].value);
    }
  });
}

inline bool has_sorted_rows(const Pattern& pattern) {
  const auto key = [&](LocalIndex column) { return pattern.columns.turn_of(column); };
  for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot) {
    if (!std::ranges::is_sorted(pattern.row_at(slot), {}, key)) return false;
  }
  return true;
}

}  // namespace skerry::detail
