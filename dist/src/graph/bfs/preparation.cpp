#include "graph/bfs/preparation.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

#include "skerry/detail/bfs_kernels.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

// A stored row of a block, as its owner hears of it.
struct StoredRow {
  LocalIndex place;
  LocalIndex length;
};

// Called with a rank, and some of this rank's places that the rank stores.
using HearStoredRows = std::function<void(int, std::span<const StoredRow>)>;

// Collective. `owners` are the ranks whose pieces make up the rows of `pattern`. Returns the global
// index of each stored row, by slot, and lets each owner `hear` who stores its places.
Buffer<Index> meet_owners(const Pattern& pattern, const Communicator& owners,
                          const Distribution& distribution, const HearStoredRows& hear) {
  const Communicator& world = distribution.grid().world();
  const int threads = distribution.grid().threads();
  const std::size_t stored = pattern.stored.size();
  const auto rows = world.together([&] { return pattern.stored.list(); });
  auto indices = world.together([&] { return Buffer<Index>(stored); });

  Router router(owners, threads);
  const auto meet = [&](std::size_t first, std::size_t count) {
    const auto arrived = router.send(
        count, [&](std::size_t i) { return pattern.rows.piece_of(rows[first + i]); },
        [&](std::size_t i, int) {
          const auto slot = static_cast<LocalIndex>(first + i);
          return StoredRow{pattern.rows.place_of(rows[slot]),
                           static_cast<LocalIndex>(pattern.row_at(slot).size())};
        });
    owners.together([&] {
      for (int rank = 0; rank < owners.size(); ++rank) {
        const Extent part = router.received()[to_size(rank)];
        if (part.count > 0) hear(rank, arrived.subspan(part.offset, part.count));
      }
    });
    router.reply([&](std::size_t k) { return distribution.index_at(arrived[k].place); },
                 [&](std::size_t i, Index index) { indices[first + i] = index; });
  };
  world.together([&] { in_batches(owners, threads, stored, meet); });
  return indices;
}

void label_alone(BfsGraph& block, const Distribution& vertices) {
  const Pattern& outgoing = *block.outgoing;
  block.labels = PackedLabels(outgoing.stored.size() * block.label_bytes);
  const auto label_as = [&]<class Label>(Label* labels) {
    for (const Shard& shard : outgoing.shards) {
      const std::size_t first_word = shard.first_row / word_bits;
      const std::size_t words = words_for(shard.end_row) - first_word;
      parallel_shares(threads_for(words * word_bits, vertices.grid().threads()), words,
                      [&](std::size_t, std::size_t begin, std::size_t end) {
                        const LocalIndex* offsets = shard.offsets.data();
                        const LocalIndex first_slot = shard.first_slot;
                        const std::size_t slots = shard.offsets.size() - 1;
                        LocalIndex* degrees = block.degrees.data();
                        outgoing.stored.for_each_in(
                            {first_word + begin, end - begin},
                            [&](LocalIndex place, LocalIndex slot) {
                              const LocalIndex own = slot - first_slot;
                              if (own >= slots) return;  // Shards can share a word.
                              labels[slot] = static_cast<Label>(vertices.position_at(place));
                              degrees[place] = offsets[own + 1] - offsets[own];
                            });
                      });
    }
  };
  block.label_bytes == sizeof(Index)
      ? label_as(reinterpret_cast<Index*>(block.labels.data()))
      : label_as(reinterpret_cast<std::int32_t*>(block.labels.data()));
}

// Fetches the columns' labels. Their owners learn on the way who stores how many of their edges.
void label_columns(PreparedBfs& prepared, const Graph& graph, BfsVariant variant) {
  BfsGraph& block = prepared.graph;
  const Grid& grid = graph.grid();
  block.degrees = grid.world().together([&] { return Buffer<LocalIndex>(block.places()); });
  prepared.wanted_by.resize(to_size(grid.shape().rows));

  if (grid.world().size() == 1)
    return grid.world().together([&] { label_alone(block, graph.distribution()); });

  const auto hear = [&](int rank, std::span<const StoredRow> rows) {
    for (const auto [place, length] : rows) {
      block.degrees[place] += std::min(length, ~block.degrees[place]);
    }
    if (variant != BfsVariant::lockstep || rank == block.own_column_piece) return;
    Buffer<Word>& wanted = prepared.wanted_by[to_size(rank)];
    if (wanted.empty()) wanted = Buffer<Word>(words_for(block.places()));
    for (const StoredRow row : rows) set_bit(wanted.data(), row.place);
  };
  const Buffer<Index> indices =
      meet_owners(*block.outgoing, grid.along_column(), graph.distribution(), hear);
  block.labels = grid.world().together([&] { return make_labels(indices, block.label_bytes); });
}

void describe_own_piece(BfsGraph& block, const Distribution& vertices, int threads) {
  block.word_degrees = Buffer<LocalIndex>(words_for(block.places()));
  parallel_for(threads, block.word_degrees.size(), [&](std::size_t word) {
    const LocalIndex* first = &block.degrees[word * word_bits];
    const auto sum = std::accumulate(first, first + word_bits, std::uint64_t{word_bits / 2});
    block.word_degrees[word] = static_cast<LocalIndex>(sum / word_bits);
  });
  block.place_by_position = Buffer<LocalIndex>(vertices.piece_size());
  parallel_for(threads, block.place_by_position.size(), [&](std::size_t position) {
    const LocalIndex place = vertices.place_of(static_cast<LocalIndex>(position));
    block.place_by_position[position] = place < vertices.active_places() ? place : block.places();
  });
}

}  // namespace

std::vector<std::size_t> stored_elsewhere(const Pattern& pattern, int own_piece) {
  std::vector<std::size_t> counts(to_size(pattern.rows.pieces));
  for (int piece = 0; piece < pattern.rows.pieces; ++piece) {
    if (piece == own_piece) continue;
    counts[to_size(piece)] = pattern.stored.slots_in(pattern.rows.words_of(piece)).count;
  }
  return counts;
}

PreparedBfs prepare_bfs(const Graph& graph, BfsVariant variant, bool wide_labels) {
  const Grid& grid = graph.grid();
  const Distribution& vertices = graph.distribution();
  const int threads = grid.threads();

  PreparedBfs prepared;
  BfsGraph& block = prepared.graph;
  block.outgoing = &graph.outgoing();
  // A search that only pushes, on a single rank, takes nothing of the rows but their axis.
  const bool only_pushes = variant == BfsVariant::lockstep && grid.world().size() == 1;
  block.incoming = only_pushes ? block.outgoing : &graph.matrix().block().pattern;
  block.own_row_piece = grid.along_row().rank();
  block.own_column_piece = grid.along_column().rank();
  block.is_in_order = grid.world().size() == 1 && !vertices.is_reordered();
  const bool wide = wide_labels || graph.vertices() > std::numeric_limits<std::int32_t>::max();
  block.label_bytes = wide ? sizeof(std::int64_t) : sizeof(std::int32_t);

  const auto outbox =
      Communicator::back_to_back(stored_elsewhere(*block.incoming, block.own_row_piece));
  prepared.arrivals = grid.along_row().announce(outbox).back().end();

  const std::size_t bytes_per_row = BfsGraph::head_count * (sizeof(LocalIndex) + block.label_bytes);
  graph.context().require_memory(
      static_cast<double>(BfsState::footprint(block, vertices.piece_size(), prepared.arrivals) +
                          block.incoming->stored.size() * bytes_per_row),
      "preparing the search");

  label_columns(prepared, graph, variant);
  grid.world().together([&] {
    describe_own_piece(block, vertices, threads);
    if (variant == BfsVariant::direction_optimizing) block.make_heads(threads);
    if (variant == BfsVariant::lockstep && block.is_in_order)
      block.stencil = Stencil::of(*block.outgoing, threads);
  });
  return prepared;
}

}  // namespace skerry::detail
