// A vertex's lanes lie side by side, so its local number is its row's and then its lane's bits.

#include "skerry/lanes.hpp"

#include <bit>

#include "operators/local_steps.hpp"

namespace skerry {

using namespace detail;

namespace {

// On the CPU, lanes that outgrow both the graph and the caches only wait for memory.
LocalIndex lane_bits_for(const GraphEngine& engine, std::size_t wanted, double bytes) {
  constexpr double own_bytes = 24;  // Of the frontiers and the routes.
  const Grid& grid = engine.grid();
  const DeviceInfo& device = grid.device().info();
  const double vertices = engine.vertices().all + 1.0;
  const auto entries = static_cast<double>(engine.local().matrix().block().pattern.entries());
  double room = static_cast<double>(grid.context().free_memory()) / 4;
  double most = std::min(0x1p30, static_cast<double>(device.largest_allocation) / sizeof(double));
  if (grid.plan().device.kind != DeviceKind::cpu)
    room = std::min(room, static_cast<double>(device.memory) / 4);
  if (!device.gpu) room = std::min(room, std::max(8 * entries, 0x1p25));
  most = std::min(most, room / (bytes + own_bytes));
  const std::size_t lanes =
      std::min(std::bit_ceil(wanted), to_size(std::max(most / vertices, 1.0)));
  return static_cast<LocalIndex>(std::bit_width(grid.world().min(lanes)) - 1);
}

}  // namespace

Lanes::Lanes(const Graph& graph, std::size_t wanted, double bytes)
    : graph_(graph.engine()),
      bits_(lane_bits_for(*graph_, wanted, bytes)),
      engine_(std::make_shared<GraphEngine>(graph_, bits_)) {}

Frontier Lanes::one_in_each(std::span<const Index> indices) const {
  require(indices.size() <= size(), "there are more vertices than lanes");
  std::vector<LocalIndex> own;
  for (LocalIndex lane = 0; lane < indices.size(); ++lane) {
    require_vertex(indices[lane], graph_->ids().size());
    if (const auto row = graph_->local().find(indices[lane])) own.push_back(*row << bits_ | lane);
  }
  Frontier frontier = Frontier::with_room(engine_);
  frontier.list()->count = own.size();
  std::ranges::copy(own, frontier.list()->items.write({0, own.size()}).begin());
  return frontier;
}

void Lanes::add_up(const VertexArray<double>& values, VertexArray<double>& sums) const {
  require_same(*engine_, values.data().engine);
  require_same(*graph_, sums.data().engine);
  const auto lanes = static_cast<LocalIndex>(size());
  map_local(*graph_, graph_->vertices().own, SKERRY_VERTEX((values, sums, lanes), {
    for (uint lane = 0; lane < lanes; ++lane) sums[v] += values[v * lanes + lane];
  }));
}

}  // namespace skerry
