// No number is too high if each vertex has as many neighbours whose numbers are at least its own.
// None is too low if, among equal numbers k, the vertices can be removed one by one, each with at
// most k of those neighbours left.

#include "graph/checks/verifier.hpp"
#include "skerry/cores.hpp"
#include "skerry/detail/parallel_sort.hpp"

namespace skerry {
namespace {

using namespace detail;

// Each own vertex's distinct neighbours whose numbers are at least its own, as (position, index).
std::vector<Tuple> neighbor_pairs(Verifier& verifier, const Entries& edges,
                                  const VertexValues<Index>& numbers) {
  edges.context.require_memory(
      2.0 * static_cast<double>(edges.tuples.size()) * (sizeof(Tuple) + sizeof(Index)),
      "checking the cores");
  std::vector<Tuple> pairs;
  const auto visit = [&](std::size_t i, Index at_row, Index at_column, auto& tell) {
    const Tuple edge = edges.tuples[i];
    if (edge.is_loop()) return;
    if (at_column >= at_row) tell(edge.row(), edge.column());
    if (at_row >= at_column) tell(edge.column(), edge.row());
  };
  verifier.for_each(edges.tuples, numbers.piece, visit,
                    [&](LocalIndex position, Index other) { pairs.emplace_back(position, other); });
  parallel_sort(edges.context.threads(), std::span(pairs), [](Tuple a, Tuple b) {
    return a.row() < b.row() || (a.row() == b.row() && a.column() < b.column());
  });
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

}  // namespace

std::optional<std::string> check_cores(const Entries& edges, const VertexValues<Index>& numbers) {
  const Partition& partition = numbers.partition;
  Verifier verifier(edges, partition, {numbers.size()});
  const Communicator& world = verifier.world();
  const std::vector<Tuple> pairs = neighbor_pairs(verifier, edges, numbers);
  const Buffer<Index> theirs =
      verifier.fetch(numbers.piece, pairs.size(), [&](std::size_t i) { return pairs[i].column(); });
  Buffer<Index> left = verifier.piece<Index>();
  Buffer<std::size_t> firsts = verifier.piece<std::size_t>();
  for (std::size_t i = pairs.size(); i-- > 0;) {
    ++left[to_size(pairs[i].row())];
    firsts[to_size(pairs[i].row())] = i;
  }
  std::vector<LocalIndex> removed;
  for (LocalIndex i = 0; i < left.size(); ++i) {
    if (left[i] == numbers[i]) removed.push_back(i);
    if (left[i] < numbers[i])
      verifier.complain("index {} has too few neighbours for the core {}", verifier.vertex_at(i),
                        numbers[i]);
  }
  if (Verdict fault = verifier.verdict()) return fault;

  Router router(world, 1);
  while (world.any(!removed.empty())) {
    std::vector<Index> equals;
    for (const LocalIndex position : std::exchange(removed, {})) {
      for (std::size_t i = firsts[position]; i < pairs.size() && pairs[i].row() == position; ++i) {
        if (theirs[i] == numbers[position]) equals.push_back(pairs[i].column());
      }
    }
    for (const LocalIndex position : router.send_positions(
             partition, equals.size(), [&](std::size_t i) { return equals[i]; })) {
      if (--left[position] == numbers[position]) removed.push_back(position);
    }
  }
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (left[i] > numbers[i])
      verifier.complain("index {} lies in a higher core than {}", verifier.vertex_at(i),
                        numbers[i]);
  }
  return verifier.verdict();
}

}  // namespace skerry
