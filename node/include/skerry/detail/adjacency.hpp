#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "skerry/detail/panels.hpp"

// One rank's block as a graph of its own, which is all that the operators see.
namespace skerry::detail {

/// The rank's own vertices come first, by place. Then come its ghosts of other ranks' vertices:
/// those that the block's edges lead to, and those that they come from.
struct LocalVertices {
  LocalIndex own = 0;
  LocalIndex targets = 0;  ///< With the first kind of ghost.
  LocalIndex all = 0;
  bool is_alone = true;          ///< Whether there is no other rank.
  Buffer<Index> indices;         ///< Each one's index in the whole graph.
  Buffer<LocalIndex> places;     ///< Of the own ones, by position.
  Buffer<LocalIndex> positions;  ///< And the reverse.
};

/// The edges into each local vertex, or those out of it. Under degree order a row has hubs first.
struct Adjacency {
  /// They cover all the vertices in order. Either all have weights, or none.
  std::vector<Panel> panels;
  std::optional<Type> weight_type{};
  /// What the processors have made of it, such as a device's copy.
  mutable std::map<std::type_index, std::shared_ptr<void>> derived{};
  /// The operators that have been prepared for it, which are the same on all ranks.
  mutable std::set<std::string> prepared{};

  /// The one T that is made of these edges, by the first call's arguments.
  template <class T, class... Arguments>
  T& derive(Arguments&&... arguments) const {
    std::shared_ptr<void>& made = derived[typeid(T)];
    if (!made) made = std::make_shared<T>(*this, std::forward<Arguments>(arguments)...);
    return *static_cast<T*>(made.get());
  }

  std::size_t vertices() const { return panels.back().row_range().end(); }

  const Panel& panel_of(LocalIndex vertex) const {
    if (panels.size() == 1) return panels.front();
    return std::ranges::upper_bound(panels, vertex, {}, &Panel::first_row)[-1];
  }
  Panel& panel_of(LocalIndex vertex) {
    return const_cast<Panel&>(std::as_const(*this).panel_of(vertex));
  }

  /// Where a row begins in its panel, and next to that where it ends.
  const LocalIndex* bounds_of(LocalIndex vertex) const {
    const Panel& panel = panel_of(vertex);
    return &panel.offsets[vertex - panel.first_row];
  }

  std::span<const LocalIndex> neighbors(LocalIndex vertex) const {
    const Panel& panel = panel_of(vertex);
    return panel.rows().row(vertex - panel.first_row);
  }

  template <class T>
  const T* weights(LocalIndex vertex) const {
    const T* values = as<T>(panel_of(vertex).values);
    return values != nullptr ? values + *bounds_of(vertex) : nullptr;
  }

  std::size_t edges() const { return entries_in(panels); }
};

}  // namespace skerry::detail
