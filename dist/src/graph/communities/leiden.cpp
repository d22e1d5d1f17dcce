// Leiden (Traag, Waltman and van Eck, 2019) and Louvain (Blondel et al., 2008).
//
// On each level, vertices move to the neighbouring communities where they add most to the
// modularity. Louvain then makes each community a vertex of the next level. Leiden first refines
// them: a vertex that is still alone may join a neighbour's part of its community. The parts become
// the next vertices, and start in the communities that they lie in. So each vertex of each level
// stands for a connected set, and those of the last level are the answer.
//
// Leiden then goes down the levels, and smooths the communities' borders on each (Rotta and Noack,
// 2011). That may cut one in two, so it climbs once more, from their connected pieces.

#include "graph/communities/coarsen.hpp"
#include "graph/communities/level.hpp"
#include "graph/communities/method.hpp"

namespace skerry::detail {
namespace {

template <class Sum>
class Leiden final : public Communities::Method {
 public:
  Leiden(const Graph& tied, const TieScale& scale, const CommunityOptions& options)
      : Method(tied),
        graph_(tied),
        options_(options),
        first_(ties_of<Sum>(tied, courier_, &scale)) {
    const auto strengths = read_local(first_.strengths);
    const auto total = static_cast<double>(courier_.world().sum(
        std::reduce(strengths.begin(), strengths.begin() + first_.own, std::uint64_t{0})));
    price_ = static_cast<float>(std::min(options.resolution / std::max(total, 1.0), 2.0));
  }

  CommunitySummary run() override {
    CommunitySummary summary;
    salt_ = mix(static_cast<std::uint64_t>(options_.seed));
    Buffer<Leader> leaders;
    Start start;
    for (int iteration = 0; iteration < options_.iterations.value_or(1); ++iteration) {
      if (iteration > 0) {
        start = courier_.room<Address>(leaders.size());
        std::ranges::transform(leaders, start->begin(), &Leader::address);
      }
      Ladder ladder = climb(std::exchange(start, {}), /*is_smooth=*/false, summary);
      if (refines_) ladder = climb(descend(std::move(ladder)), /*is_smooth=*/true, summary);
      leaders = leaders_of(ladder);
    }
    {
      const auto names = write_local(label_);
      for (LocalIndex v = 0; v < first_.own; ++v) {
        names[v] = leaders[v].index;
        summary.communities += leaders[v].address == courier_.own(v);
      }
    }
    summary.communities = courier_.world().sum(summary.communities);
    labels.keep(SKERRY_VERTEX((label_), { return label_[v]; }));
    return summary;
  }

 private:
  // On the way down only the borders move, so a sweep costs little.
  static constexpr double settled_going_up = 0.03;
  static constexpr double settled_going_down = 0.002;

  // The least member of a community.
  struct Leader {
    Index index;
    Address address;
    bool operator<(const Leader& other) const { return index < other.index; }
  };

  // Each own vertex's community, unless all are alone.
  using Start = std::optional<Buffer<Address>>;

  struct Rung {
    Buffer<Address> homes;            // Where its own vertices have gone; on the last, nowhere.
    std::optional<Ties<Sum>> ties{};  // Of a coarse graph that the way down will want.
  };
  using Ladder = std::vector<Rung>;

  // Unlucky turns can keep a level from merging anything, so Leiden gives up only on the third.
  Ladder climb(Start start, bool is_smooth, CommunitySummary& summary) {
    const Communicator& world = courier_.world();
    Ladder ladder;
    std::optional<Ties<Sum>> coarse;
    std::size_t last_kept = 0;
    for (int idle = 0; idle < (refines_ ? 3 : 1); ++summary.levels) {
      const Ties<Sum>& ties = coarse ? *coarse : first_;
      if (!is_smooth)
        graph_.context().progress("finding communities", 0.7 * (1 - std::pow(0.7, ladder.size())));
      Groups<Sum> communities = groups_on(ties, start);
      LeidenLevel<Sum> level(engine_, courier_, ties, price_);
      std::optional<Groups<Sum>> parts;
      if (is_smooth && !coarse) {
        parts.emplace(groups_on(ties, level.connected_pieces(communities)));
      } else {
        level.move(communities, ++salt_, start.has_value(), settled_going_up);
        if (refines_) parts.emplace(level.refine(communities, ++salt_));
      }
      Coarse<Sum> next = coarsen(engine_, courier_, ties, parts ? *parts : communities);
      start = refines_ ? Start(carry_over(communities, next)) : Start();
      idle = world.sum(Index{ties.own} - next.ties.own) > 0 ? 0 : idle + 1;

      // A graph that is hardly smaller than the last would only take memory.
      const std::size_t entries = world.sum(next.fine_entries);
      const bool keeps = !coarse || (refines_ && !is_smooth && 4 * entries < 3 * last_kept);
      if (keeps) last_kept = entries;
      ladder.push_back(
          {std::move(next.homes), keeps ? std::exchange(coarse, std::nullopt) : std::nullopt});
      coarse.emplace(std::move(next.ties));
    }
    summary.modularity = modularity_of(engine_, coarse.value(), options_.resolution);
    ladder.push_back({courier_.room<Address>(coarse.value().own)});
    return ladder;
  }

  // A community that goes by a coarse vertex goes on by the first of that one's members.
  Buffer<Address> descend(Ladder ladder) {
    Buffer<Address> communities = own_addresses(ladder.back().homes.size());
    for (ladder.pop_back(); !ladder.empty(); ladder.pop_back()) {
      const Rung& rung = ladder.back();
      Buffer<Address> finer = own_addresses(rung.homes.size());
      Buffer<Address> firsts = courier_.room<Address>(communities.size());
      std::ranges::fill(firsts, nowhere);
      courier_.combine(rung.homes, finer.data(), firsts.data(), lesser);
      Buffer<Address> renamed = courier_.room<Address>(communities.size());
      courier_.read(communities, firsts.data(), renamed.data());
      courier_.read(rung.homes, renamed.data(), finer.data());
      communities = std::move(finer);
      if (!rung.ties && ladder.size() > 1) continue;

      graph_.context().progress("finding communities",
                                0.7 + 0.25 / static_cast<double>(ladder.size()));
      const Ties<Sum>& ties = rung.ties ? *rung.ties : first_;
      Groups<Sum> groups = groups_on(ties, Start(std::move(communities)));
      LeidenLevel<Sum>(engine_, courier_, ties, price_)
          .move(groups, ++salt_, /*have_begun=*/true, settled_going_down);
      communities = groups.addresses();
    }
    return communities;
  }

  Buffer<Address> own_addresses(std::size_t count) const {
    Buffer<Address> addresses = courier_.room<Address>(count);
    std::iota(addresses.begin(), addresses.end(), courier_.own(0));
    return addresses;
  }

  Groups<Sum> groups_on(const Ties<Sum>& ties, const Start& start) {
    Groups<Sum> groups(engine_, courier_, ties, ties.strengths);
    if (start) groups.assign(*start);
    groups.make_room();
    if (start) add_up_volumes(groups, ties);
    return groups;
  }

  // Gives each coarse vertex its community, under the address of the first of those in it.
  Buffer<Address> carry_over(Groups<Sum>& communities, const Coarse<Sum>& next) {
    const auto of = read_local(communities.of);
    Buffer<Address> firsts = courier_.room<Address>(communities.slots());
    std::ranges::fill(firsts, nowhere);
    for (std::size_t v = 0; v < next.homes.size(); ++v)
      firsts[of[v]] = std::min(firsts[of[v]], next.homes[v]);
    communities.agree(firsts.data(), lesser);
    Buffer<Address> by_vertex = courier_.room<Address>(next.homes.size());
    parallel_for(graph_.grid().threads(), by_vertex.size(),
                 [&](std::size_t v) { by_vertex[v] = firsts[of[v]]; });
    Buffer<Address> start = courier_.room<Address>(next.ties.own);
    std::ranges::fill(start, nowhere);
    courier_.combine(next.homes, by_vertex.data(), start.data(), lesser);
    return start;
  }

  // The least members go up through the levels, and those of the last come down again.
  Buffer<Leader> leaders_of(const Ladder& ladder) {
    std::vector<Buffer<Leader>> levels;
    for (const Rung& rung : ladder) levels.push_back(courier_.room<Leader>(rung.homes.size()));
    parallel_for(graph_.grid().threads(), first_.own, [&](std::size_t v) {
      levels[0][v] = {engine_.vertices().indices[v], courier_.own(v)};
    });
    for (std::size_t k = 1; k < levels.size(); ++k) {
      std::ranges::fill(levels[k], Leader{graph_.vertices(), nowhere});
      courier_.combine(ladder[k - 1].homes, levels[k - 1].data(), levels[k].data(), lesser);
    }
    for (std::size_t k = levels.size() - 1; k > 0; --k)
      courier_.read(ladder[k - 1].homes, levels[k].data(), levels[k - 1].data());
    return std::move(levels[0]);
  }

  Graph graph_;
  GraphEngine& engine_ = *graph_.engine();
  Courier courier_{graph_.grid()};
  CommunityOptions options_;
  bool refines_ = options_.variant == CommunityVariant::leiden;
  Ties<Sum> first_;
  float price_ = 0;
  std::uint64_t salt_ = 0;
  VertexArray<Index> label_ = local_array<Index>(engine_, first_.own);
};

}  // namespace

std::unique_ptr<Communities::Method> make_leiden(const Graph& tied, const TieScale& scale,
                                                 const CommunityOptions& options) {
  if (scale.is_narrow) return std::make_unique<Leiden<std::uint32_t>>(tied, scale, options);
  return std::make_unique<Leiden<std::uint64_t>>(tied, scale, options);
}

}  // namespace skerry::detail
