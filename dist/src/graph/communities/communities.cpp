#include "skerry/communities.hpp"

#include <cmath>

#include "graph/communities/method.hpp"

namespace skerry {

using namespace detail;

void CommunityOptions::require_valid() const {
  require(resolution >= 0 && std::isfinite(resolution),
          "the resolution must be a finite number from 0 up");
  require(iterations.value_or(1) >= (variant == CommunityVariant::label_propagation ? 0 : 1),
          "there must be at least one iteration");
}

// A level takes a few dozen turns, and the later ones have little work.
std::vector<OperatorUse> Communities::operators(bool has_weights) {
  const double sum_bytes = has_weights ? 8 : 4;
  return {{.kind = Operator::advance, .calls = 600, .passes = 12, .value_bytes = sum_bytes},
          {.kind = Operator::vertex_map, .calls = 1200, .passes = 30}};
}

Communities::Communities(const Graph& graph, const CommunityOptions& options) {
  options.require_valid();
  const bool has_weights =
      graph.has_complex_weights() || graph.engine()->local().matrix().options.values;
  const Graph tied = has_weights ? graph : graph.undirected();
  const TieScale scale(tied);
  method_ = options.variant == CommunityVariant::label_propagation
                ? make_label_propagation(graph, tied, scale, options)
                : make_leiden(tied, scale, options);
}
Communities::Communities(Communities&&) noexcept = default;
Communities& Communities::operator=(Communities&&) noexcept = default;
Communities::~Communities() = default;

CommunitySummary Communities::run() {
  return method_->run();
}

VertexValues<Index> Communities::labels() const {
  return method_->labels.take();
}

VertexValues<Index> communities(const Graph& graph, const CommunityOptions& options) {
  Communities search(graph, options);
  search.run();
  return search.labels();
}

}  // namespace skerry
