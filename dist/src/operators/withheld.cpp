#include "operators/withheld.hpp"

#include <cmath>
#include "communication/transfers.hpp"

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

// Rounded down.
template <class T>
float lightest_of(const Adjacency& edges, LocalIndex vertex) {
  const T* weights = edges.weights<T>(vertex);
  if (weights == nullptr) return 1;
  T least = highest<T>;
  for (const T weight : std::span(weights, edges.neighbors(vertex).size()))
    least = std::min(least, weight);
  return std::nextafter(static_cast<float>(std::min<T>(least, std::numeric_limits<float>::max())),
                        lowest<float>);
}

}  // namespace

Withheld::Withheld(const LocalGraph& graph, const Adjacency& outgoing, BlockSide sources,
                   GhostExchange& exchange)
    : graph_(graph) {
  const Communicator& world = graph.grid().world();
  const GhostSide& ghosts = graph.side(sources);
  Buffer<float> of_ghosts;
  Buffer<float> of_places;
  world.together([&] {
    distances_ = Buffer<double>(graph.vertices().own);
    packed_ = Buffer<std::byte>(
        std::max(graph.targets().places.size(), graph.sources().places.size()) * sizeof(double));
    arrived_ = Buffer<std::byte>(
        std::max(graph.targets().numbers().count, graph.sources().numbers().count) *
        sizeof(double));
    of_ghosts = Buffer<float>(ghosts.numbers().count);
    of_places = Buffer<float>(ghosts.places.size());
    const auto lightest =
        outgoing.weight_type == Type::f32 ? lightest_of<float> : lightest_of<double>;
    parallel_for(graph.grid().threads(), of_ghosts.size(), [&](std::size_t i) {
      of_ghosts[i] = lightest(outgoing, static_cast<LocalIndex>(ghosts.first + i));
    });
  });
  if (ghosts.is_remote()) ghosts.fold(of_ghosts.data(), of_places.data(), sizeof(float));
  world.together([&] { exchange.set_lengths(ghosts, of_places); });
}

void Withheld::forget() {
  std::ranges::fill(distances_, highest<double>);
}

void Withheld::deliver(VertexData& values) {
  const int threads = graph_.grid().threads();
  const auto bytes = values.values.update({0, values.values.size()});
  const auto deliver_as = [&]<class T>(T) {
    for (const BlockSide which : block_sides) {
      const GhostSide& side = graph_.side(which);
      if (!side.is_remote()) continue;
      T* packed = as<T>(packed_.data());
      T* arrived = as<T>(arrived_.data());
      T* ghosts = as<T>(bytes.data()) + side.first;
      parallel_for(threads, side.places.size(),
                   [&](std::size_t i) { packed[i] = static_cast<T>(distances_[side.places[i]]); });
      Transfers transfers(side.owners);
      side.expand(packed, arrived, sizeof(T), transfers);
      transfers.wait();
      parallel_for(threads, side.numbers().count,
                   [&](std::size_t i) { ghosts[i] = std::min(ghosts[i], arrived[i]); });
    }
  };
  values.type == StepType::f32 ? deliver_as(float{}) : deliver_as(double{});
}

}  // namespace skerry::detail
