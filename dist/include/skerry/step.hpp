#pragma once

#include "skerry/detail/operators/bound_step.hpp"
#include "skerry/detail/operators/step_functions.hpp"

/// A *step* is what an operator does for one vertex or one edge. It is written once, and compiled
/// both as C++ and as OpenCL C:
///
///     SKERRY_EDGE((distance), { return distance[from] + weight; })
///
/// First come the names of the variables that it uses: VertexArrays, Totals, and numbers of 32 or
/// 64 bits or `bool`. Numbers are copied. It refers to the other variables, which must outlive it,
/// and it follows a swap of two arrays. The body is C with `auto`, `uint` and `ulong`. It sees
/// nothing else of the program, and has these functions:
///
///     min, max, abs                                    of any numbers
///     sqrt, exp, log, pow, floor, ceil, isinf, nextafter   of reals
///     scramble(x)                                      a random-looking ulong for each ulong
///     peek(a[i]), poke(a[i], x), atomic_add(a[i], x)   where other vertices' steps use a[i] too
///     atomic_min(a[i], x), atomic_max(a[i], x)         true if this call has stored x
///     swap_if(a[i], old, x)                            stores x if it finds old; what it found
///     find_root(parents, v), unite(parents, u, v)      a union-find on an array of uint
///
/// A vertex is a `uint` that picks its value from an array, and means nothing outside its rank. Its
/// index is in `indices_of(graph)`.
namespace skerry {

/// Has the vertex `v`, and after a `neighbor_reduce` its `value`. It may use arrays only at `v`.
#define SKERRY_VERTEX(captures, ...)                                                         \
  SKERRY_DETAIL_STEP(vertex, captures, #captures, #__VA_ARGS__,                              \
                     ([[maybe_unused]] ::skerry::LocalIndex v, [[maybe_unused]] auto value), \
                     __VA_ARGS__)

/// Has the edge's ends `from` and `to`, its `weight`, and in a Relaxation the `value` at `from`.
#define SKERRY_EDGE(captures, ...)                                                           \
  SKERRY_DETAIL_STEP(                                                                        \
      edge, captures, #captures, #__VA_ARGS__,                                               \
      ([[maybe_unused]] ::skerry::LocalIndex from, [[maybe_unused]] ::skerry::LocalIndex to, \
       [[maybe_unused]] auto weight, [[maybe_unused]] auto value),                           \
      __VA_ARGS__)

/// Has the vertex `v`, and the `degree` vertices `neighbors[i]` from which this rank has an edge to
/// it.
#define SKERRY_ROW(captures, ...)                                                      \
  SKERRY_DETAIL_STEP(                                                                  \
      row, captures, #captures, #__VA_ARGS__,                                          \
      (::skerry::LocalIndex v, [[maybe_unused]] const ::skerry::LocalIndex* neighbors, \
       [[maybe_unused]] ::skerry::LocalIndex degree),                                  \
      __VA_ARGS__)

/// A sum to which the steps of one operator add by `+=`. It then has their sum over all ranks, in
/// 64 bits; T is what a device adds up in.
template <detail::StepValue T>
class Total {
 public:
  detail::Widened<T> value() const {
    return detail::from_raw<detail::Widened<T>>(partials_.result);
  }

  // For the operators; not promised.
  detail::TotalSlot<T> slot() { return {{.type = partials_.type, .total = &partials_}}; }
  const detail::Partials& partials() const { return partials_; }

 private:
  detail::Partials partials_{detail::step_type_of<T>()};
};

}  // namespace skerry

// NOLINTBEGIN(bugprone-macro-parentheses): these are lists.
#define SKERRY_DETAIL_MORE(...) __VA_OPT__(, ) __VA_ARGS__
#define SKERRY_DETAIL_STEP(kind, captures, names, text, parameters, ...)                         \
  ::skerry::detail::make_step<::skerry::detail::StepKind::kind>(                                 \
      names, text,                                                                               \
      [](auto& skerry_held SKERRY_DETAIL_MORE parameters) __attribute__((always_inline)) {       \
        namespace skerry_step = ::skerry::detail::step;                                          \
        using skerry_step::uint, skerry_step::ulong, skerry_step::min, skerry_step::max,         \
            skerry_step::abs, skerry_step::sqrt, skerry_step::exp, skerry_step::log,             \
            skerry_step::pow, skerry_step::floor, skerry_step::ceil, skerry_step::isinf,         \
            skerry_step::nextafter, skerry_step::scramble, skerry_step::peek, skerry_step::poke, \
            skerry_step::atomic_add, skerry_step::atomic_min, skerry_step::atomic_max,           \
            skerry_step::swap_if, skerry_step::find_root, skerry_step::unite;                    \
        {                                                                                        \
          [[maybe_unused]] auto& [skerry_none SKERRY_DETAIL_MORE captures] = skerry_held;        \
          __VA_ARGS__                                                                            \
        }                                                                                        \
      } SKERRY_DETAIL_MORE captures)
// NOLINTEND(bugprone-macro-parentheses)
