#pragma once

#include <optional>
#include <span>
#include <vector>

#include "communication/neighbor_exchange.hpp"
#include "skerry/detail/bfs_kernels.hpp"
#include "skerry/grid.hpp"

namespace skerry::detail {

/// The fold: takes the outbox along the grid row to the owners' inboxes.
class Fold {
 public:
  enum class Reach { all_to_all, neighbors };

  /// Collective.
  Fold(const Grid& grid, const BfsGraph& graph, BfsState& state, Reach reach);

  void restart();

  /// Each piece's discoveries that have not been sent yet, as ranges of the outbox.
  std::vector<Extent> unsent() const;

  /// Collective over the grid row. Returns what each rank sent, as ranges of the inbox that lie
  /// back to back.
  std::vector<Extent> deliver();

 private:
  std::vector<Extent> to_all(std::span<const std::span<const std::byte>> outgoing);
  std::vector<Extent> to_neighbors(std::span<const std::span<const std::byte>> outgoing);
  Extent in_bytes(Extent discoveries) const;

  const Communicator& row_;
  const BfsGraph& graph_;
  BfsState& state_;
  std::vector<std::size_t> sent_;  // By piece, since the search began.
  std::optional<NeighborExchange> neighbors_;
};

}  // namespace skerry::detail
