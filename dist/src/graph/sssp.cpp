// Shortest paths from one source.
//
// Both variants relax the edges of the vertices whose distances have fallen, until none falls.
// Delta-stepping takes those by buckets of distance, nearest first, so that most are relaxed once.
// Bellman-Ford takes them all in each round, and needs no order. Under a schedule, each of its
// rounds is a min-plus product with all distances instead.
//
// A parent changes only when a distance strictly falls. So parents form a tree in spite of cycles
// of zero weight, and a cycle among them is a negative one. With a negative cycle within reach,
// such a cycle must appear, and looking for it ends the search long before n rounds would.

#include "skerry/sssp.hpp"

#include <fmt/format.h>

#include <cmath>

#include "graph/sweeps.hpp"
#include "graph/weights.hpp"
#include "operators/relaxation.hpp"
#include "skerry/detail/cutoff_cost.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry {

using namespace detail;

class Sssp::Search {
 public:
  Search(const Graph& graph, const SsspOptions& options)
      : ids_(graph.ids()),
        type_(options.single_precision ? Type::f32 : Type::f64),
        local_(graph.matrix().data()) {
    const auto negative = require_path_weights(graph, local_, options.single_precision);
    has_negative_ = negative.has_value();
    may_overflow_ =
        may_overflow(weight_range(local_).heaviest * static_cast<double>(ids_.size()), type_);
    const Plan& plan = graph.plan();
    const auto planned = planned_variant<SsspVariant>(plan);
    // A schedule that was planned for another operation would rule out the buckets.
    const bool scheduled = is_scheduled(plan.tuning) && (planned || plan.variant.empty());
    variant_ = options.variant.value_or(planned.value_or(
        has_negative_ || scheduled ? SsspVariant::bellman_ford : SsspVariant::delta_stepping));
    std::optional<double> reach;
    if (variant_ == SsspVariant::delta_stepping) {
      require(!scheduled, "a schedule is for the variant bellman-ford, not delta-stepping");
      require(!negative, negative.value_or("") +
                             ", but a negative weight needs bellman-ford, not delta-stepping");
      const DistanceScales scales = choose_scales(local_);
      width_ = options.bucket_width.value_or(scales.bucket_width);
      if (affords_cutoff(local_.has_whole_rows(), static_cast<double>(options.expected_runs)))
        reach = scales.reach;
      require(std::isnormal(*width_) && *width_ > 0,
              fmt::format("a bucket cannot be {} wide", *width_));
    }
    require(width_ || !options.bucket_width, "bellman-ford has no buckets");
    if (scheduled) {
      sweeps_ =
          std::make_unique<Sweeps>(local_, edges(&LocalGraph::incoming), type_, has_negative_);
      return;
    }
    relaxation_ =
        std::make_unique<Relaxation>(local_, edges(&LocalGraph::outgoing),
                                     Relaxation::Rules{type_, 1, width_, has_negative_, reach});
  }

  SsspVariant variant() const { return variant_; }
  std::optional<double> bucket_width() const { return width_; }

  int run(Index source) {
    require_vertex(source, ids_.size());
    source_ = source;
    std::vector<Way> start;
    if (const auto own = local_.find(source)) start.push_back({*own, *own, 0});
    return run_from(start);
  }

  VertexValues<double> potentials() {
    auto start = local_.grid().world().together([&] { return Buffer<Way>(local_.vertices().own); });
    for (LocalIndex i = 0; i < start.size(); ++i) start[i] = {i, i, 0};
    source_ = unreached;
    run_from(start);
    return {local_.partition(), distances()};
  }

  PathTree tree() const {
    return {local_.partition(), source_, distances(),
            sweeps_ ? sweeps_->parents() : relaxation_->parents(), type_ == Type::f32};
  }

 private:
  Buffer<double> distances() const {
    return sweeps_ ? sweeps_->distances() : relaxation_->distances();
  }

  int run_from(std::span<const Way> start) {
    return sweeps_ ? run_by(*sweeps_, start) : run_by(*relaxation_, start);
  }

  template <class Method>
  int run_by(Method& method, std::span<const Way> start) {
    Rounds rounds(local_.grid());
    method.start(rounds, start);
    for (std::int64_t next_look = 16; method.advance(rounds);) {
      if (!has_negative_ || rounds.count() < next_look) continue;
      method.finish(rounds);
      require_no_cycle();
      next_look *= 2;
    }
    method.finish(rounds);
    if (has_negative_) require_no_cycle();
    if (may_overflow_) require_finite_distances(local_, ids_, distances(), type_);
    return rounds.count();
  }

  // Rounding a weight down could make a cycle negative.
  Adjacency edges(Adjacency (LocalGraph::*list)(std::optional<Type>) const) const {
    if (type_ == Type::f64 || !has_negative_) return (local_.*list)(type_);
    Adjacency exact = (local_.*list)(Type::f64);
    return local_.grid().world().together([&] {
      return reweighed<float>(
          std::move(exact), local_.grid().threads(), [](auto, auto, double weight) {
            const auto nearest = static_cast<float>(weight);
            return nearest < weight ? std::nextafter(nearest, highest<float>) : nearest;
          });
    });
  }

  // Each step doubles how far up its parents a vertex sees. One that still sees a vertex after n of
  // them sees one on a cycle.
  void require_no_cycle() const {
    const Grid& grid = local_.grid();
    const Communicator& world = grid.world();
    PathTree paths = tree();
    // A start is its own parent, and so is a vertex with a negative loop.
    for (std::size_t i = 0; i < paths.parents.size(); ++i) {
      if (paths.distances[i] == 0 && paths.parents[i] == paths.partition.index(world.rank(), i))
        paths.parents[i] = unreached;
    }
    Buffer<Index> seen = std::move(paths.parents);
    Router router(world, grid.threads());
    for (Index sight = 1;; sight *= 2) {
      const Index witness = world.max(seen.empty() ? unreached : std::ranges::max(seen));
      if (witness == unreached) return;
      if (sight >= ids_.size()) {
        throw Error(Fault::bad_input,
                    fmt::format("there is a negative cycle, through the vertex {}",
                                ids_.labels_of({&witness, 1}).front()));
      }
      auto further = world.together([&] { return Buffer<Index>(seen.size()); });
      in_batches(world, grid.threads(), seen.size(), [&](std::size_t first, std::size_t count) {
        const auto seen_or_self = [&](std::size_t i) {
          return seen[first + i] != unreached ? seen[first + i]
                                              : paths.partition.index(world.rank(), first + i);
        };
        router.fetch(paths.partition, seen.data(), seen_or_self, std::span(&further[first], count));
      });
      seen = std::move(further);
    }
  }

  IdTable ids_;
  Type type_;
  LocalGraph local_;
  bool has_negative_ = false;
  bool may_overflow_ = false;
  SsspVariant variant_{};
  std::optional<double> width_;
  std::unique_ptr<Relaxation> relaxation_;
  std::unique_ptr<Sweeps> sweeps_;  // In its place, under a schedule.
  Index source_ = 0;
};

Sssp::Sssp(const Graph& graph, SsspOptions options)
    : search_(std::make_unique<Search>(graph, options)) {}
Sssp::Sssp(Sssp&&) noexcept = default;
Sssp& Sssp::operator=(Sssp&&) noexcept = default;
Sssp::~Sssp() = default;

SsspVariant Sssp::variant() const {
  return search_->variant();
}

std::optional<double> Sssp::bucket_width() const {
  return search_->bucket_width();
}

int Sssp::run(Index source) {
  return search_->run(source);
}

VertexValues<double> Sssp::potentials() {
  return search_->potentials();
}

PathTree Sssp::tree() const {
  return search_->tree();
}

SsspResult sssp(const Graph& graph, VertexId source, SsspOptions options) {
  const Index index = graph.ids().find(source);
  Sssp search(graph, options);
  search.run(index);
  const PathTree tree = search.tree();
  return {graph.ids().ids_of(tree.partition),
          {tree.distances.begin(), tree.distances.end()},
          graph.ids().ids_of(tree.parents)};
}

}  // namespace skerry
