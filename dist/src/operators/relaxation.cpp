#include "operators/relaxation.hpp"

#include "communication/leader_first.hpp"

namespace skerry::detail {

Relaxation::Relaxation(const LocalGraph& graph, Adjacency outgoing, const Rules& rules)
    : graph_(graph), outgoing_(std::move(outgoing)), type_(rules.type) {
  const Adjacency* incoming = rules.reach ? list_incoming() : nullptr;
  if (incoming != nullptr) first_cutoff_ = {rules.reach, outgoing_.edges()};
  compile_leader_first(grid_, [&] {
    Device& device = grid_.device();
    offered_ = Buffer<Way>(exchange_.channels());
    offered_parents_ = Buffer<Index>(grid_.shape().columns > 1 ? exchange_.channels() : 0);
    labels_ = std::make_unique<Array<Index>>(device, vertices_.all + offered_parents_.size());
    std::ranges::copy(vertices_.indices, labels_->write({0, vertices_.all}).begin());
    distances_ = std::make_unique<Bytes>(device, vertices_.own * bytes_of(type_));
    parents_ = std::make_unique<Array<Index>>(device, vertices_.own);
    state_ = std::make_unique<PathState>(device, vertices_.all, type_);
    state_->cutoff = first_cutoff_;
    kernels_ = device.path_kernels({vertices_, outgoing_, type_, rules.weight, rules.width,
                                    rules.rounds_up, offered_.size(), *labels_, *distances_,
                                    *parents_, *state_, incoming ? *incoming : outgoing_,
                                    graph_.matrix().made_symmetric && graph_.has_whole_rows()});
  });
}

const Adjacency* Relaxation::list_incoming() {
  if (vertices_.is_alone && graph_.matrix().made_symmetric) return &outgoing_;
  const std::size_t bytes = outgoing_.edges() * (sizeof(LocalIndex) + bytes_of(type_));
  const std::size_t room = std::min(grid_.context().free_memory(), grid_.device_info().memory);
  if (grid_.world().any(4 * bytes > room)) return nullptr;
  incoming_ = graph_.incoming(type_);
  return &incoming_;
}

void Relaxation::start(Rounds& rounds, std::span<const Way> ways) {
  has_result_ = false;
  rounds.compute("reset", [&] {
    state_->cutoff = first_cutoff_;
    kernels_->clear();
    kernels_->offer(ways);
  });
}

bool Relaxation::advance(Rounds& rounds) {
  double nearest = highest<double>;
  rounds.compute("find bucket", [&] { nearest = kernels_->nearest(); });
  if (!vertices_.is_alone)
    nearest = rounds.communicate("agree", [&] { return grid_.world().min(nearest); });
  if (nearest == highest<double>) return false;
  rounds.compute("relax", [&] { kernels_->relax(nearest); });
  if (!vertices_.is_alone) exchange(rounds);
  rounds.next();
  return true;
}

void Relaxation::exchange(Rounds& rounds) {
  rounds.compute("post", [&] {
    exchange_.prepare_each(kernels_->relaxed(), [&](const Way& way) {
      if (way.vertex >= vertices_.targets) return;
      // Only the owner needs a parent, and that of a ghost is always a local vertex.
      const Index parent = way.vertex < vertices_.own ? unreached : vertices_.indices[way.parent];
      exchange_.post(Offer{way.vertex, way.distance, parent});
    });
  });
  std::size_t count = 0;
  rounds.communicate("exchange", [&] {
    exchange_.exchange<Offer>([&](const Offer& offer, LocalIndex channel) {
      if (offer.vertex < vertices_.own) offered_parents_[channel] = offer.parent;
      offered_[count++] = {offer.vertex, vertices_.all + channel, offer.distance};
    });
  });
  rounds.compute("accept", [&] { kernels_->offer({offered_.data(), count}); });
}

void Relaxation::finish(Rounds& rounds) {
  rounds.compute("reorder", [&] {
    std::ranges::copy(offered_parents_,
                      labels_->write({vertices_.all, offered_parents_.size()}).begin());
    kernels_->finish();
  });
  rounds.wait();
  has_result_ = true;
}

Buffer<double> Relaxation::distances() const {
  return copy_reals(grid_, *distances_, type_, has_result_);
}

Buffer<Index> Relaxation::parents() const {
  return copy_result<Index, Index>(grid_, *parents_, has_result_);
}

}  // namespace skerry::detail
