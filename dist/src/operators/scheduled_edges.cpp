#include "operators/scheduled_edges.hpp"

#include "operators/engine.hpp"
#include "skerry/detail/product_kernels.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry::detail {
namespace {

// Each panel stands for a shard. The ghosts of sources have no rows.
Submatrix rows_of_targets(const Adjacency& incoming, const LocalVertices& vertices) {
  Submatrix matrix{vertices.targets, vertices.all};
  for (const Panel& panel : incoming.panels) {
    if (panel.first_row > vertices.targets) break;
    const std::size_t height = std::min(panel.rows().height(), vertices.targets - panel.first_row);
    matrix.portions.push_back(
        {.first_row = panel.first_row,
         .width = vertices.all,
         .offsets = Buffer<LocalIndex>(panel.rows().offsets.first(height + 1)),
         .columns = panel.columns,
         .shard = matrix.portions.size()});
  }
  return matrix;
}

std::vector<Buffer<std::byte>> weights_of(const Adjacency& incoming, Type type) {
  std::vector<Buffer<std::byte>> weights;
  for (const Panel& panel : incoming.panels) {
    if (panel.values != nullptr)
      weights.emplace_back(std::span(panel.values, panel.rows().entries() * bytes_of(type)));
  }
  return weights;
}

}  // namespace

EdgeView with_schedule(EdgeView edges, const Adjacency& incoming, const SemiringCode& code) {
  const LocalGraph& graph = edges.engine->local();
  const Grid& grid = graph.grid();
  const Tuning& tuning = grid.plan().tuning;
  require_valid_schedule(tuning, bytes_of(code.type));
  const auto entries = static_cast<double>(incoming.edges());
  const auto bytes = static_cast<double>(bytes_of(code.type));
  const double cells = static_cast<double>(graph.vertices().targets) * graph.vertices().all;
  grid.context().require_memory(2 * entries * (bytes + sizeof(LocalIndex)) +
                                    partitioning_bytes(tuning, bytes, entries, cells),
                                "preparing the schedule");
  compile_leader_first(grid, [&] {
    edges.product = grid.device().product(rows_of_targets(incoming, graph.vertices()),
                                          {code, ProductVariant::csr, tuning, grid.threads()});
    edges.product->load(weights_of(incoming, code.type));
  });
  return edges;
}

}  // namespace skerry::detail
