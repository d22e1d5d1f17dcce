#include "operators/scheduled_edges.hpp"

#include "communication/leader_first.hpp"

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

std::unique_ptr<LocalProduct> schedule_edges(const LocalGraph& graph, const Adjacency& incoming,
                                             const SemiringCode& code) {
  const Grid& grid = graph.grid();
  const Tuning& tuning = grid.plan().tuning;
  require_valid_schedule(tuning, bytes_of(code.type));
  const auto edges = static_cast<double>(incoming.edges());
  const auto bytes = static_cast<double>(bytes_of(code.type));
  const double cells = static_cast<double>(graph.vertices().targets) * graph.vertices().all;
  grid.context().require_memory(
      2 * edges * (bytes + sizeof(LocalIndex)) + partitioning_bytes(tuning, bytes, edges, cells),
      "preparing the schedule");
  std::unique_ptr<LocalProduct> product;
  compile_leader_first(grid, [&] {
    product = grid.device().product(rows_of_targets(incoming, graph.vertices()),
                                    {code, ProductVariant::csr, tuning, grid.threads()});
    product->load(weights_of(incoming, code.type));
  });
  return product;
}

}  // namespace skerry::detail
