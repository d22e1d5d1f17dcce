// A LocalGraph's edges, by their targets or by their sources. What lists them takes the block's
// rows for the targets, which makes no difference on the single rank where they may not be.

#include <array>

#include "algebra/blocks.hpp"
#include "operators/local_graph.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail {
namespace {

// With room for rows of these lengths, in as few panels as the device allows.
Adjacency with_room(const MatrixData& matrix, std::span<const LocalIndex> lengths,
                    std::optional<Type> weights) {
  const std::size_t limit = weights ? matrix.panel_limit() : matrix.shard_limit();
  Adjacency adjacency;
  for (const Extent rows : ranges_within(lengths, std::min(limit, std::size_t{1} << 31))) {
    adjacency.panels.push_back(Panel::with_room(
        rows.offset, static_cast<LocalIndex>(lengths.size()),
        lengths.subspan(rows.offset, rows.count), weights ? bytes_of(*weights) : 0));
  }
  return adjacency;
}

void set_weight(Panel& panel, std::size_t at, Type type, double weight) {
  if (type == Type::f32) {
    as<float>(panel.own_values.data())[at] = static_cast<float>(weight);
  } else {
    as<double>(panel.own_values.data())[at] = weight;
  }
}

// Where a rank owns all its rows, their local numbers are places. So a shard needs only offsets for
// its empty rows too, and new numbers for its columns unless the rank is alone.
Adjacency view_of(const LocalGraph& graph, std::optional<Type> weights) {
  const MatrixData& matrix = graph.matrix();
  const LocalIndex vertices = graph.vertices().all;
  const Pattern& pattern = matrix.block().pattern;
  const int threads = matrix.grid().threads();
  Adjacency adjacency;
  for (std::size_t i = 0; i < pattern.shards.size(); ++i) {
    const Shard& shard = pattern.shards[i];
    const LocalIndex first = i == 0 ? 0 : shard.first_row;
    const LocalIndex end =
        i + 1 < pattern.shards.size() ? pattern.shards[i + 1].first_row : vertices;
    Panel& panel = adjacency.panels.emplace_back(Panel::empty({first, end - first}, vertices));
    const std::size_t rows = panel.offsets.size();
    parallel_shares(
        threads_for(rows, threads), rows, [&](std::size_t, std::size_t begin, std::size_t stop) {
          const std::size_t stored = std::clamp<std::size_t>(shard.end_row - first, begin, stop);
          std::fill(&panel.offsets[stored], &panel.offsets[stop], shard.offsets.end()[-1]);
          if (begin == stored) return;
          LocalIndex slot =
              pattern.stored.slot(static_cast<LocalIndex>(first + begin)) - shard.first_slot;
          for (std::size_t k = begin; k < stored; ++k) {
            panel.offsets[k] = shard.offsets[slot];
            slot += pattern.stored.contains(static_cast<LocalIndex>(first + k)) ? 1U : 0U;
          }
        });
    panel.columns = shard.columns.data();
    if (!graph.vertices().is_alone) {
      panel.own_columns = Buffer<LocalIndex>(panel.rows().entries());
      parallel_for(threads, panel.own_columns.size(), [&](std::size_t at) {
        panel.own_columns[at] = graph.sources().number_of(shard.columns[at]);
      });
      panel.columns = panel.own_columns.data();
    }
    if (!weights) continue;
    panel.values = matrix.block().values[i].data();
    if (weights == Type::f64) continue;
    panel.own_values = Buffer<std::byte>(panel.rows().entries() * sizeof(float));
    parallel_for(threads, panel.rows().entries(), [&](std::size_t at) {
      set_weight(panel, at, Type::f32, as<double>(panel.values)[at]);
    });
    panel.values = panel.own_values.data();
  }
  return adjacency;
}

// The block's rows, with local numbers.
Adjacency by_rows(const LocalGraph& graph, std::optional<Type> weights) {
  const MatrixData& matrix = graph.matrix();
  const Pattern& pattern = matrix.block().pattern;
  const int threads = matrix.grid().threads();
  Buffer<LocalIndex> targets = pattern.stored.list();
  Buffer<LocalIndex> lengths(graph.vertices().all);
  parallel_for(threads, targets.size(), [&](std::size_t slot) {
    targets[slot] = graph.targets().number_of(targets[slot]);
    lengths[targets[slot]] =
        static_cast<LocalIndex>(pattern.row_at(static_cast<LocalIndex>(slot)).size());
  });
  Adjacency adjacency = with_room(matrix, lengths, weights);
  const GhostSide& sources = graph.sources();
  parallel_chunks(threads, targets.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t slot = begin; slot < end; ++slot) {
      const BlockRow row = row_at(matrix, static_cast<LocalIndex>(slot));
      Panel& panel = adjacency.panel_of(targets[slot]);
      const std::size_t first = panel.offsets[targets[slot] - panel.first_row];
      for (std::size_t at = 0; at < row.columns.size(); ++at) {
        panel.own_columns[first + at] = sources.number_of(row.columns[at]);
        if (weights) set_weight(panel, first + at, *weights, as<double>(row.values)[at]);
      }
    }
  });
  return adjacency;
}

// Puts edges into the rows of their sources. Those lie all over, so it gathers a few edges, and
// asks for all their places before it writes to any.
class Scatter {
 public:
  struct Edge {
    LocalIndex source;
    LocalIndex target;
    double weight;
  };

  // `before` has, for each source, how many entries of its row are not this one's to fill.
  Scatter(Adjacency& adjacency, std::span<LocalIndex> before, std::optional<Type> weights)
      : adjacency_(adjacency), next_(before), weights_(weights) {
    for (LocalIndex vertex = 0; vertex < next_.size(); ++vertex)
      next_[vertex] += *adjacency.bounds_of(vertex);
  }

  void add(const Edge& edge) {
    prefetch(&next_[edge.source]);
    edges_[count_++] = edge;
    if (count_ == edges_.size()) flush();
  }

  void flush() {
    std::array<LocalIndex, batch> places;
    for (std::size_t i = 0; i < count_; ++i) {
      const Panel& panel = adjacency_.panel_of(edges_[i].source);
      places[i] = next_[edges_[i].source]++;
      prefetch(panel.columns + places[i]);
      if (weights_) prefetch(panel.values + places[i] * bytes_of(*weights_));
    }
    for (std::size_t i = 0; i < count_; ++i) {
      Panel& panel = adjacency_.panel_of(edges_[i].source);
      panel.own_columns[places[i]] = edges_[i].target;
      if (weights_) set_weight(panel, places[i], *weights_, edges_[i].weight);
    }
    count_ = 0;
  }

 private:
  static constexpr std::size_t batch = 128;

  Adjacency& adjacency_;
  std::span<LocalIndex> next_;
  std::optional<Type> weights_;
  std::array<Edge, batch> edges_;
  std::size_t count_ = 0;
};

// Where each thread's rows begin, with about equally many entries to each. A thread needs a counter
// for every vertex, so there may be fewer than the grid has.
std::vector<LocalIndex> shares_of(const MatrixData& matrix, LocalIndex vertices) {
  const Pattern& pattern = matrix.block().pattern;
  const std::size_t entries = pattern.entries();
  const std::size_t parts = std::clamp<std::size_t>(entries / (2 * to_size(vertices) + 1), 1,
                                                    to_size(matrix.grid().threads()));
  std::vector<LocalIndex> starts{0};
  std::size_t done = 0;
  for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot) {
    if (done * parts >= entries * starts.size()) starts.push_back(slot);
    done += pattern.row_at(slot).size();
  }
  starts.push_back(pattern.stored.size());
  return starts;
}

// Each thread counts and then places the entries of some rows of the block, so those of a new row
// keep the order of the old rows.
Adjacency by_columns(const LocalGraph& graph, std::optional<Type> weights) {
  const MatrixData& matrix = graph.matrix();
  const Pattern& pattern = matrix.block().pattern;
  const LocalIndex vertices = graph.vertices().all;
  const GhostSide& sources = graph.sources();
  const std::vector<LocalIndex> starts = shares_of(matrix, vertices);
  std::vector<Buffer<LocalIndex>> counts(starts.size() - 1);
  parallel_tasks(matrix.grid().threads(), counts.size(), [&](std::size_t part) {
    counts[part] = Buffer<LocalIndex>(vertices);
    for (LocalIndex slot = starts[part]; slot < starts[part + 1]; ++slot) {
      for (const LocalIndex column : pattern.row_at(slot))
        ++counts[part][sources.number_of(column)];
    }
  });
  Buffer<LocalIndex> lengths(vertices);
  for (Buffer<LocalIndex>& count : counts) {
    for (LocalIndex v = 0; v < vertices; ++v) lengths[v] += std::exchange(count[v], lengths[v]);
  }

  Adjacency adjacency = with_room(matrix, lengths, weights);
  const Buffer<LocalIndex> rows = pattern.stored.list();
  parallel_tasks(matrix.grid().threads(), counts.size(), [&](std::size_t part) {
    Scatter scatter(adjacency, counts[part], weights);
    for (LocalIndex slot = starts[part]; slot < starts[part + 1]; ++slot) {
      const BlockRow row = row_at(matrix, slot);
      const LocalIndex target = graph.targets().number_of(rows[slot]);
      for (std::size_t at = 0; at < row.columns.size(); ++at)
        scatter.add(
            {sources.number_of(row.columns[at]), target, weights ? as<double>(row.values)[at] : 0});
    }
    scatter.flush();
  });
  return adjacency;
}

Adjacency adjacency_of(const LocalGraph& graph, bool by_column, std::optional<Type> weights) {
  const MatrixData& matrix = graph.matrix();
  if (!matrix.options.values) weights.reset();
  const LocalVertices& vertices = graph.vertices();
  const std::size_t entries = matrix.block().pattern.entries();
  const bool is_view = entries > 0 && (by_column ? vertices.is_alone && matrix.made_symmetric
                                                 : graph.has_whole_rows());
  const std::size_t bytes =
      (is_view && vertices.is_alone ? 0 : sizeof(LocalIndex)) +
      (weights && (!is_view || weights != Type::f64) ? bytes_of(*weights) : 0);
  graph.grid().context().require_memory(static_cast<double>(entries * bytes), "listing the edges");
  return graph.grid().world().together([&] {
    Adjacency edges = (is_view ? view_of : by_column ? by_columns : by_rows)(graph, weights);
    edges.weight_type = weights;
    return edges;
  });
}

}  // namespace

Adjacency LocalGraph::incoming(std::optional<Type> weights) const {
  return adjacency_of(*this, is_by_sources_, weights);
}

Adjacency LocalGraph::outgoing(std::optional<Type> weights) const {
  return adjacency_of(*this, !is_by_sources_, weights);
}

std::vector<std::vector<Surplus>> LocalGraph::surplus_in(const Adjacency& incoming) const {
  std::vector<std::vector<Surplus>> bands = matrix_->block().surplus;
  const Pattern& pattern = matrix_->block().pattern;
  parallel_tasks(grid().threads(), bands.size(), [&](std::size_t band) {
    for (auto& [row, at, value] : bands[band]) {
      if (!is_by_sources_) {
        row = targets_.number_of(row);
        continue;
      }
      const LocalIndex source = std::exchange(row, pattern.row_at(pattern.stored.slot(row))[at]);
      const auto sources = incoming.neighbors(row);
      at = static_cast<LocalIndex>(std::ranges::lower_bound(sources, source) - sources.begin());
    }
  });
  return bands;
}

}  // namespace skerry::detail
