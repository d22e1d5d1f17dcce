// Recursive bisection. A vertex's coordinate is its distance from one end of its component, less
// that from the other. Averaging it over the neighbours brings it nearer to the Fiedler vector,
// which smooths the cut.

#include "skerry/detail/bisection.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

class Bisection {
 public:
  Bisection(std::span<const Index> weights, std::vector<Link> links)
      : weights_(weights), links_(std::move(links)) {
    std::sort(links_.begin(), links_.end());
    for (const Link link : links_) ++offsets_[link.from + 1];
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  }

  void split(std::span<LocalIndex> vertices, int parts) {
    if (vertices.size() <= (parts > 1 ? 1 : 8)) return;
    line_up(vertices, parts > 1 ? 32 : 0);
    const int before = parts / 2;
    const std::size_t cut = std::clamp<std::size_t>(
        parts > 1 ? cut_of(vertices, before, parts) : vertices.size() / 2, 1, vertices.size() - 1);
    split(vertices.first(cut), before);
    split(vertices.subspan(cut), parts - before);
  }

 private:
  std::size_t cut_of(std::span<const LocalIndex> vertices, int before, int parts) const {
    Index total = 0;
    for (const LocalIndex vertex : vertices) total += weights_[vertex];
    std::size_t cut = 0;
    for (Index left = share_start(total, before, parts); 2 * left > weights_[vertices[cut]];) {
      left -= weights_[vertices[cut]];
      if (++cut == vertices.size()) break;
    }
    return cut;
  }

  std::span<const Link> links_from(LocalIndex vertex) const {
    return {links_.data() + offsets_[vertex], links_.data() + offsets_[vertex + 1]};
  }

  // Lists what a root reaches in its group, and makes that a group of its own.
  void search_from(LocalIndex root) {
    const std::size_t old = std::exchange(groups_[root], ++last_group_);
    reached_ = {root};
    levels_[root] = 0;
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      const LocalIndex vertex = reached_[next];
      for (const auto [from, other] : links_from(vertex)) {
        if (groups_[other] != old) continue;
        groups_[other] = last_group_;
        levels_[other] = levels_[vertex] + 1;
        reached_.push_back(other);
      }
    }
  }

  void smooth_reached() {
    for (const LocalIndex vertex : reached_) {
      float sum = coordinates_[vertex];
      float count = 1;
      for (const auto [from, other] : links_from(vertex)) {
        if (groups_[other] != groups_[vertex]) continue;
        sum += coordinates_[other];
        ++count;
      }
      levels_[vertex] = sum / count;
    }
    for (const LocalIndex vertex : reached_) coordinates_[vertex] = levels_[vertex];
  }

  // One component after the other, each by its coordinates.
  void line_up(std::span<LocalIndex> vertices, int smoothings) {
    const std::size_t unplaced = ++last_group_;
    for (const LocalIndex vertex : vertices) groups_[vertex] = unplaced;
    std::vector<LocalIndex> line;
    for (const LocalIndex vertex : vertices) {
      if (groups_[vertex] != unplaced) continue;
      search_from(vertex);
      search_from(reached_.back());
      for (const LocalIndex member : reached_) coordinates_[member] = levels_[member];
      search_from(reached_.back());
      for (const LocalIndex member : reached_) coordinates_[member] -= levels_[member];
      for (int done = 0; done < smoothings; ++done) smooth_reached();
      std::ranges::stable_sort(reached_, {}, [&](LocalIndex v) { return coordinates_[v]; });
      line.insert(line.end(), reached_.begin(), reached_.end());
    }
    std::ranges::copy(line, vertices.begin());
  }

  std::span<const Index> weights_;
  std::vector<Link> links_;
  std::vector<std::size_t> offsets_ = std::vector<std::size_t>(weights_.size() + 1);
  std::vector<std::size_t> groups_ = std::vector<std::size_t>(weights_.size());
  std::size_t last_group_ = 0;
  std::vector<float> levels_ = std::vector<float>(weights_.size());
  std::vector<float> coordinates_ = levels_;
  std::vector<LocalIndex> reached_;
};

}  // namespace

std::vector<LocalIndex> bisection_order(std::span<const Index> weights, std::vector<Link> links,
                                        int parts) {
  std::vector<LocalIndex> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  Bisection(weights, std::move(links)).split(order, parts);
  return order;
}

}  // namespace skerry::detail
