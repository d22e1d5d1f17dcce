// A vertex's strength is the sum of the weights that leave it, and may lie beyond the range of a
// double. So those weights are counted in a unit of their own, a power of two near the strength.
// That changes none of their digits, and brings all that matter within the range of a float.

#include "graph/pagerank/transitions.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "graph/pagerank/rank_settings.hpp"
#include "graph/weights.hpp"
#include "operators/engine.hpp"
#include "operators/scheduled_edges.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry::detail {
namespace {

using Strength = long double;

[[noreturn]] void refuse_strength(const std::string& finding) {
  throw Error(Fault::bad_input,
              finding +
                  ", but PageRank takes none that is negative, infinite, NaN or complex; "
                  "--unweighted leaves the weights out");
}

template <class Test>
bool any_weight(const std::byte* values, std::size_t count, int threads, Test test) {
  const double* weights = as<double>(values);
  std::atomic<bool> found = false;
  parallel_chunks(threads, count, 1 << 16, [&](std::size_t begin, std::size_t end) {
    if (!found && std::any_of(weights + begin, weights + end, test)) found = true;
  });
  return found;
}

// Equal weights say nothing, unless they are 0 or their edges repeat.
bool weights_matter(const LocalGraph& local) {
  const Block<std::byte>& block = local.matrix().block();
  const Communicator& world = local.grid().world();
  const bool has_own = !block.values.empty() && !block.values.front().empty();
  const double usual = world.max(has_own ? *as<double>(block.values.front().data()) : 0.0);
  const auto differs = [&](const Buffer<std::byte>& shard) {
    return any_weight(shard.data(), shard.size() / sizeof(double), local.grid().threads(),
                      [usual](double weight) { return weight != usual || weight == 0; });
  };
  return world.any(!block.surplus.empty() || std::ranges::any_of(block.values, differs));
}

bool fits_floats(const Adjacency& edges, int threads) {
  return std::ranges::none_of(edges.panels, [&](const Panel& panel) {
    return any_weight(panel.values, panel.rows().entries(), threads,
                      [](double weight) { return static_cast<float>(weight) != weight; });
  });
}

// The sum of `weight(panel, at)` over the block's edges that leave each local vertex. In an
// undirected graph, those that enter it do as well once the ranks have added theirs up.
template <class Sum, class Weight>
Buffer<Sum> sums_by_source(const LocalGraph& local, const Adjacency& incoming, bool is_directed,
                           Weight weight) {
  constexpr std::size_t run = 256;
  const LocalVertices& vertices = local.vertices();
  const int threads = local.grid().threads();
  // To scatter, a part needs sums of its own, so few edges get few parts.
  const std::size_t affordable = incoming.edges() / (4 * to_size(vertices.all) + 1) + 1;
  const std::size_t parts = is_directed ? std::min(affordable, to_size(threads)) : to_size(threads);
  std::vector<Buffer<Sum>> sums(is_directed ? parts : 1);
  for (Buffer<Sum>& part : sums) part = Buffer<Sum>(vertices.all);
  const auto add_row = [&](std::size_t part, LocalIndex target) {
    const Panel& panel = incoming.panel_of(target);
    const LocalIndex first = incoming.bounds_of(target)[0];
    const LocalIndex end = incoming.bounds_of(target)[1];
    if (is_directed) {
      Sum* own = sums[part].data();
      for (LocalIndex at = first; at < end; ++at) own[panel.columns[at]] += weight(panel, at);
    } else {
      Sum sum = 0;
      for (LocalIndex at = first; at < end; ++at) sum += weight(panel, at);
      sums[0][target] = sum;
    }
  };
  parallel_tasks(threads, parts, [&](std::size_t part) {
    for (std::size_t first = part * run; first < vertices.targets; first += parts * run) {
      for (std::size_t v = first; v < std::min(first + run, to_size(vertices.targets)); ++v)
        add_row(part, static_cast<LocalIndex>(v));
    }
  });
  for (const Buffer<Sum>& part : std::span(sums).subspan(1))
    parallel_for(threads, vertices.all, [&](std::size_t v) { sums[0][v] += part[v]; });
  return std::move(sums[0]);
}

Buffer<Strength> strengths_of(const Graph& graph, const LocalGraph& local,
                              const Adjacency& incoming) {
  Buffer<Strength> strengths = local.grid().world().together([&] {
    return sums_by_source<Strength>(
        local, incoming, graph.is_directed(),
        [](const Panel& panel, LocalIndex at) { return as<double>(panel.values)[at]; });
  });
  for (const std::vector<Surplus>& band : local.surplus_in(incoming)) {
    for (const auto& [target, at, value] : band) strengths[incoming.neighbors(target)[at]] += value;
  }
  local.collect(strengths);

  // A lighter repeat may have hidden an infinite weight.
  Index infinite = graph.vertices();
  for (LocalIndex i = 0; i < local.vertices().own; ++i) {
    if (std::isinf(strengths[i])) infinite = std::min(infinite, local.vertices().indices[i]);
  }
  infinite = local.grid().world().min(infinite);
  if (infinite < graph.vertices()) {
    refuse_strength(fmt::format("an edge from {} has the weight inf",
                                graph.ids().labels_of(std::array{infinite}).front()));
  }
  return strengths;
}

// The inverse of each local vertex's unit.
Buffer<double> scales_of(const LocalGraph& local, const Buffer<Strength>& strengths) {
  constexpr int widest = std::numeric_limits<double>::max_exponent - 2;
  auto scales = local.grid().world().together([&] { return Buffer<double>(strengths.size()); });
  parallel_for(local.grid().threads(), local.vertices().own, [&](std::size_t i) {
    scales[i] = std::ldexp(1.0, -std::clamp(std::ilogb(strengths[i]), -widest, widest));
  });
  local.spread(scales);
  return scales;
}

Adjacency scaled_with_repeats(const LocalGraph& local, Adjacency lightest,
                              const Buffer<double>& scales) {
  const int threads = local.grid().threads();
  Adjacency edges = reweighed<double>(
      std::move(lightest), threads,
      [&](std::size_t, LocalIndex source, double weight) { return weight * scales[source]; });
  const std::vector<std::vector<Surplus>> bands = local.surplus_in(edges);
  parallel_tasks(threads, bands.size(), [&](std::size_t band) {
    for (const auto& [target, at, value] : bands[band]) {
      Panel& panel = edges.panel_of(target);
      const std::size_t entry = *edges.bounds_of(target) + at;
      as<double>(panel.own_values.data())[entry] += value * scales[panel.columns[entry]];
    }
  });
  return edges;
}

// Leaves each vertex's share of all strength as its first rank. `scale(i)` is what the weights that
// leave own vertex i have been multiplied by.
template <class Sum, class Scale>
void share_out(const LocalGraph& local, const Buffer<Sum>& sums, Scale scale, Walk& walk) {
  const Communicator& world = local.grid().world();
  const LocalIndex own = local.vertices().own;
  const std::vector<Strength> parts =
      world.allgather(std::accumulate(sums.begin(), sums.begin() + own, Strength{0}));
  const Strength total = std::accumulate(parts.begin(), parts.end(), Strength{0});
  world.together([&] {
    walk.fractions = Buffer<double>(own);
    walk.first_ranks = Buffer<double>(own);
  });
  parallel_for(local.grid().threads(), own, [&](std::size_t i) {
    const Strength strength = sums[i];
    if (strength == 0) return;
    walk.fractions[i] = 1 / static_cast<double>(strength * scale(i));
    walk.first_ranks[i] = static_cast<double>(strength / total);
  });
}

Walk plain_walk(const Graph& graph, const LocalGraph& local) {
  Walk walk{{graph.engine(), StepType::none}};
  const Adjacency& incoming = walk.edges.incoming();
  Buffer<LocalIndex> degrees = local.grid().world().together([&] {
    return sums_by_source<LocalIndex>(local, incoming, graph.is_directed(),
                                      [](const Panel&, LocalIndex) { return 1U; });
  });
  local.collect(degrees);
  share_out(
      local, degrees, [](std::size_t) { return 1.0; }, walk);
  return walk;
}

Walk weighted_walk(const Graph& graph, const LocalGraph& local, std::optional<Type> type) {
  if (graph.has_complex_weights()) refuse_strength("the graph has a complex weight");
  const auto is_bad = [](double weight) { return !(weight >= 0) || std::isinf(weight); };
  if (const auto edge = find_weight(local, graph.ids(), is_bad)) refuse_strength(*edge);
  if (!weights_matter(local)) return plain_walk(graph, local);

  const int threads = local.grid().threads();
  const Communicator& world = local.grid().world();
  Adjacency incoming = local.incoming(Type::f64);
  graph.context().require_memory(
      static_cast<double>(incoming.edges() * (sizeof(double) + sizeof(float))),
      "weighing the edges");
  const Buffer<Strength> strengths = strengths_of(graph, local, incoming);
  const Buffer<double> scales = scales_of(local, strengths);
  incoming =
      world.together([&] { return scaled_with_repeats(local, std::move(incoming), scales); });
  const bool is_narrow = type ? type == Type::f32 : !world.any(!fits_floats(incoming, threads));
  Walk walk{{graph.engine(), is_narrow ? StepType::f32 : StepType::f64}};
  share_out(
      local, strengths, [&](std::size_t i) { return scales[i]; }, walk);
  walk.edges.own_incoming = world.together([&] {
    const auto narrowed = [](std::size_t, LocalIndex, double weight) {
      return static_cast<float>(weight);
    };
    return std::make_shared<const Adjacency>(
        is_narrow ? reweighed<float>(std::move(incoming), threads, narrowed) : std::move(incoming));
  });
  return walk;
}

// In an undirected graph, a walk without jumps would visit each vertex as often as its strength
// says. That is a better start than the jumps alone, unless the strengths differ only at a rim.
void choose_first_ranks(const Graph& graph, const PageRankOptions& options, Buffer<double>& ranks) {
  const Communicator& world = graph.context().world();
  if (!options.personal.empty()) {
    std::ranges::fill(ranks, 0);
    for (const auto& [vertex, part] : jumps_of(options, graph.ids())) {
      if (const auto own = graph.engine()->local().find(vertex)) ranks[*own] += part;
    }
    return;
  }
  const double even = 1 / static_cast<double>(graph.vertices());
  double strays = 0;
  for (const double strength : ranks) strays += std::abs(strength - even);
  const bool by_strength = !graph.is_directed() && !options.iterations &&
                           world.any(std::ranges::any_of(ranks, [](double s) { return s > 0; })) &&
                           world.broadcast(world.sum(strays), 0) >= 0.05;
  const double guessed = by_strength ? options.damping : 0;
  for (double& rank : ranks) rank = (1 - guessed) * even + guessed * rank;
}

}  // namespace

Walk walk_of(const Graph& graph, const PageRankOptions& options) {
  const LocalGraph& local = graph.engine()->local();
  const bool scheduled = is_scheduled(graph.plan().tuning);
  // A schedule's product has one type for all its values.
  const std::optional<Type> type = options.single_precision ? std::optional(Type::f32)
                                   : scheduled              ? std::optional(Type::f64)
                                                            : std::nullopt;
  Walk walk = options.unweighted ? plain_walk(graph, local) : weighted_walk(graph, local, type);
  choose_first_ranks(graph, options, walk.first_ranks);
  if (!scheduled) return walk;
  auto incoming = std::exchange(walk.edges.own_incoming, nullptr);
  if (!incoming) incoming = std::make_shared<const Adjacency>(local.incoming());
  walk.edges =
      with_schedule(walk.edges, *incoming,
                    type == Type::f32 ? code_of<PlusTimes<float>>() : code_of<PlusTimes<double>>());
  return walk;
}

std::optional<Buffer<double>> loop_gains(const Graph& graph, const Walk& walk, double damping) {
  constexpr double likely = 0.125;
  const LocalGraph& local = graph.engine()->local();
  const Adjacency& incoming = walk.edges.incoming();
  const auto chance_of = [&](LocalIndex vertex) {
    const double fraction = walk.fractions[vertex];
    if (!incoming.weight_type && fraction < likely) return 0.0;
    const auto sources = incoming.neighbors(vertex);
    const auto at = to_size(std::ranges::find(sources, vertex) - sources.begin());
    if (at == sources.size()) return 0.0;
    if (!incoming.weight_type) return fraction;
    return fraction * (incoming.weight_type == Type::f32 ? incoming.weights<float>(vertex)[at]
                                                         : incoming.weights<double>(vertex)[at]);
  };
  const Communicator& world = local.grid().world();
  auto gains = world.together([&] { return Buffer<double>(local.vertices().own); });
  std::atomic<bool> matters = false;
  parallel_chunks(local.grid().threads(), gains.size(), 4096,
                  [&](std::size_t begin, std::size_t end) {
                    double highest = 0;
                    for (std::size_t i = begin; i < end; ++i) {
                      const double chance = std::min(chance_of(static_cast<LocalIndex>(i)), 1.0);
                      gains[i] = 1 / (1 - damping * chance);
                      highest = std::max(highest, chance);
                    }
                    // Up to here, a loop is no slower than two vertices that lead only to each
                    // other.
                    if (highest > damping) matters = true;
                  });
  if (!world.any(matters.load())) return std::nullopt;
  return gains;
}

}  // namespace skerry::detail
