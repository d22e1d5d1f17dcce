#include "graph/bfs/fold.hpp"

#include <algorithm>

#include "communication/transfers.hpp"
#include "graph/bfs/preparation.hpp"
#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {

Fold::Fold(const Grid& grid, const BfsGraph& graph, BfsState& state, Reach reach)
    : row_(grid.along_row()), graph_(graph), state_(state), sent_(to_size(row_.size())) {
  if (reach == Reach::all_to_all) return;
  neighbors_ = grid.world().together([&] {
    return NeighborExchange(row_, stored_elsewhere(*graph.incoming, graph.own_row_piece),
                            state.discovery_bytes);
  });
}

void Fold::restart() {
  std::fill(sent_.begin(), sent_.end(), 0);
}

std::vector<Extent> Fold::unsent() const {
  const HostView<const LocalIndex> posted = state_.posted.read({0, sent_.size()});
  std::vector<Extent> ranges;
  for (std::size_t piece = 0; piece < sent_.size(); ++piece) {
    // After a device has failed, its own counts read as zeros and its peers' run past the end.
    const Extent part = graph_.outbox_of(static_cast<int>(piece));
    const std::size_t end = std::clamp<std::size_t>(posted[piece], sent_[piece], part.count);
    ranges.push_back({part.offset + sent_[piece], end - sent_[piece]});
  }
  return ranges;
}

std::vector<Extent> Fold::deliver() {
  const std::vector<Extent> ranges = unsent();
  std::vector<HostView<const std::byte>> loans;
  loans.reserve(ranges.size());
  for (std::size_t piece = 0; piece < ranges.size(); ++piece) {
    loans.push_back(state_.outbox.read(in_bytes(ranges[piece])));
    sent_[piece] += ranges[piece].count;
  }
  const std::vector<std::span<const std::byte>> outgoing(loans.begin(), loans.end());
  return neighbors_ ? to_neighbors(outgoing) : to_all(outgoing);
}

std::vector<Extent> Fold::to_all(std::span<const std::span<const std::byte>> outgoing) {
  std::vector<Extent> sent;
  for (const std::span<const std::byte> part : outgoing) {
    sent.push_back({0, part.size() / state_.discovery_bytes});
  }
  std::vector<Extent> received = row_.announce(sent);
  const HostView<std::byte> inbox = state_.inbox.write(in_bytes({0, received.back().end()}));
  Transfers transfers(row_);
  for (int step = 1; step < row_.size(); ++step) {
    const int behind = (row_.rank() + row_.size() - step) % row_.size();
    const int ahead = (row_.rank() + step) % row_.size();
    const Extent part = in_bytes(received[to_size(behind)]);
    transfers.receive(behind, inbox.subspan(part.offset, part.count));
    transfers.send(ahead, outgoing[to_size(ahead)]);
    transfers.pace();
  }
  transfers.wait();
  return received;
}

std::vector<Extent> Fold::to_neighbors(std::span<const std::span<const std::byte>> outgoing) {
  std::vector<std::span<const std::byte>> by_target;
  for (const int rank : neighbors_->targets()) by_target.push_back(outgoing[to_size(rank)]);
  neighbors_->start(by_target);
  std::vector<Extent> received{{}};
  for (const NeighborExchange::Arrival& arrival : neighbors_->finish()) {
    received.push_back({received.back().end(), arrival.data.size() / state_.discovery_bytes});
    std::ranges::copy(arrival.data, state_.inbox.write(in_bytes(received.back())).begin());
  }
  return received;
}

Extent Fold::in_bytes(Extent discoveries) const {
  return {discoveries.offset * state_.discovery_bytes, discoveries.count * state_.discovery_bytes};
}

}  // namespace skerry::detail
