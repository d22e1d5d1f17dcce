#include "graph/checks/arcs.hpp"
#include "skerry/degrees.hpp"

namespace skerry {

using namespace detail;

std::optional<std::string> check_degrees(const Entries& edges, const VertexDegrees& degrees) {
  Verifier verifier(edges, degrees.in.partition, {degrees.in.size(), degrees.out.size()});
  for (const bool is_in : {true, false}) {
    const Arcs arcs(edges, degrees.in.partition, is_in ? Arcs::Way::in : Arcs::Way::out);
    const VertexValues<Index>& found = is_in ? degrees.in : degrees.out;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i] == std::ssize(arcs.at(i))) continue;
      verifier.complain("index {} has {} edges {}, not {}", verifier.vertex_at(i),
                        arcs.at(i).size(), is_in ? "in" : "out", found[i]);
    }
  }
  return verifier.verdict();
}

}  // namespace skerry
