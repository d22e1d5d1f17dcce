#include "graph/checks/arcs.hpp"

#include <numeric>

#include "skerry/detail/parallel_sort.hpp"

namespace skerry::detail {

double weight_of(const Entries& edges, std::size_t tuple) {
  if (const auto* reals = std::get_if<Buffer<double>>(&edges.values)) return (*reals)[tuple];
  const auto* integers = std::get_if<Buffer<std::int64_t>>(&edges.values);
  return integers != nullptr ? static_cast<double>((*integers)[tuple]) : 1;
}

Arcs::Arcs(const Entries& edges, const Partition& partition, Way way, Repeats repeats) {
  const Context& context = edges.context;
  const Communicator& world = context.world();
  const bool is_directed = edges.symmetry == Symmetry::general;
  context.require_memory(2.0 * static_cast<double>(edges.tuples.size() * sizeof(Arc)),
                         "checking the result");
  Mailbox<Arc> mail(context, partition);
  in_batches(world, context.threads(), edges.tuples.size(),
             [&](std::size_t first, std::size_t count) {
               world.together([&] {
                 for (std::size_t i = first; i < first + count; ++i) {
                   const Tuple edge = edges.tuples[i];
                   double weight = weight_of(edges, i);
                   // A tie is as light as the lighter of an entry and its mirror image.
                   if (edges.symmetry == Symmetry::skew) weight = -std::abs(weight);
                   if (way != Way::in || !is_directed || edge.is_loop())
                     mail.post(edge.row(), {edge.column(), weight, 0});
                   if ((way != Way::out || !is_directed) && !edge.is_loop())
                     mail.post(edge.column(), {edge.row(), weight, 0});
                 }
               });
               mail.deliver([&](LocalIndex position, Arc arc) {
                 arcs_.push_back({arc.far, arc.weight, position});
               });
             });
  world.together([&] {
    parallel_sort(context.threads(), std::span(arcs_), [](const Arc& a, const Arc& b) {
      return std::pair(a.position, a.far) < std::pair(b.position, b.far);
    });
    std::size_t kept = 0;
    firsts_.resize(partition.piece_size(world.rank()) + 1);
    for (const Arc arc : arcs_) {
      if (repeats == Repeats::lightest && kept > 0 && arcs_[kept - 1].position == arc.position &&
          arcs_[kept - 1].far == arc.far) {
        arcs_[kept - 1].weight = std::min(arcs_[kept - 1].weight, arc.weight);
        continue;
      }
      arcs_[kept++] = arc;
      ++firsts_[std::size_t{arc.position} + 1];
    }
    arcs_.resize(kept);
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  });
}

}  // namespace skerry::detail
