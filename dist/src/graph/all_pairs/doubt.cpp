#include "graph/all_pairs/doubt.hpp"

#include <cmath>

namespace skerry::detail {

RowDoubt::RowDoubt(const PairProblem& problem) : problem_(problem) {
  const double deepest = problem.potentials.empty() ? 0 : -std::ranges::min(problem.potentials);
  longest_step_ = weight_range(problem.graph).heaviest + 2 * deepest;
  const double exact_below = problem.type == Type::f32 ? 0x1p22 : 0x1p51;
  shifts_round_ = deepest > 0 && (deepest >= exact_below || !has_whole_weights(problem.graph));
}

std::vector<Index> RowDoubt::sources_in(const DistanceRows& rows) const {
  const double longest = longest_step_ * static_cast<double>(problem_.size());
  if (!shifts_round_ && !may_overflow(longest, problem_.type)) return {};
  const Communicator& world = problem_.grid().world();
  return world.concatenate<Index>(world.together([&] {
    std::vector<Index> sources = rows.sources;
    parallel_tasks(problem_.grid().threads(), sources.size(), [&](std::size_t row) {
      if (!is_doubtful(rows, row)) sources[row] = unreached;
    });
    std::erase(sources, unreached);
    return sources;
  }));
}

bool RowDoubt::is_doubtful(const DistanceRows& rows, std::size_t row) const {
  const Index source = rows.sources[row];
  const auto depth = [&](Index vertex) { return -problem_.potentials[to_size(vertex)]; };
  for (Index target = 0; target < rows.vertices; ++target) {
    const double distance = rows.distance(row, target);
    if (distance == highest<double>) continue;
    if (may_overflow(std::abs(distance) + longest_step_, problem_.type)) return true;
    if (shifts_round_ && target != source &&
        std::max(depth(source), depth(target)) / most_shift > std::abs(distance))
      return true;
  }
  return false;
}

}  // namespace skerry::detail
