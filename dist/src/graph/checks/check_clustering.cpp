// Each vertex asks, for each two of its neighbours that have more neighbours than itself, whether
// the one knows the other. The one that is asked tells the three corners.

#include <cmath>

#include "graph/checks/arcs.hpp"
#include "skerry/clustering.hpp"

namespace skerry {
namespace {

using namespace detail;

// A neighbour, and in how many directions.
struct Acquaintance {
  Index vertex;
  Index ways;
};

struct Wedge {
  Index asker;
  Acquaintance other;
  Index ways_to_asked;
};

class CornerCount {
 public:
  CornerCount(Verifier& verifier, const Entries& edges, const Partition& partition)
      : verifier_(verifier),
        near_(edges, partition, Arcs::Way::both),
        out_(edges, partition, Arcs::Way::out),
        in_(edges, partition, Arcs::Way::in),
        questions_(edges.context, partition),
        credits_(edges.context, partition) {
    for (std::size_t i = 0; i < verifier.size(); ++i)
      degrees[i] = std::ssize(near_.at(i)) - (near_.find(i, verifier.vertex_at(i)) != nullptr);
    const Buffer<Index> theirs = verifier.fetch(degrees, near_.all().size(),
                                                [&](std::size_t i) { return near_.all()[i].far; });
    for (std::size_t next = 0; verifier.world().any(next < verifier.size());) {
      verifier.world().together([&] {
        while (next < verifier.size() && questions_.size() < 1 << 18) ask(next++, theirs);
      });
      questions_.deliver([&](LocalIndex position, const Wedge& wedge) { answer(position, wedge); });
      credits_.deliver([&](LocalIndex position, Index ways) {
        ++triangles[position];
        facing[position] += ways;
      });
    }
  }

 private:
  Index ways_between(std::size_t position, Index other) const {
    return (out_.find(position, other) != nullptr) + (in_.find(position, other) != nullptr);
  }

  void ask(std::size_t position, const Buffer<Index>& theirs) {
    const Index own = verifier_.vertex_at(position);
    std::vector<Acquaintance> above;
    for (const Arcs::Arc& arc : near_.at(position)) {
      const Index degree = theirs[to_size(&arc - near_.all().data())];
      if (std::pair(degree, arc.far) <= std::pair(degrees[position], own)) continue;
      const Index ways = ways_between(position, arc.far);
      for (const Acquaintance other : above) questions_.post(arc.far, {own, other, ways});
      above.push_back({arc.far, ways});
    }
  }

  void answer(LocalIndex position, const Wedge& wedge) {
    if (near_.find(position, wedge.other.vertex) == nullptr) return;
    credits_.post(wedge.asker, ways_between(position, wedge.other.vertex));
    credits_.post(wedge.other.vertex, wedge.ways_to_asked);
    credits_.post(verifier_.vertex_at(position), wedge.other.ways);
  }

  Verifier& verifier_;
  Arcs near_;
  Arcs out_;
  Arcs in_;
  Mailbox<Wedge> questions_;
  Mailbox<Index> credits_;

 public:
  Buffer<Index> degrees = verifier_.piece<Index>();
  Buffer<Index> triangles = verifier_.piece<Index>();
  Buffer<Index> facing = verifier_.piece<Index>();  // The edges between its neighbours.
};

}  // namespace

std::optional<std::string> check_clustering(const Entries& edges, const LocalClustering& result) {
  const auto& [coefficients, triangles] = result;
  Verifier verifier(edges, triangles.partition, {coefficients.size(), triangles.size()});
  const CornerCount right(verifier, edges, triangles.partition);
  for (std::size_t i = 0; i < verifier.size(); ++i) {
    const auto degree = static_cast<double>(right.degrees[i]);
    const double share =
        static_cast<double>(right.facing[i]) / std::max(degree * (degree - 1), 1.0);
    if (triangles[i] == right.triangles[i] && std::abs(coefficients[i] - share) <= 1e-14 * share)
      continue;
    verifier.complain("index {} has {} triangles and the coefficient {}, not {} and {}",
                      verifier.vertex_at(i), right.triangles[i], share, triangles[i],
                      coefficients[i]);
  }
  return verifier.verdict();
}

}  // namespace skerry
