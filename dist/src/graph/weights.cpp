#include "graph/weights.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>

#include "algebra/blocks.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/semiring.hpp"

namespace skerry::detail {
namespace {

struct WeightedEdge {
  std::array<Index, 2> ends;
  double weight;
};

std::span<const double> weights_in(const Buffer<std::byte>& shard) {
  return {as<double>(shard.data()), shard.size() / sizeof(double)};
}

std::optional<WeightedEdge> find_own(const LocalGraph& graph, bool (*is_of_kind)(double),
                                     Loops loops = Loops::counted) {
  const MatrixData& matrix = graph.matrix();
  const Pattern& pattern = matrix.block().pattern;
  for (std::size_t i = 0; i < matrix.block().values.size(); ++i) {
    const auto weights = weights_in(matrix.block().values[i]);
    std::atomic<bool> has_one = false;
    parallel_for(graph.grid().threads(), weights.size(), [&](std::size_t at) {
      if (is_of_kind(weights[at])) has_one = true;
    });
    if (!has_one) continue;
    const Shard& shard = pattern.shards[i];
    const Buffer<LocalIndex> rows = pattern.stored.list();
    const Buffer<Index>& indices = graph.vertices().indices;
    for (std::size_t at = 0, after = 0; at < weights.size(); ++at) {
      if (!is_of_kind(weights[at])) continue;
      while (shard.offsets[after] <= at) ++after;
      std::array ends{indices[graph.sources().number_of(shard.columns[at])],
                      indices[graph.targets().number_of(rows[shard.first_slot + after - 1])]};
      if (graph.is_by_sources()) std::ranges::reverse(ends);
      if (ends[0] != ends[1] || loops == Loops::counted) return WeightedEdge{ends, weights[at]};
    }
  }
  return std::nullopt;
}

// Of a sample of the weights above 0. No few huge ones can sway it.
double weight_quantile(const LocalGraph& graph, double share) {
  std::vector<double> sample;
  for (const Buffer<std::byte>& shard : graph.matrix().block().values) {
    const auto weights = weights_in(shard);
    for (std::uint64_t i = 0; i < std::min<std::size_t>(weights.size(), 1024); ++i) {
      const double weight = weights[mix(i) % weights.size()];
      if (weight > 0 && std::isfinite(weight)) sample.push_back(weight);
    }
  }
  std::ranges::sort(sample);
  const auto at = static_cast<std::size_t>(share * static_cast<double>(sample.size()));
  const double quantile = graph.grid().world().max(sample.empty() ? 0 : sample[at]);
  return quantile > 0 ? quantile : 1;
}

// Positive doubles are ordered as their bits are, which compare far sooner one after the other.
WeightRange widened(WeightRange range, std::span<const double> weights) {
  constexpr auto infinity = std::bit_cast<std::uint64_t>(highest<double>);
  std::uint64_t least = std::bit_cast<std::uint64_t>(range.lightest) - 1;
  auto most = std::bit_cast<std::uint64_t>(range.heaviest);
  for (const double weight : weights) {
    std::uint64_t bits = std::bit_cast<std::uint64_t>(weight);
    if (bits >= infinity) [[unlikely]] {
      range.is_plain &= weight >= 0;
      bits = std::isfinite(weight) ? std::bit_cast<std::uint64_t>(-weight) : 0;
    }
    least = std::min(least, bits - 1);  // A zero wraps around.
    most = std::max(most, bits);
  }
  return {std::bit_cast<double>(least + 1), std::bit_cast<double>(most), range.is_plain};
}

struct Degrees {
  double mean;
  double root_mean_square;
};

// Of the vertices that have an edge. The same on all ranks.
Degrees degrees_of(const LocalGraph& graph) {
  const Pattern& pattern = graph.matrix().block().pattern;
  const Communicator& world = graph.grid().world();
  double squares = 0;
  for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot)
    squares += std::pow(static_cast<double>(pattern.row_at(slot).size()), 2);
  const auto vertices = static_cast<double>(world.sum(graph.matrix().rows->active_places()) + 1);
  const Degrees degrees{static_cast<double>(world.sum(pattern.entries())) / vertices,
                        std::sqrt(graph.grid().shape().columns * world.sum(squares) / vertices)};
  return world.broadcast(degrees, 0);
}

// A bucket should be about as wide as the lightest edge of a vertex. Where degrees are skewed, most
// edges lie at hubs but most vertices are none, so it goes by a degree between the two.
double bucket_width_for(const LocalGraph& graph, const Degrees& degrees, double median) {
  const double degree = degrees.root_mean_square;
  // With few edges, few paths can overtake each other, and narrow buckets would be nearly empty.
  const double slack = std::clamp(16 / (degree + 1e-9), 1.0, 6.0);
  // On roads most of a route's length lies in a few long edges.
  const double typical =
      slack > 2 ? std::clamp(weight_quantile(graph, 0.85) / 1.7, median, 4 * median) : median;
  return std::clamp(2 * slack * typical / std::clamp(degree, 1.0, 2048.0), 1e-300, 1e300);
}

// With the ten lightest edges of each vertex, a search fills a random graph; hubs need fewer. That
// helps only if most edges are heavier.
std::optional<double> reach_for(const LocalGraph& graph, const Degrees& degrees, double median) {
  const double share = 10 / std::sqrt(degrees.mean * degrees.root_mean_square + 1);
  if (share > 0.4) return std::nullopt;
  const double reach = weight_quantile(graph, share);
  return reach < median ? std::optional(reach) : std::nullopt;
}

}  // namespace

std::optional<std::string> find_weight(const LocalGraph& graph, const IdTable& ids,
                                       bool (*is_of_kind)(double), Loops loops) {
  const Communicator& world = graph.grid().world();
  const auto own = world.together([&] { return find_own(graph, is_of_kind, loops); });
  const int finder = world.min(own ? world.rank() : world.size());
  if (finder == world.size()) return std::nullopt;
  const WeightedEdge edge = world.broadcast(own.value_or(WeightedEdge{}), finder);
  const std::vector<std::string> ends = ids.labels_of(edge.ends);
  return fmt::format("the edge from {} to {} has the weight {}", ends[0], ends[1], edge.weight);
}

std::optional<std::string> require_path_weights(const Graph& graph, const LocalGraph& local,
                                                const WeightRange& range, bool single_precision) {
  const auto refuse = [&](bool (*is_bad)(double), const char* reason) {
    if (const auto edge = find_weight(local, graph.ids(), is_bad))
      throw Error(Fault::bad_input, fmt::format("{}, {}", *edge, reason));
  };
  require(!graph.has_complex_weights(), "shortest paths need real weights, not complex ones");
  if (!range.is_plain)
    refuse([](double weight) { return !(weight > lowest<double>); }, "which no path can have");
  if (single_precision && range.heaviest > std::numeric_limits<float>::max()) {
    refuse(
        [](double weight) { return std::isinf(static_cast<float>(weight)) != std::isinf(weight); },
        "which is too large for single precision, and overflows it");
  }
  if (range.is_plain) return std::nullopt;
  return find_weight(local, graph.ids(), [](double weight) { return weight < 0; });
}

WeightRange weight_range(const LocalGraph& graph) {
  const int threads = graph.grid().threads();
  std::vector<WeightRange> parts(to_size(threads), {highest<double>, 0});
  for (const Buffer<std::byte>& shard : graph.matrix().block().values) {
    const auto weights = weights_in(shard);
    parallel_shares(threads_for(weights.size(), threads), weights.size(),
                    [&](std::size_t part, std::size_t begin, std::size_t end) {
                      parts[part] = widened(parts[part], weights.subspan(begin, end - begin));
                    });
  }
  const Communicator& world = graph.grid().world();
  const WeightRange range{world.min(std::ranges::min(parts, {}, &WeightRange::lightest).lightest),
                          world.max(std::ranges::max(parts, {}, &WeightRange::heaviest).heaviest),
                          !world.any(!std::ranges::all_of(parts, &WeightRange::is_plain))};
  return range.heaviest > 0 ? range : WeightRange{1, 1, range.is_plain};
}

bool has_whole_weights(const LocalGraph& graph) {
  const auto has_fraction = [](double weight) { return weight != std::trunc(weight); };
  const Communicator& world = graph.grid().world();
  return !world.any(world.together([&] { return find_own(graph, has_fraction).has_value(); }));
}

void require_finite_distances(const LocalGraph& graph, const IdTable& ids,
                              std::span<const double> owned, Type type) {
  const Communicator& world = graph.grid().world();
  auto distances = world.together([&] { return Buffer<double>(owned); });
  if (const Migration* migration = graph.distribution().migration())
    migration->to_holders(reinterpret_cast<std::byte*>(distances.data()), sizeof(double));
  const LocalVertices& vertices = graph.vertices();
  Index witness = unreached;
  auto is_reached = world.together([&] { return Buffer<LocalIndex>(vertices.all); });
  for (std::size_t position = 0; position < distances.size(); ++position) {
    const LocalIndex place = vertices.places[position];
    is_reached[place] = distances[position] < highest<double> ? 1 : 0;
    if (distances[position] == lowest<double>) witness = std::max(witness, vertices.indices[place]);
  }
  graph.spread(is_reached);
  const Adjacency incoming = graph.incoming(Type::f64);
  for (LocalIndex vertex = 0; vertex < vertices.targets; ++vertex) {
    if (is_reached[vertex] != 0) continue;
    const auto* weights = incoming.weights<double>(vertex);
    for (const LocalIndex from : incoming.neighbors(vertex)) {
      const double weight = weights != nullptr ? *weights++ : 1;
      if (is_reached[from] != 0 && weight < highest<double>)
        witness = std::max(witness, vertices.indices[vertex]);
    }
  }
  witness = world.max(witness);
  if (witness == unreached) return;
  throw Error(
      Fault::bad_input,
      fmt::format("the distance of the vertex {} overflows {} precision; scale the weights down",
                  ids.labels_of({&witness, 1}).front(), type == Type::f32 ? "single" : "double"));
}

double choose_bucket_width(const LocalGraph& graph) {
  const Degrees degrees = degrees_of(graph);
  return bucket_width_for(graph, degrees, weight_quantile(graph, 0.5));
}

DistanceScales choose_scales(const LocalGraph& graph) {
  const Degrees degrees = degrees_of(graph);
  const double median = weight_quantile(graph, 0.5);
  return {bucket_width_for(graph, degrees, median), reach_for(graph, degrees, median)};
}

}  // namespace skerry::detail
