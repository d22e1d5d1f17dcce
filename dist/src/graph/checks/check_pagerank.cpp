#include <cmath>

#include "graph/checks/verifier.hpp"
#include "graph/pagerank/rank_settings.hpp"
#include "layout/entry_values.hpp"
#include "layout/sound_entries.hpp"

namespace skerry {
namespace {

using namespace detail;

// Plain iterations on a list of links: the tuples and their mirror images, or without weights the
// distinct ones of those.
class PlainRanks {
 public:
  PlainRanks(Verifier& verifier, const Entries& edges, const Partition& partition,
             const PageRankOptions& options)
      : verifier_(verifier), damping_(options.damping) {
    const Communicator& world = verifier.world();
    if (options.unweighted || std::holds_alternative<std::monostate>(edges.values)) {
      list_distinct(edges, partition);
    } else {
      list_weighted(edges);
    }
    verifier.for_each<double>(
        links_, jumps_,
        [&](std::size_t i, double, double, auto& tell) { tell(links_[i].row(), weights_[i]); },
        [&](LocalIndex position, double weight) { strengths_[position] += weight; });
    if (options.personal.empty()) std::ranges::fill(jumps_, 1 / static_cast<double>(edges.rows));
    for (const auto& [vertex, part] : jumps_of(options, edges.ids)) {
      if (partition.owner(vertex) == world.rank())
        jumps_[partition.position(vertex, world.rank())] += part;
    }
  }

  const Buffer<double>& jumps() const { return jumps_; }

  Buffer<double> after(const Buffer<double>& ranks) {
    Buffer<long double> shares = verifier_.piece<long double>();
    long double sinks = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      shares[i] = strengths_[i] == 0 ? 0 : ranks[i] / strengths_[i];
      if (strengths_[i] == 0) sinks += ranks[i];
    }
    Buffer<long double> sums = verifier_.piece<long double>();
    verifier_.for_each<double>(
        links_, shares,
        [&](std::size_t i, long double share, long double, auto& tell) {
          tell(links_[i].column(), static_cast<double>(share * weights_[i]));
        },
        [&](LocalIndex position, double part) { sums[position] += part; });
    const double jumping =
        1 - damping_ + damping_ * verifier_.world().sum(static_cast<double>(sinks));
    Buffer<double> next = verifier_.piece<double>();
    for (std::size_t i = 0; i < next.size(); ++i)
      next[i] = damping_ * static_cast<double>(sums[i]) + jumping * jumps_[i];
    return next;
  }

 private:
  void list_distinct(const Entries& edges, const Partition& partition) {
    const auto rows = sorted_rows<bool>(edges, false, partition);
    verifier_.world().together([&] {
      links_.reserve(rows.size());
      for (const Triple<bool>& entry : rows) links_.emplace_back(entry.row, entry.column);
      weights_.assign(rows.size(), 1);
    });
  }

  void list_weighted(const Entries& edges) {
    require_sound(edges);
    require_convertible(edges, Type::f64);
    const bool mirrors = edges.symmetry != Symmetry::general;
    const std::size_t most = edges.tuples.size() * (mirrors ? 2 : 1);
    edges.context.require_memory(static_cast<double>(most * (sizeof(Tuple) + sizeof(double))),
                                 "listing the links");
    const auto add = [&](Index from, Index to, double weight) {
      if (!(weight >= 0) || std::isinf(weight))
        verifier_.complain("no ranks follow from the weight {}", weight);
      links_.emplace_back(from, to);
      weights_.push_back(weight);
    };
    verifier_.world().together([&] {
      links_.reserve(most);
      weights_.reserve(most);
      for (std::size_t i = 0; i < edges.tuples.size(); ++i) {
        const Tuple edge = edges.tuples[i];
        const auto weight = value_at<double>(edges, i);
        add(edge.row(), edge.column(), weight);
        if (mirrors && edge.row() != edge.column())
          add(edge.column(), edge.row(), mirrored(weight, edges.symmetry));
      }
    });
  }

  Verifier& verifier_;
  double damping_;
  std::vector<Tuple> links_;
  std::vector<double> weights_;
  Buffer<long double> strengths_ = verifier_.piece<long double>();
  Buffer<double> jumps_ = verifier_.piece<double>();
};

}  // namespace

std::optional<std::string> check_pagerank(const Entries& edges, const VertexValues<double>& ranks,
                                          const PageRankOptions& options) {
  options.require_valid();
  Verifier verifier(edges, ranks.partition, {ranks.piece.size()});
  PlainRanks plain(verifier, edges, ranks.partition, options);
  Buffer<double> right = verifier.piece<double>();
  std::ranges::copy(options.iterations ? std::span<const double>(plain.jumps()) : ranks.piece,
                    right.begin());
  for (int i = 0; i < options.iterations.value_or(1); ++i) right = plain.after(right);

  double difference = 0;
  for (std::size_t i = 0; i < right.size(); ++i) difference += std::abs(right[i] - ranks.piece[i]);
  difference = verifier.world().sum(difference);
  // In place, the jumps lag behind the total by up to the last change.
  const double allowed = (options.single_precision ? 1e-5 : 1e-11) +
                         (options.iterations ? 0 : 2 * tolerance_of(options));
  if (!(difference <= allowed)) {
    verifier.complain("the ranks differ by {:.3g} from those of {}", difference,
                      options.iterations ? "so many plain iterations" : "one more iteration");
  }
  return verifier.verdict();
}

}  // namespace skerry
