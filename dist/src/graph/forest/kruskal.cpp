// Kruskal's method (1956) takes the edges from the lightest up, and keeps those that join two
// trees. Only the lightest few for each vertex are sorted at first, and of the others only those
// that then still join two (Osipov, Sanders and Singler, 2009). Edges are listed in the order of
// their ends, so equal weights need no sorting.

#include <numeric>

#include "graph/forest/method.hpp"
#include "graph/weights.hpp"
#include "skerry/detail/ordered_bits.hpp"
#include "skerry/detail/parallel_sort.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail {
namespace {

// A root is its tree's terminal, if that has one.
class Trees {
 public:
  explicit Trees(const Buffer<bool>& is_terminal)
      : is_terminal_(is_terminal), parents_(is_terminal.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  const LocalIndex* parents() const { return parents_.data(); }

  LocalIndex root_of(LocalIndex vertex) {
    LocalIndex parent = parents_[vertex];
    for (LocalIndex above = parents_[parent]; above != parent; above = parents_[parent]) {
      parents_[vertex] = above;
      vertex = std::exchange(parent, above);
    }
    return parent;
  }

  void join_roots(LocalIndex a, LocalIndex b) {
    const bool keeps_a = is_terminal_[a] != is_terminal_[b] ? is_terminal_[a] : a < b;
    parents_[keeps_a ? b : a] = keeps_a ? a : b;
  }

  void flatten() {
    for (LocalIndex v = 0; v < parents_.size(); ++v) parents_[v] = root_of(v);
  }

 private:
  const Buffer<bool>& is_terminal_;
  Buffer<LocalIndex> parents_;
};

class Kruskal final : public Forest::Method {
 public:
  using Method::Method;

  int run() override {
    std::vector<Edge> unsure;
    engine_.rounds().compute("join trees", [&] { unsure = join_all(); });
    engine_.rounds().wait();
    if (vertices_.is_alone) return 1;
    Trees sure = courier_.world().together([&] { return lone_trees(); });
    for (const Edge& edge : sure_)
      sure.join_roots(sure.root_of(edge.first), sure.root_of(edge.second));
    won_ = compete(std::move(unsure), [&](LocalIndex v) { return sure.root_of(v); });
    return 2;
  }

  std::vector<Edge> edges() const override {
    std::vector<Edge> all = won_;
    all.insert(all.end(), sure_.begin(), sure_.end());
    return all;
  }

 private:
  Trees lone_trees() const {
    Trees trees(is_terminal_);
    for (LocalIndex ghost = vertices_.own; ghost < vertices_.all; ++ghost)
      trees.join_roots(ghost, in_order_[order_[ghost]]);
    return trees;
  }

  // Returns the edges that are not sure.
  std::vector<Edge> join_all() {
    Trees trees = lone_trees();
    std::vector<Edge> unsure;
    sure_.clear();
    sure_.reserve(vertices_.all);
    const auto take = [&](std::span<const Edge> edges) {
      constexpr std::size_t ahead = 16;
      for (std::size_t i = 0; i < edges.size(); ++i) {
        const Edge& coming = edges[std::min(i + ahead, edges.size() - 1)];
        prefetch(trees.parents() + coming.first);
        prefetch(trees.parents() + coming.second);
        const LocalIndex a = trees.root_of(edges[i].first);
        const LocalIndex b = trees.root_of(edges[i].second);
        if (a == b) continue;
        (is_terminal_[a] && is_terminal_[b] ? unsure : sure_).push_back(edges[i]);
        trees.join_roots(a, b);
      }
    };
    if (only_weight_) {
      Buffer<Edge> some(rows_.edges() + 1);
      for (LocalIndex first = 0; first < vertices_.all; first += 256) {
        const std::size_t end = std::min(first + 256, vertices_.all);
        take({some.data(), list(first, end, some.data(), [](const Edge&) { return true; })});
      }
      return unsure;
    }
    const double share =
        1.25 * vertices_.all / (static_cast<double>(rows_.edges()) / (has_twins_ ? 2 : 1) + 1);
    const double limit =
        share < 0.75 ? sampled_weight(share) : std::numeric_limits<double>::infinity();
    take(sorted([limit](const Edge& edge) { return edge.weight <= limit; }));
    if (std::isinf(limit) && limit > 0) return unsure;
    graph_.context().progress("joining trees", 0.5);
    trees.flatten();
    take(sorted([root = trees.parents()](const Edge& edge) {
      return root[edge.first] != root[edge.second];
    }));
    return unsure;
  }

  // That which this share of the edges do not exceed.
  double sampled_weight(double share) const {
    std::vector<double> sample;
    for (const Panel& panel : rows_.panels) {
      for (std::size_t at = 0; at < panel.rows().entries(); at += rows_.edges() / 1024 + 1) {
        if (!std::isnan(as<double>(panel.values)[at]))
          sample.push_back(as<double>(panel.values)[at]);
      }
    }
    std::ranges::sort(sample);
    return sample.empty()
               ? 0
               : sample[static_cast<std::size_t>(share * static_cast<double>(sample.size()))];
  }

  // Of the rows at some places in the order. Returns the end of those that it `wants`.
  template <class Wants>
  Edge* list(std::size_t begin, std::size_t end, Edge* next, Wants wants) const {
    const double only_weight = only_weight_.value_or(0);
    for (const LocalIndex to : std::span(&in_order_[begin], end - begin)) {
      Edge* const row = next;
      const auto* weight = only_weight_ ? nullptr : rows_.weights<double>(to);
      for (const LocalIndex from : rows_.neighbors(to)) {
        *next = {to, from, weight != nullptr ? *weight++ : only_weight};
        const bool is_own = !has_twins_    ? from != to
                            : is_in_order_ ? to < from
                                           : order_[to] < order_[from];
        next += int{is_own} & int{wants(*next)};
      }
      if (is_in_order_) continue;
      std::sort(row, next,
                [&](const Edge& a, const Edge& b) { return order_[a.second] < order_[b.second]; });
    }
    return next;
  }

  template <class Wants>
  Buffer<Edge> sorted(Wants wants) const {
    const int threads = threads_for(rows_.edges(), graph_.grid().threads());
    std::vector<Buffer<Edge>> parts(to_size(threads));
    parallel_shares(threads, vertices_.all, [&](std::size_t t, std::size_t begin, std::size_t end) {
      Buffer<Edge> part(rows_.edges() + 1);
      part.truncate(to_size(list(begin, end, part.data(), wants) - part.data()));
      parts[t] = std::move(part);
    });
    return radix_sorted(threads, std::move(parts),
                        [](const Edge& edge) { return ordered_bits(edge.weight); });
  }

  const Adjacency& rows_ =
      engine_.edges(false, only_weight_ ? std::nullopt : std::optional(Type::f64));
  bool has_twins_ = local_.matrix().made_symmetric;
  bool is_in_order_ = vertices_.is_alone && !local_.distribution().is_reordered();
  std::vector<Edge> sure_;
  std::vector<Edge> won_;
};

}  // namespace

std::unique_ptr<Forest::Method> forest_by_kruskal(const Graph& graph) {
  return std::make_unique<Kruskal>(graph);
}

}  // namespace skerry::detail
