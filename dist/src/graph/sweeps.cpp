#include "graph/sweeps.hpp"

#include "communication/leader_first.hpp"
#include "operators/scheduled_edges.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

template <class T>
const SemiringCode& path_code(bool rounds_up) {
  return rounds_up ? code_of<MinPlusRoundedUp<T>>() : code_of<MinPlus<T>>();
}

template <class T>
void set_distances(Bytes& distances, std::span<const Way> ways, int threads) {
  const HostView<std::byte> bytes = distances.write({0, distances.size()});
  T* values = as<T>(bytes.data());
  parallel_for(threads, bytes.size() / sizeof(T), [&](std::size_t i) { values[i] = highest<T>; });
  for (const Way& way : ways) values[way.vertex] = static_cast<T>(way.distance);
}

template <class T, class Claim>
Buffer<T> field_of(const Grid& grid, const std::optional<Buffer<Claim>>& claims, T Claim::*field) {
  require(claims.has_value(), "there is no result before the first run");
  return grid.world().together([&] {
    Buffer<T> values(claims.value().size());
    std::ranges::transform(claims.value(), values.begin(), field);
    return values;
  });
}

}  // namespace

Sweeps::Sweeps(const LocalGraph& graph, Adjacency incoming, Type type, bool rounds_up)
    : graph_(graph),
      incoming_(std::move(incoming)),
      code_(type == Type::f32 ? path_code<float>(rounds_up) : path_code<double>(rounds_up)) {
  require(grid_.plan().device.kind != DeviceKind::hybrid,
          "shortest paths with a schedule run on one processor; give --device cpu or opencl");
  product_ = schedule_edges(graph, incoming_, code_);
  if (grid_.shape().rows > 1) sources_.emplace(grid_, graph.sources(), code_);
  if (grid_.shape().columns > 1) targets_.emplace(grid_, graph.targets(), code_);
  compile_leader_first(grid_, [&] {
    Device& device = grid_.device();
    distances_ = std::make_unique<Bytes>(device, vertices_.all * bytes_of(type));
    sums_ = std::make_unique<Bytes>(device, vertices_.targets * bytes_of(type));
    offers_ = std::make_unique<Bytes>(device, sums_->size());
    witnesses_ = std::make_unique<Array<Witness>>(device, vertices_.targets);
    kernels_ = device.sweep_kernels(
        {vertices_, incoming_, code_, rounds_up, *distances_, *sums_, *offers_, *witnesses_});
  });
}

void Sweeps::start(Rounds& rounds, std::span<const Way> ways) {
  result_.reset();
  rounds.compute("reset", [&] {
    const auto set = code_.type == Type::f32 ? set_distances<float> : set_distances<double>;
    set(*distances_, ways, grid_.threads());
    set(*offers_, ways, grid_.threads());
    const HostView<Witness> witnesses = witnesses_->write({0, vertices_.targets});
    std::ranges::fill(witnesses, Witness{});
    for (const Way& way : ways) witnesses[way.vertex].parent = way.parent;
  });
}

bool Sweeps::advance(Rounds& rounds) {
  if (sources_) rounds.communicate("expand", [&] { sources_->expand(*distances_); });
  rounds.compute("relax", [&] {
    product_->multiply(*distances_, *sums_);
    kernels_->find_witnesses(static_cast<LocalIndex>(rounds.count() + 1));
  });
  if (targets_) rounds.communicate("fold", [&] { targets_->fold(*sums_); });
  bool fell = false;
  rounds.compute("accept", [&] { fell = kernels_->accept_sums(); });
  rounds.next();
  return rounds.communicate("agree", [&] { return grid_.world().any(fell); });
}

Buffer<Sweeps::Claim> Sweeps::read_claims() const {
  Buffer<Claim> claims(vertices_.targets);
  const auto offers = offers_->read({0, offers_->size()});
  const auto witnesses = witnesses_->read({0, claims.size()});
  parallel_for(grid_.threads(), claims.size(), [&](std::size_t i) {
    const double distance =
        code_.type == Type::f32 ? as<float>(offers.data())[i] : as<double>(offers.data())[i];
    const bool is_own = i < vertices_.own;
    claims[is_own ? vertices_.positions[i] : i] = {
        distance, distance < highest<double> ? vertices_.indices[witnesses[i].parent] : unreached,
        witnesses[i].round, 0};
  });
  return claims;
}

void Sweeps::finish(Rounds& rounds) {
  const Communicator& world = grid_.world();
  const Partition& partition = graph_.partition();
  Buffer<Claim> claims;
  rounds.compute("reorder", [&] { claims = read_claims(); });
  rounds.wait();
  Router router(world, grid_.threads());
  const auto settle = [&](std::size_t first, std::size_t count) {
    first += vertices_.own;
    const Index* indices = &vertices_.indices[first];
    const auto arrived = router.send(
        count, [&](std::size_t i) { return partition.owner(indices[i]); },
        [&](std::size_t i, int owner) {
          Claim claim = claims[first + i];
          claim.position = partition.position(indices[i], owner);
          return claim;
        });
    for (const Claim& claim : arrived) {
      Claim& best = claims[claim.position];
      if (std::pair(claim.distance, claim.round) < std::pair(best.distance, best.round))
        best = claim;
    }
  };
  rounds.communicate("parents", [&] {
    in_batches(world, grid_.threads(), vertices_.targets - vertices_.own, settle);
  });
  claims.truncate(vertices_.own);
  result_ = std::move(claims);
}

Buffer<double> Sweeps::distances() const {
  return field_of(grid_, result_, &Claim::distance);
}

Buffer<Index> Sweeps::parents() const {
  return field_of(grid_, result_, &Claim::parent);
}

}  // namespace skerry::detail
