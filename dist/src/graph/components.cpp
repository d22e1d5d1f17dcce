// Weakly connected components.
//
// `union-find` links each rank's vertices and mirrors into sets, first along a sample of the edges.
// The rows of the largest set are then skipped: each of their edges is also in the row of its other
// end. Sets that share a vertex are joined across the ranks by hooking and shortcutting, in a
// number of rounds that follows the logarithm of the sets, whatever the diameter. An edge is lost
// only if both its rows are skipped, on two ranks, which does no harm if those ranks' largest sets
// turn out to be one. Otherwise they go through all their rows.
//
// `label-propagation` is a search for shortest paths in which each vertex starts at its index, and
// edges weigh nothing.

#include "skerry/components.hpp"

#include "communication/leader_first.hpp"
#include "graph/hooking.hpp"
#include "operators/relaxation.hpp"
#include "skerry/detail/router.hpp"

namespace skerry {

using namespace detail;

class Components::Method {
 public:
  explicit Method(const Graph& graph) : local_(undirected(graph, graph.plan())) {}
  virtual ~Method() = default;

  virtual int run() = 0;
  VertexValues<Index> labels() const { return {local_.partition(), piece()}; }

 protected:
  virtual Buffer<Index> piece() const = 0;

  const LocalGraph& local() const { return local_; }

 private:
  LocalGraph local_;
};

namespace {

class UnionFind final : public Components::Method {
 public:
  explicit UnionFind(const Graph& graph) : Method(graph) {
    compile_leader_first(grid_, [&] {
      Device& device = grid_.device();
      forest_ = std::make_unique<Array<LocalIndex>>(device, vertices_.all);
      roots_ = std::make_unique<Array<LocalIndex>>(device, vertices_.all);
      names_ = std::make_unique<Array<Index>>(device, vertices_.all);
      labels_ = std::make_unique<Array<Index>>(device, vertices_.own);
      kernels_ =
          device.component_kernels({vertices_, incoming_, *forest_, *roots_, *names_, *labels_});
    });
  }

  int run() override {
    Rounds rounds(grid_);
    rounds.compute("link sample", [&] { kernels_->link_sample(); });
    link_rest(rounds, false);
    if (!vertices_.is_alone && !join_ranks(rounds)) {
      link_rest(rounds, true);
      join_ranks(rounds);
    }
    rounds.compute("reorder", [&] { kernels_->finish(); });
    rounds.wait();
    has_run_ = true;
    return rounds.count();
  }

 private:
  Buffer<Index> piece() const override {
    return copy_result<Index, Index>(grid_, *labels_, has_run_);
  }

  void link_rest(Rounds& rounds, bool all) {
    rounds.compute("link", [&] { kernels_->link_rest(all); });
    rounds.compute("name", [&] { kernels_->name_sets(); });
    rounds.next();
  }

  // Renames the sets. Returns whether those that the ranks have skipped are one.
  bool join_ranks(Rounds& rounds) {
    const LocalIndex skipped = kernels_->skipped();
    const HostView<const LocalIndex> roots = roots_->read({0, vertices_.all});
    const HostView<Index> names = names_->update({0, vertices_.all});
    rounds.wait();
    const bool skips = vertices_.own > 0;
    hooking_.join(rounds, roots, names, skips ? roots[skipped] : 0);
    const Index name = skips ? names[roots[skipped]] : unreached;
    const Index last = grid_.world().max(name);
    return !grid_.world().any(skips && name != last);
  }

  const Grid& grid_ = local().grid();
  const LocalVertices& vertices_ = local().vertices();
  Adjacency incoming_ = local().incoming();
  Hooking hooking_{local()};
  std::unique_ptr<Array<LocalIndex>> forest_;
  std::unique_ptr<Array<LocalIndex>> roots_;
  std::unique_ptr<Array<Index>> names_;
  std::unique_ptr<Array<Index>> labels_;
  std::unique_ptr<ComponentKernels> kernels_;
  bool has_run_ = false;
};

class LabelPropagation final : public Components::Method {
 public:
  // Single precision holds every index up to 2^24, and every device has it.
  explicit LabelPropagation(const Graph& graph)
      : Method(graph),
        relaxation_(local(), local().outgoing(),
                    {graph.vertices() <= 1 << 24 ? Type::f32 : Type::f64, 0, std::nullopt, false}),
        starts_(
            local().grid().world().together([&] { return Buffer<Way>(local().vertices().own); })) {
    for (LocalIndex i = 0; i < starts_.size(); ++i)
      starts_[i] = {i, i, static_cast<double>(local().vertices().indices[i])};
  }

  int run() override {
    Rounds rounds(local().grid());
    relaxation_.start(rounds, starts_);
    while (relaxation_.advance(rounds)) continue;
    relaxation_.finish(rounds);
    return rounds.count();
  }

 private:
  Buffer<Index> piece() const override {
    Buffer<double> distances = relaxation_.distances();
    for (double& distance : distances)
      distance = std::bit_cast<double>(static_cast<Index>(distance));
    return std::move(distances).as<Index>();
  }

  Relaxation relaxation_;
  Buffer<Way> starts_;
};

}  // namespace

Components::Components(const Graph& graph, std::optional<ComponentsVariant> variant)
    : variant_(detail::variant_for(graph.plan(), variant)) {
  if (variant_ == ComponentsVariant::union_find) {
    method_ = std::make_unique<UnionFind>(graph);
  } else {
    method_ = std::make_unique<LabelPropagation>(graph);
  }
}
Components::Components(Components&&) noexcept = default;
Components& Components::operator=(Components&&) noexcept = default;
Components::~Components() = default;

ComponentsVariant Components::variant() const {
  return variant_;
}

int Components::run() {
  return method_->run();
}

VertexValues<Index> Components::labels() const {
  return method_->labels();
}

VertexValues<Index> components(const Graph& graph) {
  Components search(graph);
  search.run();
  return search.labels();
}

VertexValues<Index> component_sizes(const Context& context, const VertexValues<Index>& labels) {
  const Communicator& world = context.world();
  const Partition& partition = labels.partition;
  VertexValues<Index> sizes{
      partition, world.together([&] {
        require(
            std::ranges::all_of(
                labels.piece, [&](Index label) { return label >= 0 && label < partition.size(); }),
            "a component's label is no vertex");
        return Buffer<Index>(partition.piece_size(world.rank()));
      })};
  Router router(world, context.threads());
  in_batches(world, context.threads(), labels.piece.size(),
             [&](std::size_t first, std::size_t count) {
               // Most of a batch has one label, which would flood its owner.
               const auto counts = world.together([&] {
                 std::vector<Index> batch(&labels.piece[first], &labels.piece[first] + count);
                 std::ranges::sort(batch);
                 std::vector<VertexValue<Index>> runs;
                 for (const Index label : batch) {
                   if (runs.empty() || runs.back().vertex != label) runs.push_back({label, 0});
                   ++runs.back().value;
                 }
                 return runs;
               });
               const auto arrived = router.send(
                   counts.size(), [&](std::size_t i) { return partition.owner(counts[i].vertex); },
                   [&](std::size_t i, int) { return counts[i]; });
               for (const auto& [label, members] : arrived)
                 sizes.piece[partition.position(label, world.rank())] += members;
             });
  return sizes;
}

}  // namespace skerry
