// Checks that a graph lists each edge at both ends, without moving any. An edge adds its hash to a
// sum at one end and takes it away at the other, so only a one-sided edge leaves anything.

#include <fmt/format.h>

#include <atomic>
#include <bit>

#include "files/readers.hpp"
#include "skerry/detail/io/file.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

// Whether the edges whose lower end is below `limit` all have their twins.
bool is_balanced(const Entries& entries, Index limit) {
  const auto* weights = std::get_if<Buffer<double>>(&entries.values);
  std::atomic<std::uint64_t> total = 0;
  const auto add_up = [&](std::size_t begin, std::size_t end) {
    std::uint64_t sum = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const Index row = entries.tuples[i].row();
      const Index column = entries.tuples[i].column();
      const Index low = std::min(row, column);
      const auto weight = weights == nullptr ? 0 : std::bit_cast<std::uint64_t>((*weights)[i]);
      const std::uint64_t hash = mix(mix(mix(to_size(low) + 1) + to_size(row + column)) + weight);
      sum += low < limit ? hash * to_size(Index{row < column} - Index{row > column}) : 0;
    }
    total += sum;
  };
  parallel_chunks(entries.context.threads(), entries.tuples.size(), 1 << 14, add_up);
  std::uint64_t sum = 0;
  for (const std::uint64_t part : entries.context.world().allgather(total.load())) sum += part;
  return sum == 0;
}

Index first_unbalanced_vertex(const Entries& entries) {
  Index sound = 0;
  for (Index unsound = entries.rows; sound + 1 < unsound;) {
    const Index middle = sound + (unsound - sound) / 2;
    (is_balanced(entries, middle) ? sound : unsound) = middle;
  }
  return sound;
}

}  // namespace

EdgeCounts keep_lower_triangle(Entries& entries, const std::string& path) {
  if (!is_balanced(entries, entries.rows)) {
    throw content_error(path, fmt::format("found an edge of vertex {} at only one of its ends, "
                                          "expected it at both and with one weight",
                                          first_unbalanced_vertex(entries) + 1));
  }
  auto* weights = std::get_if<Buffer<double>>(&entries.values);
  std::size_t kept = 0;
  std::uint64_t loops = 0;
  for (std::size_t i = 0; i < entries.tuples.size(); ++i) {
    const Tuple tuple = entries.tuples[i];
    entries.tuples[kept] = tuple;
    if (weights != nullptr) (*weights)[kept] = (*weights)[i];
    kept += tuple.row() >= tuple.column() ? 1U : 0U;
    loops += tuple.is_loop() ? 1U : 0U;
  }
  entries.tuples.truncate(kept);
  if (weights != nullptr) weights->truncate(kept);
  const Communicator& world = entries.context.world();
  return {world.sum(kept - loops), world.sum(loops)};
}

}  // namespace skerry::detail
