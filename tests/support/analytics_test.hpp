#pragma once

#include "skerry/sssp.hpp"
#include "skerry/vertex_values.hpp"
#include "support/algebra_test.hpp"
#include "support/weighted_graphs.hpp"

namespace skerry::test {

inline SearchTree<> tree_from(const Graph& graph, Index source, const SsspOptions& options = {}) {
  Sssp search(graph, options);
  search.run(source);
  return search.tree();
}

class AnalyticsTest : public AlgebraTest {
 protected:
  /// Skewed, directed with many small parts, deep, and with one hub.
  static std::vector<PlainGraph> awkward_graphs() {
    return {generated("kronecker:scale=8,edgefactor=6"),
            generated("uniform:scale=7,degree=1,directed=1"),
            generated("mesh:14x5"),
            star(300, 17),
            {"no edges", 3, false, {}}};
  }

  /// Every plan for the first of those, and fewer for the others.
  std::vector<Plan> plans_for(const PlainGraph& graph) const {
    return graph.name.starts_with("kronecker") ? all_plans() : some_plans();
  }

  /// Those with shards of a few hundred entries.
  std::vector<Plan> plans_with_small_shards() const {
    std::vector<Plan> plans = some_plans();
    for (Plan& plan : plans) plan.limits.allocation = 8192;
    return plans;
  }

  /// On the CPU, for a graph that is large enough to keep all the threads at work.
  std::vector<Plan> racing_plans() const {
    std::vector<Plan> plans;
    for (const int threads : size <= 2 ? std::vector{1, 2, 5, 8} : std::vector<int>{})
      plans.push_back({.threads = threads});
    return plans;
  }

  template <class T>
  VertexValues<T> dealt(const std::vector<T>& whole) const {
    const Partition partition = Partition::even(std::ssize(whole), size);
    return {Grid(context, GridShape{size, 1}), IdTable::numbered(context, partition.size(), 0),
            partition, piece_of(whole, partition, rank)};
  }

  SearchTree<> dealt_tree(const std::vector<double>& distances,
                          const std::vector<Index>& parents) const {
    return {dealt(parents).partition, 0, dealt(parents), dealt<Index>({}), dealt(distances)};
  }

  template <class T>
  static std::vector<T> listed(const VertexValues<T>& piece) {
    return {piece.begin(), piece.end()};
  }

  /// Collective.
  template <class T>
  std::vector<T> whole_of(const VertexValues<T>& piece) const {
    const Partition& partition = piece.partition;
    std::vector<T> whole(detail::to_size(partition.size()));
    for (std::size_t i = 0; i < piece.size(); ++i)
      whole[detail::to_size(partition.index(rank, i))] = piece[i];
    MPI_Allreduce(MPI_IN_PLACE, whole.data(), static_cast<int>(whole.size() * sizeof(T)), MPI_BYTE,
                  MPI_BOR, MPI_COMM_WORLD);
    return whole;
  }
};

}  // namespace skerry::test
