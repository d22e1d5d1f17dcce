// A graph with a mesh joined to one of its vertices, so that a search has wide levels and thin
// ones. The units are the graph's, then the joining edge, and then the mesh's.

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "generators/spec.hpp"

namespace skerry::detail {
namespace {

Generator::Shape joined_shape(const Generator::Shape& head, const Generator::Shape& tail) {
  return {head.rows + tail.rows, head.rows + tail.rows, head.units + 1 + tail.units,
          head.tuples + 1 + tail.tuples, head.undirected};
}

// An end of the first edge, which is likely to lie in the largest component.
Index first_vertex_of(const Generator& graph) {
  std::vector<Tuple> tuples(graph.count(0, std::min<Index>(graph.shape().units, 1)));
  if (tuples.empty()) return 0;
  graph.fill(0, 1, tuples.data(), nullptr);
  return tuples.front().column();
}

class Tailed final : public Generator {
 public:
  Tailed(std::unique_ptr<Generator> head, std::unique_ptr<Generator> tail)
      : Generator(joined_shape(head->shape(), tail->shape())),
        head_(std::move(head)),
        tail_(std::move(tail)) {}

  std::size_t count(Index first, Index last) const override {
    return head_->count(in_head(first), in_head(last)) + (has_joint(first, last) ? 1 : 0) +
           tail_->count(in_tail(first), in_tail(last));
  }

  void fill(Index first, Index last, Tuple* tuples, double* values) const override {
    const Index shift = head_->shape().rows;
    head_->fill(in_head(first), in_head(last), tuples, values);
    std::size_t filled = head_->count(in_head(first), in_head(last));
    if (has_joint(first, last)) {
      if (values != nullptr) values[filled] = 0.5;
      tuples[filled++] = Tuple(first_vertex_of(*head_), shift);
    }
    tail_->fill(in_tail(first), in_tail(last), tuples + filled,
                values != nullptr ? values + filled : nullptr);
    for (Tuple& tuple : std::span(tuples + filled, tail_->count(in_tail(first), in_tail(last))))
      tuple = Tuple(tuple.row() + shift, tuple.column() + shift);
  }

 private:
  Index joint() const { return head_->shape().units; }
  Index in_head(Index unit) const { return std::min(unit, joint()); }
  Index in_tail(Index unit) const { return std::max<Index>(unit - joint() - 1, 0); }
  bool has_joint(Index first, Index last) const { return first <= joint() && joint() < last; }

  std::unique_ptr<Generator> head_;
  std::unique_ptr<Generator> tail_;
};

}  // namespace

std::unique_ptr<Generator> with_tail(std::unique_ptr<Generator> graph, Spec& spec) {
  const std::optional<std::string> size = spec.take_if_given("tail");
  if (!size) return graph;
  const Generator::Shape head = graph->shape();
  if (head.rows != head.columns || head.rows == 0) spec.refuse("only a graph can have a tail");
  Spec mesh(fmt::format("mesh:{},directed={:d}", *size, !head.undirected));
  std::unique_ptr<Generator> tail = make_mesh(mesh);
  if (tail->shape().rows > max_dimension - head.rows) spec.refuse("a matrix has at most 2^48 rows");
  return std::make_unique<Tailed>(std::move(graph), std::move(tail));
}

}  // namespace skerry::detail
