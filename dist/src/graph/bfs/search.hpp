#pragma once

#include <memory>
#include <optional>

#include "graph/bfs/direction.hpp"
#include "graph/bfs/expand.hpp"
#include "graph/bfs/fold.hpp"
#include "graph/bfs/preparation.hpp"
#include "skerry/bfs.hpp"
#include "skerry/detail/tuple_kernels.hpp"

namespace skerry {

class Bfs::Search {
 public:
  Search(const Graph& graph, BfsVariant variant, bool wide_labels);

  BfsVariant variant() const { return variant_; }
  BfsSummary run(Index source, bool with_levels);
  SearchTree<> tree() const;
  SearchTree<> into_tree() &&;
  detail::TreeArrays arrays();
  const IdTable& ids() const { return graph_.ids(); }

 private:
  // This rank's part of the frontier is listed in the queue, or else it is the vertices that are
  // visited but not settled.
  struct OwnFrontier {
    Extent queued;
    bool listed = true;
    std::uint64_t edges = 0;
  };

  // The frontier of the grid column.
  struct Sources {
    const detail::Array<LocalIndex>& columns;
    Extent range;
  };

  detail::BfsRoot root_of(Index source) const;
  Index last_source() const;
  void start(const detail::BfsRoot& root, bool with_levels);
  void advance();

  void top_down_level();
  void sparse_level();
  void split_level(detail::Split split);
  void pull_unseen_level();
  void lockstep_level();
  bool run_thin_levels();

  void list_frontier();
  Sources expand();
  void replicate_visited();
  void push(const Sources& sources, detail::Split split, bool listed);
  void pull_around_row(LocalIndex end_place);
  void fold(bool listed);
  void take_stock(bool listed, const detail::BfsCounters& now);
  void agree_on_frontier(std::uint64_t vertices, std::uint64_t edges);
  void agree_now_and_then();

  bool is_frontier_wide() const;
  detail::BfsCounters read_counters() const;
  template <class Work>
  void compute(const char* name, Work&& work);
  Trace::Span communication(const char* name) const;

  Graph graph_;
  const Grid& grid_;
  Trace& trace_;
  BfsVariant variant_;
  detail::PreparedBfs prepared_;
  const detail::BfsGraph& block_;
  detail::BfsState state_;
  std::unique_ptr<detail::BfsKernels> kernels_;
  detail::FrontierGather column_gather_;
  detail::FrontierGather row_gather_;
  detail::Fold fold_;
  std::optional<detail::NeighborExpand> neighbor_expand_;
  std::optional<detail::DirectionModel> model_;

  std::optional<detail::Array<Index>> spare_parents_;

  std::optional<Index> source_;
  bool with_levels_ = false;
  std::int32_t depth_ = 0;  // Of the frontier.
  bool has_crawled_ = false;
  detail::FrontierSize frontier_;
  OwnFrontier own_;
  std::vector<std::uint64_t>
      untold_;                      // The own vertices of each level since the ranks last agreed.
  detail::BfsCounters counters_{};  // As the frontier's level left them.
  BfsSummary summary_;
};

}  // namespace skerry
