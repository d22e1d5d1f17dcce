#pragma once

#include <fmt/format.h>

#include "algebra/real_sum.hpp"
#include "layout/reserved.hpp"
#include "layout/sorted_rows.hpp"
#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/product_engines.hpp"
#include "skerry/detail/router.hpp"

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
    // A spread that has overflowed would excuse anything.
    const double rounding = std::isfinite(spread) ? 2 * Limits::epsilon() * spread : 0;
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           std::abs(a - b) <= rounding + Limits::min();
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
    auto slots = filled<Slot<T>>(vector.grid().threads(), vector.distribution()->piece_size());
    for (std::size_t i = 0; i < indices.size(); ++i) {
      slots[vector.distribution()->partition().position(indices[i], world.rank())] = {values[i],
                                                                                      true};
    }
    return slots;
  });
}

// One entry of the right product, with what another order of its terms may make of it.
template <class T>
class RowSum {
 public:
  RowSum(const PlainSemiring<T>& semiring, bool present)
      : wide_(empty_wide(semiring)), sum_{semiring.zero, present} {}

  const Slot<T>& sum() const { return sum_; }
  const auto& wide() const { return wide_; }

  void add(const PlainSemiring<T>& semiring, const Triple<T>& entry, T x) {
    const T term = semiring.multiply(entry.value, x);
    sum_ = {semiring.add(sum_.value, term), true};
    double size = size_of(term);
    if constexpr (!std::is_integral_v<T>) {
      const bool has_repeats = entry.spread > size_of(entry.value);
      if (has_repeats)
        size +=
            size_of(semiring.multiply(static_cast<T>(entry.spread), static_cast<T>(size_of(x))));
    }
    total_size_ += size;
    if (sum_.value == term) winning_size_ = size;
    terms_ += 1;
    if (semiring.is_plus_times || (std::is_integral_v<T> && semiring.is_min_plus))
      wide_.add(entry.value, x);
  }

  // Whether a kernel may have found this value, if it rounds `slack` times as much as a plain sum.
  bool admits(const PlainSemiring<T>& semiring, T found, double slack = 1) const {
    const double growth = slack * (2 + std::sqrt(terms_));
    // An addition that picks one of its operands rounds nothing.
    const bool picks = semiring.add(T(1), T(1)) == T(1);
    const bool is_near = is_close(sum_.value, found, picks ? winning_size_ : total_size_ * growth);
    if constexpr (std::is_integral_v<T>) {
      return is_near && wide_.value();
    } else {
      return is_near || (semiring.is_plus_times && wide_.admits(found, growth));
    }
  }

  std::string text() const {
    if constexpr (std::is_integral_v<T>) {
      if (!wide_.value()) return "one that overflows";
    }
    return text_of(sum_.value);
  }

 private:
  using Wide = std::conditional_t<std::is_integral_v<T>, ExactSum, RealSum<T>>;

  static Wide empty_wide(const PlainSemiring<T>& semiring) {
    if constexpr (std::is_integral_v<T>) {
      return ExactSum(type_of<T>, semiring.is_min_plus);
    } else {
      return {};
    }
  }

  Wide wide_;
  Slot<T> sum_;
  double total_size_ = 0;
  double winning_size_ = 0;
  double terms_ = 0;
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
    // A row is left to the thread that has its first entry.
    const auto first_from = [&](std::size_t i) {
      while (i > 0 && i < count && entries[begin + i].row == entries[begin + i - 1].row) ++i;
      return i;
    };
    const auto add_share = [&](std::size_t, std::size_t first, std::size_t end) {
      for (std::size_t i = first_from(first), last = first_from(end); i < last; ++i) {
        const Triple<T>& entry = entries[begin + i];
        if (factors[i].present)
          sums[rows.position(entry.row, world.rank())].add(semiring, entry, factors[i].value);
      }
    };
    parallel_shares(threads_for(count, context.threads()), count, add_share);
  });
}

inline bool has_sorted_rows(const Pattern& pattern) {
  const auto key = [&](LocalIndex column) { return pattern.columns.cyclic_index(column); };
  for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot) {
    if (!std::ranges::is_sorted(pattern.row_at(slot), {}, key)) return false;
  }
  return true;
}

}  // namespace skerry::detail
