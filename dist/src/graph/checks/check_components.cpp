// Labels are right if no edge joins two of them, each is the least vertex that bears it, and there
// are as many as there are components.

#include <numeric>

#include "graph/checks/verifier.hpp"
#include "skerry/components.hpp"

namespace skerry {
namespace {

using namespace detail;

Index count_on_one_rank(const Entries& edges, Buffer<LocalIndex> above) {
  std::iota(above.begin(), above.end(), 0);
  const auto top_of = [&](Index vertex) {
    auto at = static_cast<LocalIndex>(vertex);
    while (above[at] != at) at = above[at] = above[above[at]];
    return at;
  };
  Index count = edges.rows;
  for (const Tuple edge : edges.tuples) {
    const LocalIndex a = top_of(edge.row());
    const LocalIndex b = top_of(edge.column());
    above[std::max(a, b)] = std::min(a, b);
    count -= a != b;
  }
  return count;
}

// In each round every vertex tosses a coin, and one with tails merges into a neighbour with heads.
Index count_components(Verifier& verifier, const Entries& edges) {
  if (verifier.world().size() == 1) return count_on_one_rank(edges, verifier.piece<LocalIndex>());
  edges.context.require_memory(static_cast<double>(edges.tuples.size() * sizeof(Tuple)),
                               "checking the components");
  auto left = verifier.world().together(
      [&] { return Buffer<Tuple>(std::span<const Tuple>(edges.tuples)); });
  Buffer<Index> merged_into = verifier.piece<Index>();
  for (std::size_t i = 0; i < verifier.size(); ++i) merged_into[i] = verifier.vertex_at(i);
  for (std::uint64_t round = 1; verifier.world().any(!left.empty()); ++round) {
    const auto has_heads = [&](Index vertex) { return mix(mix(round) + to_size(vertex)) % 2 == 1; };
    Buffer<Index> next = verifier.piece<Index>();
    std::ranges::copy(merged_into, next.begin());
    verifier.for_each(
        left, merged_into,
        [&](std::size_t i, Index a, Index b, auto& tell) {
          left[i] = {a, b};
          if (has_heads(a) != has_heads(b)) has_heads(a) ? tell(b, a) : tell(a, b);
        },
        [&](LocalIndex position, Index other) { next[position] = other; });
    left.truncate(to_size(std::remove_if(left.begin(), left.end(), std::mem_fn(&Tuple::is_loop)) -
                          left.begin()));
    merged_into = std::move(next);
  }
  Index count = 0;
  for (std::size_t i = 0; i < verifier.size(); ++i)
    count += merged_into[i] == verifier.vertex_at(i);
  return verifier.world().sum(count);
}

}  // namespace

std::optional<std::string> check_components(const Entries& edges,
                                            const VertexValues<Index>& labels) {
  const std::span<const Index> piece = labels.piece;
  Verifier verifier(edges, labels.partition, {piece.size()});
  Index count = 0;
  for (std::size_t i = 0; i < piece.size(); ++i) {
    count += piece[i] == verifier.vertex_at(i);
    if (piece[i] < 0 || piece[i] > verifier.vertex_at(i))
      verifier.complain("index {} cannot have the label {}", verifier.vertex_at(i), piece[i]);
  }
  if (Verdict fault = verifier.verdict()) return fault;

  const Buffer<Index> own_labels =
      verifier.fetch(piece, piece.size(), [&](std::size_t i) { return piece[i]; });
  for (std::size_t i = 0; i < piece.size(); ++i) {
    if (own_labels[i] != piece[i])
      verifier.complain("index {} is a label, but bears another", piece[i]);
  }
  if (Verdict fault = verifier.verdict()) return fault;

  verifier.for_each(edges.tuples, piece, [&](std::size_t i, Index a, Index b) {
    if (a == b) return;
    verifier.complain("an edge joins index {} to index {}, whose labels differ",
                      edges.tuples[i].row(), edges.tuples[i].column());
  });
  if (Verdict fault = verifier.verdict()) return fault;

  count = verifier.world().sum(count);
  if (const Index right = count_components(verifier, edges); right != count)
    verifier.complain("there are {} labels for {} components", count, right);
  return verifier.verdict();
}

}  // namespace skerry
