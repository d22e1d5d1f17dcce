// No check can know the best communities. This one holds them to what their method promises, and
// works their modularity out again.

#include <cmath>
#include <map>

#include "graph/checks/arcs.hpp"
#include "skerry/communities.hpp"
#include "skerry/components.hpp"

namespace skerry {
namespace {

using namespace detail;

Buffer<Index> labels_beyond(Verifier& verifier, const Arcs& arcs, std::span<const Index> labels) {
  return verifier.fetch(labels, arcs.all().size(),
                        [&](std::size_t i) { return arcs.all()[i].far; });
}

void replay_propagation(Verifier& verifier, const Entries& edges, const VertexValues<Index>& found,
                        int rounds) {
  const std::array both{Arcs(edges, found.partition, Arcs::Way::out),
                        Arcs(edges, found.partition, Arcs::Way::in)};
  Buffer<Index> labels = verifier.piece<Index>();
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = verifier.vertex_at(i);
  for (bool has_changed = true; rounds-- > 0 && verifier.world().any(has_changed);) {
    const std::array theirs{labels_beyond(verifier, both[0], labels),
                            labels_beyond(verifier, both[1], labels)};
    has_changed = false;
    verifier.world().together([&] {
      for (std::size_t i = 0; i < labels.size(); ++i) {
        std::map<Index, Index> votes;
        for (std::size_t way = 0; way < 2; ++way) {
          for (const Arcs::Arc& arc : both.at(way).at(i)) {
            const bool is_loop = arc.far == verifier.vertex_at(i);
            // An undirected edge is there both ways, and a loop counts at both its ends.
            if (way == 0 || is_loop || edges.symmetry == Symmetry::general)
              ++votes[theirs.at(way)[to_size(&arc - both.at(way).all().data())]];
          }
        }
        if (votes.empty()) continue;
        const Index most =
            std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; })->first;
        has_changed |= std::exchange(labels[i], most) != most;
      }
    });
  }
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (found[i] != labels[i])
      verifier.complain("index {} should have the label {}, not {}", verifier.vertex_at(i),
                        labels[i], found[i]);
  }
}

void hold_to_least_members(Verifier& verifier, const VertexValues<Index>& labels) {
  const Buffer<Index> theirs =
      verifier.fetch(labels.piece, labels.size(), [&](std::size_t i) { return labels[i]; });
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] > verifier.vertex_at(i) || theirs[i] != labels[i])
      verifier.complain("index {} is not the least member of its community", labels[i]);
  }
}

// They are connected if they are the components that the edges within them make.
Verdict hold_to_being_connected(Verifier& verifier, const Entries& edges,
                                const VertexValues<Index>& labels) {
  Entries within{edges.context, edges.rows, edges.rows};
  within.tuples = verifier.world().together([&] { return Buffer<Tuple>(edges.tuples.size()); });
  verifier.for_each(edges.tuples, labels.piece, [&](std::size_t i, Index a, Index b) {
    within.tuples[i] = a == b ? edges.tuples[i] : Tuple(a, a);
  });
  const Verdict fault = check_components(within, labels);
  return fault ? "a community is not connected: " + *fault : fault;
}

double plain_modularity(Verifier& verifier, const Entries& edges, const VertexValues<Index>& labels,
                        double resolution) {
  const bool has_weights = !std::holds_alternative<std::monostate>(edges.values);
  const Arcs ties(edges, labels.partition, Arcs::Way::both,
                  has_weights ? Arcs::Repeats::all : Arcs::Repeats::lightest);
  const Buffer<Index> theirs = labels_beyond(verifier, ties, labels.piece);
  Mailbox<long double> mail(edges.context, labels.partition);
  std::array<long double, 3> own{};  // What lies inside, all strengths, and the volumes' squares.
  verifier.world().together([&] {
    for (std::size_t i = 0; i < labels.size(); ++i) {
      long double strength = 0;
      for (const Arcs::Arc& tie : ties.at(i)) {
        const long double weight = (tie.far == verifier.vertex_at(i) ? 2.0L : 1.0L) * tie.weight;
        strength += weight;
        own[0] += theirs[to_size(&tie - ties.all().data())] == labels[i] ? weight : 0;
      }
      own[1] += strength;
      mail.post(labels[i], strength);
    }
  });
  Buffer<long double> volumes = verifier.piece<long double>();
  mail.deliver([&](LocalIndex position, long double strength) { volumes[position] += strength; });
  for (const long double volume : volumes) own[2] += volume * volume;
  std::array<long double, 3> all{};
  for (const auto& part : verifier.world().allgather(own))
    std::ranges::transform(all, part, all.begin(), std::plus());
  return all[1] > 0 ? static_cast<double>((all[0] - resolution * all[2] / all[1]) / all[1]) : 0;
}

}  // namespace

std::optional<std::string> check_communities(const Entries& edges,
                                             const VertexValues<Index>& labels, double modularity,
                                             const CommunityOptions& options) {
  Verifier verifier(edges, labels.partition, {labels.size()});
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] < 0 || labels[i] >= edges.rows)
      verifier.complain("index {} cannot have the label {}", verifier.vertex_at(i), labels[i]);
  }
  if (Verdict fault = verifier.verdict()) return fault;

  if (options.variant == CommunityVariant::label_propagation) {
    replay_propagation(verifier, edges, labels, options.iterations.value_or(10));
  } else {
    hold_to_least_members(verifier, labels);
  }
  if (Verdict fault = verifier.verdict()) return fault;
  if (options.variant == CommunityVariant::leiden) {
    if (Verdict fault = hold_to_being_connected(verifier, edges, labels)) return fault;
  }
  const double right = plain_modularity(verifier, edges, labels, options.resolution);
  if (!(std::abs(modularity - right) <= 1e-9 * (1 + options.resolution)))
    verifier.complain("the modularity is {}, not {}", right, modularity);
  return verifier.verdict();
}

}  // namespace skerry
