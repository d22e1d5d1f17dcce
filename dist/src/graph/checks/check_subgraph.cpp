// The members and the tuples between them must add up to the same hashes as the subgraph's.

#include "graph/checks/verifier.hpp"
#include "skerry/subgraph.hpp"

namespace skerry {
namespace {

using namespace detail;

std::uint64_t hash_of_value(const Entries& edges, std::size_t tuple) {
  return std::visit(
      [&]<class Kind>(const Kind& values) -> std::uint64_t {
        if constexpr (std::same_as<Kind, std::monostate>) {
          return 0;
        } else {
          return std::hash<std::string_view>()(
              {reinterpret_cast<const char*>(&values[tuple]), sizeof values[tuple]});
        }
      },
      edges.values);
}

// Of the vertices, and of the tuples. Without `members` all count.
std::array<std::uint64_t, 2> hashes_of(const Entries& edges, const Partition& partition,
                                       std::span<const Index> members) {
  const Communicator& world = edges.context.world();
  Verifier verifier(edges, partition, {partition.piece_size(world.rank())});
  Buffer<Index> vertices = verifier.piece<Index>();
  for (std::size_t i = 0; i < vertices.size(); ++i) vertices[i] = verifier.vertex_at(i);
  const std::vector<std::string> ids = edges.ids.labels_of(vertices);
  Buffer<std::uint64_t> hashes = verifier.piece<std::uint64_t>();
  std::array<std::uint64_t, 2> sums{};
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (members.empty() || members[i] != 0)
      sums[0] += hashes[i] = std::hash<std::string>()(ids[i]) | 1;
  }
  std::atomic<std::uint64_t> of_tuples = 0;
  verifier.for_each(edges.tuples, hashes, [&](std::size_t i, std::uint64_t a, std::uint64_t b) {
    if (a != 0 && b != 0) of_tuples += mix(mix(mix(a) + b) + hash_of_value(edges, i));
  });
  sums[1] = of_tuples;
  world.sum_each<std::uint64_t>(sums);
  return sums;
}

}  // namespace

std::optional<std::string> check_subgraph(const Entries& edges, const VertexValues<Index>& members,
                                          const Entries& subgraph) {
  const auto right = hashes_of(edges, members.partition, members.piece);
  const auto found =
      hashes_of(subgraph, Partition::even(subgraph.rows, edges.context.world().size()), {});
  if (found[0] != right[0]) return "the subgraph's vertices are not the members";
  if (found[1] != right[1] || subgraph.symmetry != edges.symmetry)
    return "the subgraph's edges are not those between the members";
  return std::nullopt;
}

}  // namespace skerry
