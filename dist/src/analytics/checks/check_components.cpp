// Labels are right if no edge joins two of them, each is the least vertex that bears it, and there
// are as many as there are components.

#include "analytics/checks/inquiry.hpp"
#include "skerry/components.hpp"

namespace skerry {
namespace {

using namespace detail;

// In each round every vertex tosses a coin, and one with tails merges into a neighbour with heads.
Index count_components(Inquiry& inquiry, const Entries& edges) {
  edges.context.require_memory(static_cast<double>(edges.tuples.size() * sizeof(Tuple)),
                               "checking the components");
  auto left =
      inquiry.world().together([&] { return Buffer<Tuple>(std::span<const Tuple>(edges.tuples)); });
  Buffer<Index> merged_into = inquiry.piece<Index>();
  for (std::size_t i = 0; i < inquiry.size(); ++i) merged_into[i] = inquiry.vertex_at(i);
  for (std::uint64_t round = 1; inquiry.world().any(!left.empty()); ++round) {
    const auto has_heads = [&](Index vertex) { return mix(mix(round) + to_size(vertex)) % 2 == 1; };
    Buffer<Index> next = inquiry.piece<Index>();
    std::ranges::copy(merged_into, next.begin());
    std::size_t kept = 0;
    inquiry.for_each(
        left, merged_into,
        [&](std::size_t, Index a, Index b, auto& tell) {
          if (a == b) return;
          left[kept++] = {a, b};
          if (has_heads(a) != has_heads(b)) has_heads(a) ? tell(b, a) : tell(a, b);
        },
        [&](LocalIndex position, Index other) { next[position] = other; });
    left.truncate(kept);
    merged_into = std::move(next);
  }
  Index count = 0;
  for (std::size_t i = 0; i < inquiry.size(); ++i) count += merged_into[i] == inquiry.vertex_at(i);
  return inquiry.world().sum(count);
}

}  // namespace

std::optional<std::string> check_components(const Entries& edges,
                                            const VertexValues<Index>& labels) {
  const Buffer<Index>& piece = labels.piece;
  Inquiry inquiry(edges, labels.partition, {piece.size()});
  Index count = 0;
  for (std::size_t i = 0; i < piece.size(); ++i) {
    count += piece[i] == inquiry.vertex_at(i);
    if (piece[i] < 0 || piece[i] > inquiry.vertex_at(i))
      inquiry.complain("index {} cannot have the label {}", inquiry.vertex_at(i), piece[i]);
  }
  if (Verdict fault = inquiry.verdict()) return fault;

  const Buffer<Index> own_labels =
      inquiry.fetch(piece, piece.size(), [&](std::size_t i) { return piece[i]; });
  for (std::size_t i = 0; i < piece.size(); ++i) {
    if (own_labels[i] != piece[i])
      inquiry.complain("index {} is a label, but bears another", piece[i]);
  }
  if (Verdict fault = inquiry.verdict()) return fault;

  inquiry.for_each(edges.tuples, piece, [&](std::size_t i, Index a, Index b) {
    if (a == b) return;
    inquiry.complain("an edge joins index {} to index {}, whose labels differ",
                     edges.tuples[i].row(), edges.tuples[i].column());
  });
  if (Verdict fault = inquiry.verdict()) return fault;

  count = inquiry.world().sum(count);
  if (const Index right = count_components(inquiry, edges); right != count)
    inquiry.complain("there are {} labels for {} components", count, right);
  return inquiry.verdict();
}

}  // namespace skerry
