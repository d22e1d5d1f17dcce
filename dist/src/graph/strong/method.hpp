#pragma once

#include "operators/addresses.hpp"
#include "operators/last_result.hpp"
#include "operators/local_steps.hpp"
#include "skerry/strong_components.hpp"

namespace skerry {

class StrongComponents::Method {
 public:
  explicit Method(const Graph& graph) : labels(graph) {}
  virtual ~Method() = default;
  virtual int run() = 0;

  detail::LastResult<Index> labels;
};

namespace detail {

/// Reversing all edges changes no component, so these are whichever the graph has at hand.
inline Edges<> edges_at_hand(const Graph& graph) {
  return graph.engine()->local().is_by_sources() ? Edges<>(graph).reversed() : Edges<>(graph);
}

/// Collective. Replaces each of some `names` by the least of all that have the same address. A
/// rank holds so many `addressed` places.
inline void take_least(Courier& courier, std::span<const Address> addresses, std::size_t addressed,
                       Index* names) {
  Buffer<Index> least = courier.room<Index>(addressed);
  std::ranges::fill(least, max_dimension);
  courier.combine(addresses, names, least.data(), lesser);
  courier.read(addresses, least.data(), names);
}

std::unique_ptr<StrongComponents::Method> strong_by_depth(const Graph& graph);
std::unique_ptr<StrongComponents::Method> strong_by_signatures(const Graph& graph);

}  // namespace detail
}  // namespace skerry
