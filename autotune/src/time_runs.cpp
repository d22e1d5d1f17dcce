#include "time_runs.hpp"

#include <algorithm>
#include <vector>

namespace skerry::autotune {

Measurement time_runs(const detail::MatrixData& matrix, int runs,
                      const std::function<void()>& work) {
  const Grid& grid = matrix.grid();
  const Communicator& world = grid.world();
  std::vector<double> times;
  Traffic sent;
  while (std::ssize(times) < runs) {
    times.push_back(grid.context().time("trial", [&] {
      const Traffic before = world.traffic();
      work();
      sent = {world.traffic().bytes - before.bytes, world.traffic().messages - before.messages};
      grid.wait();
    }));
  }
  std::ranges::sort(times);
  return {times[(times.size() - 1) / 2], static_cast<double>(world.sum(sent.bytes)),
          static_cast<double>(world.sum(sent.messages)), matrix.imbalance()};
}

}  // namespace skerry::autotune
