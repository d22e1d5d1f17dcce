#include "skerry/vertex_values.hpp"

#include <algorithm>

namespace skerry {
namespace {

template <class T>
void keep_highest(std::vector<VertexValue<T>>& items, std::size_t count) {
  const auto end = items.begin() + static_cast<std::ptrdiff_t>(std::min(count, items.size()));
  std::partial_sort(items.begin(), end, items.end(), [](const auto& a, const auto& b) {
    return a.value != b.value ? a.value > b.value : a.vertex < b.vertex;
  });
  items.erase(end, items.end());
}

}  // namespace

SharedDistribution detail::on_cpu(const Grid& grid, const Partition& partition) {
  if (grid.plan().device.kind == DeviceKind::cpu)
    return std::make_shared<const Distribution>(grid, partition);
  return std::make_shared<const Distribution>(
      Grid(grid.context(), Plan{.grid = grid.shape(), .threads = grid.threads()}), partition);
}

template <Rankable T>
std::vector<VertexValue<T>> top(const Context& context, const VertexValues<T>& values,
                                std::size_t count) {
  const Communicator& world = context.world();
  std::vector<VertexValue<T>> best;
  world.together([&] {
    for (std::size_t i = 0; i < values.piece.size(); ++i) {
      if (values.piece[i] > 0)
        best.push_back({values.partition.index(world.rank(), i), values.piece[i]});
      if (best.size() / 2 > count + 1024) keep_highest(best, count);
    }
    keep_highest(best, count);
  });
  best = world.concatenate<VertexValue<T>>(best);
  keep_highest(best, count);
  return best;
}

template std::vector<VertexValue<double>> top(const Context&, const VertexValues<double>&,
                                              std::size_t);
template std::vector<VertexValue<Index>> top(const Context&, const VertexValues<Index>&,
                                             std::size_t);

}  // namespace skerry
