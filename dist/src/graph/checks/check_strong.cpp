// Labels are right if each is the least vertex that bears it, if that vertex reaches all the others
// and they reach it, and if the edges between different labels form no cycle.

#include "graph/checks/arcs.hpp"
#include "skerry/strong_components.hpp"

namespace skerry {
namespace {

using namespace detail;

void flood_from_labels(Verifier& verifier, const Entries& edges, const VertexValues<Index>& labels,
                       Arcs::Way way) {
  const Arcs arcs(edges, labels.partition, way);
  Buffer<bool> is_reached = verifier.piece<bool>();
  Mailbox<Index> mail(edges.context, labels.partition);
  const auto reach = [&](LocalIndex position, Index label) {
    if (labels[position] != label || std::exchange(is_reached[position], true)) return;
    for (const Arcs::Arc& arc : arcs.at(position)) mail.post(arc.far, label);
  };
  verifier.world().together([&] {
    for (LocalIndex i = 0; i < labels.size(); ++i) reach(i, verifier.vertex_at(i));
  });
  while (mail.deliver(reach)) continue;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (is_reached[i] && labels[i] <= verifier.vertex_at(i)) continue;
    verifier.complain(
        "index {} cannot have the label {}: that is higher, or they lie on no cycle that bears it",
        verifier.vertex_at(i), labels[i]);
  }
}

void peel_labels(Verifier& verifier, const Entries& edges, const VertexValues<Index>& labels) {
  Entries between{edges.context, edges.rows, edges.rows, edges.symmetry};
  between.tuples = verifier.world().together([&] { return Buffer<Tuple>(edges.tuples.size()); });
  verifier.for_each(edges.tuples, labels.piece, [&](std::size_t i, Index a, Index b) {
    between.tuples[i] = {a, b};
  });
  between.tuples.truncate(to_size(
      std::remove_if(between.tuples.begin(), between.tuples.end(), std::mem_fn(&Tuple::is_loop)) -
      between.tuples.begin()));
  const Arcs arcs(between, labels.partition, Arcs::Way::out);
  Buffer<Index> waiting = verifier.piece<Index>();
  Mailbox<bool> mail(edges.context, labels.partition);
  const auto tell_next = [&](LocalIndex position) {
    for (const Arcs::Arc& arc : arcs.at(position)) mail.post(arc.far, true);
  };
  const auto start = [&] {
    for (LocalIndex i = 0; i < labels.size(); ++i) {
      if (waiting[i] == 0) tell_next(i);
    }
  };
  verifier.world().together(start);
  mail.deliver([&](LocalIndex position, bool) { ++waiting[position]; });
  verifier.world().together(start);
  while (mail.deliver([&](LocalIndex position, bool) {
    if (--waiting[position] == 0) tell_next(position);
  }))
    continue;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (waiting[i] > 0)
      verifier.complain("the component {} lies on or behind a cycle of others",
                        verifier.vertex_at(i));
  }
}

}  // namespace

std::optional<std::string> check_strong_components(const Entries& edges,
                                                   const VertexValues<Index>& labels) {
  Verifier verifier(edges, labels.partition, {labels.size()});
  for (const Arcs::Way way : {Arcs::Way::out, Arcs::Way::in})
    flood_from_labels(verifier, edges, labels, way);
  if (Verdict fault = verifier.verdict()) return fault;
  peel_labels(verifier, edges, labels);
  return verifier.verdict();
}

}  // namespace skerry
