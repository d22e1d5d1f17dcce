#include "skerry/strong_components.hpp"

#include "graph/strong/method.hpp"
#include "skerry/components.hpp"

namespace skerry {

using namespace detail;

// A depth-first search is not priced apart, so these lie between the two variants.
std::vector<OperatorUse> StrongComponents::operators() {
  return {{.kind = Operator::advance, .calls = 60, .passes = 2, .value_bytes = 8},
          {.kind = Operator::vertex_map, .calls = 120, .passes = 4, .value_bytes = 8}};
}

StrongComponents::StrongComponents(const Graph& graph, std::optional<StrongVariant> variant) {
  variant_ = detail::variant_by_device(variant, graph.plan().device.kind,
                                       StrongVariant::depth_first, StrongVariant::signatures);
  method_ =
      variant_ == StrongVariant::depth_first ? strong_by_depth(graph) : strong_by_signatures(graph);
}
StrongComponents::StrongComponents(StrongComponents&&) noexcept = default;
StrongComponents& StrongComponents::operator=(StrongComponents&&) noexcept = default;
StrongComponents::~StrongComponents() = default;

StrongVariant StrongComponents::variant() const {
  return variant_;
}

int StrongComponents::run() {
  return method_->run();
}

VertexValues<Index> StrongComponents::labels() const {
  return method_->labels.take();
}

VertexValues<Index> strong_components(const Graph& graph) {
  if (!graph.is_directed()) return components(graph);
  StrongComponents search(graph);
  search.run();
  return search.labels();
}

}  // namespace skerry
