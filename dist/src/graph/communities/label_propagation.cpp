// LDBC Graphalytics' CDLP (after Raghavan, Albert and Kumara, 2007). In each round every vertex
// takes the label that most of its edges led to in the round before, and of several the least. An
// edge counts once whatever its weight, and so does its opposite.

#include <bit>

#include "graph/communities/coarsen.hpp"
#include "graph/communities/method.hpp"
#include "layout/holders.hpp"

namespace skerry::detail {
namespace {

template <class Sum>
class MajorityLabels final : public Communities::Method {
 public:
  MajorityLabels(const Graph& graph, const Graph& tied, const TieScale& scale,
                 const CommunityOptions& options)
      : Method(graph), graph_(graph), tied_(tied), scale_(scale), options_(options) {
    const LocalVertices& vertices = engine_.vertices();
    std::copy_n(vertices.indices.begin(), vertices.own, write_local(index_).begin());
    edges_.spread(courier_, index_);
    filter_local(engine_, edges_.own, SKERRY_VERTEX((), { return true; }), everyone_);
  }

  CommunitySummary run() override {
    const int most = options_.iterations.value_or(10);
    const auto bits = static_cast<int>(std::bit_width(to_size(graph_.vertices())));
    groups_.emplace(engine_, courier_, edges_, index_);
    auto& of = groups_->of;
    auto& wanted = groups_->wanted;
    const auto& label = groups_->facts;
    const auto votes = SKERRY_KEY((label, bits), { return ((long)value << bits) - label[key]; });
    const auto takes = SKERRY_VERTEX((of, wanted), {
      const bool is_new = of[v] != wanted[v];
      of[v] = wanted[v];
      return is_new;
    });
    CommunitySummary summary;
    for (bool has_changed = true; has_changed && summary.levels < most; ++summary.levels) {
      graph_.context().progress("spreading labels", static_cast<double>(summary.levels) / most);
      groups_->make_room();
      choose_by_key(engine_, edges_.rows, everyone_, groups_->slots(),
                    SKERRY_EDGE((of), { return of[from]; }), votes, wanted);
      groups_->share();
      filter_local(engine_, edges_.all(), takes, changed_);
      has_changed = courier_.world().any(changed_.count > 0);
      engine_.rounds().next();
    }
    labels.keep(SKERRY_VERTEX((label, of), { return label[of[v]]; }));
    summarize(*groups_, summary);
    return summary;
  }

 private:
  // The modularity goes by the ties, in a graph that may have its vertices in other places.
  void summarize(Groups<Index>& groups, CommunitySummary& summary) {
    Buffer<Index> used = courier_.room<Index>(groups.slots());
    {
      const auto of = read_local(groups.of);
      for (LocalIndex v = 0; v < edges_.own; ++v) used[of[v]] = 1;
    }
    groups.agree(used.data(), std::bit_or());
    summary.communities = courier_.world().sum(std::reduce(used.begin(), &used[edges_.own]));
    summary.modularity = modularity_by(labels.take());
  }

  double modularity_by(const VertexValues<Index>& found) {
    GraphEngine& engine = *tied_.engine();
    const LocalVertices& vertices = engine.vertices();
    Buffer<Index> own = courier_.room<Index>(vertices.own);
    Buffer<Address> addresses = courier_.room<Address>(vertices.own);
    in_batches(courier_.world(), 1, own.size(), [&](std::size_t first, std::size_t count) {
      Router& router = courier_.router();
      router.fetch(
          found.partition, found.piece.data(),
          [&](std::size_t i) { return vertices.indices[first + i]; },
          std::span(&own[first], count));
      const auto asked = send_to_holders(router, tied_.distribution(), count,
                                         [&](std::size_t i) { return own[first + i]; });
      router.reply([&](std::size_t k) { return courier_.own(vertices.places[asked[k]]); },
                   [&](std::size_t i, Address address) { addresses[first + i] = address; });
    });
    const Ties<Sum> ties = ties_of<Sum>(tied_, courier_, &scale_);
    Groups<Sum> groups(engine, courier_, ties, ties.strengths);
    groups.assign(addresses);
    groups.make_room();
    add_up_volumes(groups, ties);
    return modularity_of(engine, coarsen(engine, courier_, ties, groups).ties, options_.resolution);
  }

  Graph graph_;
  Graph tied_;
  TieScale scale_;
  CommunityOptions options_;
  GraphEngine& engine_ = *graph_.engine();
  Courier courier_{graph_.grid()};
  Ties<LocalIndex> edges_ = ties_of<LocalIndex>(graph_, courier_, nullptr);
  VertexArray<Index> index_ = local_array<Index>(engine_, edges_.all());
  VertexList everyone_ = local_list(engine_, edges_.own);
  VertexList changed_ = local_list(engine_, edges_.all());
  std::optional<Groups<Index>> groups_;
};

}  // namespace

std::unique_ptr<Communities::Method> make_label_propagation(const Graph& graph, const Graph& tied,
                                                            const TieScale& scale,
                                                            const CommunityOptions& options) {
  if (scale.is_narrow)
    return std::make_unique<MajorityLabels<std::uint32_t>>(graph, tied, scale, options);
  return std::make_unique<MajorityLabels<std::uint64_t>>(graph, tied, scale, options);
}

}  // namespace skerry::detail
