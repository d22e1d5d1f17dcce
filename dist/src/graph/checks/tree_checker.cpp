// A device says only whether a tree is right. For one that is not, the host finds the words.

#include "skerry/tree_checker.hpp"

#include "graph/checks/level_checker.hpp"
#include "graph/checks/path_rounding.hpp"
#include "layout/device_tuples.hpp"
#include "layout/entry_values.hpp"

namespace skerry {

using namespace detail;

class TreeChecker::State {
 public:
  State(const Entries& edges, const Graph& graph) : edges_(edges), graph_(graph) {
    require(edges.rows == graph.vertices() && edges.columns == edges.rows,
            "a tree is checked against the edges that its graph was built from");
  }

  BfsVerdict check(const TreeArrays& tree) {
    const Partition& partition = graph_.distribution().partition();
    require(!graph_.grid().world().any(tree.parents.size() != graph_.distribution().piece_size()),
            "a search is checked against the graph that it ran on");
    return judged([&](TupleKernels& kernels) { return kernels.check(tree, is_undirected_); },
                  [&] {
                    const Extent all{0, tree.parents.size()};
                    const auto parents = tree.parents.read(all);
                    const auto levels = tree.levels.read(all);
                    graph_.grid().wait();
                    return levels_.check({partition, tree.source, parents, levels});
                  });
  }

  BfsVerdict check_levels(const SearchTree<>& tree) {
    const LevelTree plain = LevelTree::of(edges_, tree);
    const auto on_device = [&](TupleKernels& kernels) {
      return kernels.check(TreeArrays{tree.source, uploaded(plain.parents), uploaded(plain.levels)},
                           is_undirected_);
    };
    return judged(on_device, [&] { return levels_.check(plain); });
  }

  PathVerdict check_distances(const SearchTree<>& tree) {
    const auto on_host = [&] { return check_sssp(edges_, tree); };
    const std::size_t size = to_size(edges_.rows);
    const bool fits = tree.parents.size() == size && tree.distances.size() == size &&
                      tree.source >= 0 && tree.source < edges_.rows;
    has_used_device = false;
    if (!fits || !graph_.device_info().fp64 || edges_.symmetry == Symmetry::skew) return on_host();
    const auto on_device = [&](TupleKernels& kernels) {
      const PathRounding rounding(tree);
      return kernels.check(
          PathArrays{tree.source, uploaded(tree.parents.piece), uploaded(tree.distances.piece),
                     weights(), rounding.epsilon, rounding.least},
          is_undirected_);
    };
    return judged(on_device, on_host);
  }

  bool has_used_device = false;

 private:
  template <class OnDevice, class OnHost, class Result = std::invoke_result_t<OnHost>>
  Result judged(OnDevice on_device, OnHost on_host) {
    const Trace::Span span(edges_.context.trace(), "validate");
    // They take only the room that the search has left.
    if (!tuples_) tuples_.emplace(graph_.grid(), edges_);
    const std::optional<std::optional<Index>> traversed = tuples_->attempt(on_device);
    has_used_device = traversed.has_value();
    if (traversed && *traversed) return {.fault = std::nullopt, .edges = **traversed};
    Result verdict = on_host();
    if (traversed && !verdict.fault)
      verdict.fault = "the device rejects a tree that the host takes";
    return verdict;
  }

  template <class T>
  Array<T> uploaded(std::span<const T> values) const {
    Array<T> array(graph_.device(), values.size());
    parallel_copy(graph_.grid().threads(), std::as_bytes(values),
                  array.write({0, values.size()}).data());
    return array;
  }

  std::span<const double> weights() {
    if (const auto* given = std::get_if<Buffer<double>>(&edges_.values)) return *given;
    if (weights_.empty() && !std::holds_alternative<std::monostate>(edges_.values)) {
      weights_ = Buffer<double>(edges_.tuples.size());
      parallel_for(graph_.grid().threads(), weights_.size(),
                   [&](std::size_t i) { weights_[i] = value_at<double>(edges_, i); });
    }
    return weights_;
  }

  const Entries& edges_;
  Graph graph_;
  bool is_undirected_ = edges_.symmetry != Symmetry::general;
  Buffer<double> weights_;
  std::optional<DeviceTuples> tuples_;
  LevelChecker levels_{edges_};
};

TreeChecker::TreeChecker(const Entries& edges, const Graph& graph)
    : state_(std::make_unique<State>(edges, graph)) {}
TreeChecker::TreeChecker(TreeChecker&&) noexcept = default;
TreeChecker& TreeChecker::operator=(TreeChecker&&) noexcept = default;
TreeChecker::~TreeChecker() = default;

BfsVerdict TreeChecker::check(Bfs& search) {
  return state_->check(search.arrays());
}

BfsVerdict TreeChecker::check_levels(const SearchTree<>& tree) {
  return state_->check_levels(tree);
}

PathVerdict TreeChecker::check_distances(const SearchTree<>& tree) {
  return state_->check_distances(tree);
}

bool TreeChecker::has_used_device() const {
  return state_->has_used_device;
}

}  // namespace skerry
