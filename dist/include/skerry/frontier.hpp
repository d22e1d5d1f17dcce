#pragma once

#include "skerry/detail/operator_calls.hpp"
#include "skerry/graph.hpp"

namespace skerry {

/// Some vertices of a graph, on its device. Every call is collective, but for moving one.
class Frontier {
 public:
  /// All of them, so that a graph can stand wherever a frontier does.
  Frontier(const Graph& graph);
  /// One, which all ranks name.
  Frontier(const Graph& graph, const Vertex& vertex);

  /// A copy takes no more room than its vertices need, so a search can keep each of its levels.
  Frontier(const Frontier& other);
  Frontier(Frontier&& other) noexcept = default;
  Frontier& operator=(Frontier other) noexcept;
  ~Frontier();

  /// Over all ranks. Throws the Error of a device that has failed.
  Index size() const;
  bool empty() const { return size() == 0; }

  // For the operators; not promised.

  static Frontier all_of(const detail::SharedEngine& engine);
  /// An empty one, with room for all.
  static Frontier with_room(const detail::SharedEngine& engine);
  detail::GraphEngine& engine() const { return *engine_; }
  /// Of this rank's own. Null if they are all.
  detail::VertexList* list() const { return list_.get(); }

 private:
  Frontier(detail::SharedEngine engine, std::unique_ptr<detail::VertexList> list);

  detail::SharedEngine engine_;
  std::unique_ptr<detail::VertexList> list_;
  bool is_borrowed_ = false;
  mutable std::optional<Index> size_;
};

}  // namespace skerry
