#include "skerry/magnitudes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "skerry/detail/degrees.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"
#include "skerry/semiring.hpp"

namespace skerry {
namespace {

double magnitude_of(double value) {
  return std::isnan(value) ? highest<double> : std::abs(value);
}

double magnitude_of(std::int64_t value) {
  return std::abs(static_cast<double>(value));
}

double magnitude_of(Complex value) {
  return std::max(magnitude_of(value.real()), magnitude_of(value.imag()));
}

// No row or column has more tuples, their mirror images included.
double longest_line_of(const Entries& entries) {
  const Communicator& world = entries.context.world();
  const Partition pieces = Partition::even(std::max(entries.rows, entries.columns), world.size());
  const Buffer<LocalIndex> degrees =
      detail::count_degrees(entries, pieces, detail::Ends::both, entries.context.threads());
  return world.max(degrees.empty() ? 0.0 : std::ranges::max(degrees));
}

// It is 1 if there are no values.
double largest_size(const Entries& entries) {
  const int threads = detail::threads_for(entries.tuples.size(), entries.context.threads());
  std::vector<double> parts(detail::to_size(threads), 1);
  const auto scan = [&]<class Kind>(const Kind& values) {
    if constexpr (!std::is_same_v<Kind, std::monostate>) {
      detail::parallel_shares(threads, values.size(),
                              [&](std::size_t part, std::size_t begin, std::size_t end) {
                                double largest = 0;
                                for (std::size_t i = begin; i < end; ++i)
                                  largest = std::max(largest, magnitude_of(values[i]));
                                parts[part] = largest;
                              });
    }
  };
  std::visit(scan, entries.values);
  return entries.context.world().max(std::ranges::max(parts));
}

}  // namespace

bool stays_below(double limit, const std::vector<const Entries*>& factors) {
  // The number of tuples is a cheap bound on a line, and mostly enough.
  double sizes = 1;
  double terms = 1;
  for (const Entries* factor : factors) {
    sizes *= std::max(largest_size(*factor), 1.0);
    terms *= 2 * static_cast<double>(factor->context.world().sum(factor->tuples.size()) + 1);
  }
  if (sizes * terms < limit || sizes >= limit) return sizes < limit;
  for (const Entries* factor : factors) sizes *= std::max(longest_line_of(*factor), 1.0);
  return sizes < limit;
}

void require_exact_doubles(const Entries& entries, std::string_view advice) {
  const auto* integers = std::get_if<Buffer<std::int64_t>>(&entries.values);
  entries.context.world().together([&] {
    if (integers == nullptr) return;
    detail::parallel_for(entries.context.threads(), integers->size(), [&](std::size_t i) {
      const std::int64_t value = (*integers)[i];
      const auto real = static_cast<double>(value);
      if (real < 0x1p63 && static_cast<std::int64_t>(real) == value) return;
      throw Error(
          Fault::bad_input,
          fmt::format("the integer {} overflows the digits of a double; {}", value, advice));
    });
  });
}

}  // namespace skerry
