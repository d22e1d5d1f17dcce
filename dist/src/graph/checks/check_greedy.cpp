#include "graph/checks/verifier.hpp"
#include "skerry/greedy.hpp"

namespace skerry {

using namespace detail;

std::optional<std::string> check_coloring(const Entries& edges, const VertexValues<Index>& colors) {
  Verifier verifier(edges, colors.partition, {colors.piece.size()});
  for (std::size_t i = 0; i < verifier.size(); ++i) {
    if (colors.piece[i] < 0) verifier.complain("index {} has no colour", verifier.vertex_at(i));
  }
  verifier.for_each(edges.tuples, colors.piece, [&](std::size_t i, Index a, Index b) {
    const Tuple edge = edges.tuples[i];
    if (a != b || edge.is_loop()) return;
    verifier.complain("the neighbours {} and {} both have the colour {}", edge.row(), edge.column(),
                      a);
  });
  return verifier.verdict();
}

std::optional<std::string> check_mis(const Entries& edges, const VertexValues<Index>& members) {
  Verifier verifier(edges, members.partition, {members.piece.size()});
  Buffer<bool> covered = verifier.piece<bool>();
  const auto visit = [&](std::size_t i, Index a, Index b, auto& tell) {
    const Tuple edge = edges.tuples[i];
    if (edge.is_loop()) return;
    if (a == 1 && b == 1)
      verifier.complain("the neighbours {} and {} are both members", edge.row(), edge.column());
    if (a == 1) tell(edge.column(), edge.row());
    if (b == 1) tell(edge.row(), edge.column());
  };
  verifier.for_each(edges.tuples, members.piece, visit,
                    [&](LocalIndex position, Index) { covered[position] = true; });
  for (std::size_t i = 0; i < verifier.size(); ++i) {
    if (members.piece[i] == 1 || (members.piece[i] == 0 && covered[i])) continue;
    verifier.complain("index {} is neither a member nor kept out by one", verifier.vertex_at(i));
  }
  return verifier.verdict();
}

}  // namespace skerry
