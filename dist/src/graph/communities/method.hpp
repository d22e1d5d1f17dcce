#pragma once

#include "graph/communities/ties.hpp"
#include "operators/last_result.hpp"
#include "skerry/communities.hpp"

namespace skerry {

class Communities::Method {
 public:
  explicit Method(const Graph& graph) : labels(graph) {}
  virtual ~Method() = default;
  virtual CommunitySummary run() = 0;

  detail::LastResult<Index> labels;
};

namespace detail {

/// `tied` is the graph itself if it has weights, and else its undirected copy.
std::unique_ptr<Communities::Method> make_leiden(const Graph& tied, const TieScale& scale,
                                                 const CommunityOptions& options);
std::unique_ptr<Communities::Method> make_label_propagation(const Graph& graph, const Graph& tied,
                                                            const TieScale& scale,
                                                            const CommunityOptions& options);

}  // namespace detail
}  // namespace skerry
