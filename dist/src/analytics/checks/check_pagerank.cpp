#include <cmath>

#include "analytics/checks/inquiry.hpp"
#include "analytics/rank_settings.hpp"

namespace skerry {
namespace {

using namespace detail;

// Plain iterations on the distinct edges, which lie with the owners of their sources.
class PlainRanks {
 public:
  PlainRanks(Inquiry& inquiry, const Entries& edges, const Partition& partition,
             const PageRankOptions& options)
      : inquiry_(inquiry), damping_(options.damping) {
    const Communicator& world = inquiry.world();
    const auto rows = sorted_rows<bool>(edges, false, partition);
    world.together([&] { links_.reserve(rows.size()); });
    for (const Triple<bool>& entry : rows) {
      links_.emplace_back(entry.row, entry.column);
      ++degrees_[partition.position(entry.row, world.rank())];
    }
    if (options.personal.empty()) std::ranges::fill(jumps_, 1 / static_cast<double>(edges.rows));
    for (const auto& [vertex, part] : jumps_of(options, edges.rows)) {
      if (partition.owner(vertex) == world.rank())
        jumps_[partition.position(vertex, world.rank())] += part;
    }
  }

  const Buffer<double>& jumps() const { return jumps_; }

  Buffer<double> after(const Buffer<double>& ranks) {
    Buffer<double> shares = inquiry_.piece<double>();
    long double sinks = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      shares[i] = ranks[i] / std::max(degrees_[i], 1.0);
      if (degrees_[i] == 0) sinks += ranks[i];
    }
    Buffer<long double> sums = inquiry_.piece<long double>();
    inquiry_.for_each<double>(
        links_, shares,
        [&](std::size_t i, double share, double, auto& tell) { tell(links_[i].column(), share); },
        [&](LocalIndex position, double share) { sums[position] += share; });
    const double jumping =
        1 - damping_ + damping_ * inquiry_.world().sum(static_cast<double>(sinks));
    Buffer<double> next = inquiry_.piece<double>();
    for (std::size_t i = 0; i < next.size(); ++i)
      next[i] = damping_ * static_cast<double>(sums[i]) + jumping * jumps_[i];
    return next;
  }

 private:
  Inquiry& inquiry_;
  double damping_;
  std::vector<Tuple> links_;
  Buffer<double> degrees_ = inquiry_.piece<double>();
  Buffer<double> jumps_ = inquiry_.piece<double>();
};

}  // namespace

std::optional<std::string> check_pagerank(const Entries& edges, const VertexValues<double>& ranks,
                                          const PageRankOptions& options) {
  options.require_valid();
  Inquiry inquiry(edges, ranks.partition, {ranks.piece.size()});
  PlainRanks plain(inquiry, edges, ranks.partition, options);
  Buffer<double> right = inquiry.piece<double>();
  std::ranges::copy(options.iterations ? plain.jumps() : ranks.piece, right.begin());
  for (int i = 0; i < options.iterations.value_or(1); ++i) right = plain.after(right);

  double difference = 0;
  for (std::size_t i = 0; i < right.size(); ++i) difference += std::abs(right[i] - ranks.piece[i]);
  difference = inquiry.world().sum(difference);
  // In place, the jumps lag behind the total by up to the last change.
  const double allowed = (options.single_precision ? 1e-5 : 1e-11) +
                         (options.iterations ? 0 : 2 * tolerance_of(options));
  if (!(difference <= allowed)) {
    inquiry.complain("the ranks differ by {:.3g} from those of {}", difference,
                     options.iterations ? "so many plain iterations" : "one more iteration");
  }
  return inquiry.verdict();
}

}  // namespace skerry
