#include <cmath>
#include <map>
#include <set>

#include "algebra/verdicts.hpp"
#include "layout/entry_values.hpp"
#include "skerry/routes.hpp"

namespace skerry {
namespace {

using namespace detail;
using Weights = std::map<std::pair<Index, Index>, double>;

// The lightest tuple for each step of the paths.
Weights weights_of(const Entries& edges, const std::vector<Path>& paths) {
  Weights weights;
  for (const Path& path : paths) {
    for (std::size_t i = 1; i < path.vertices.size(); ++i)
      weights[{path.vertices[i - 1], path.vertices[i]}] = highest<double>;
  }
  const auto note = [&](Index from, Index to, double weight) {
    const auto step = weights.find({from, to});
    if (step != weights.end()) step->second = std::min(step->second, weight);
  };
  for (std::size_t i = 0; i < edges.tuples.size(); ++i) {
    const Tuple edge = edges.tuples[i];
    const auto weight = value_at<double>(edges, i);
    note(edge.row(), edge.column(), weight);
    if (edges.symmetry != Symmetry::general)
      note(edge.column(), edge.row(), mirrored(weight, edges.symmetry));
  }
  for (auto& [step, weight] : weights) weight = edges.context.world().min(weight);
  return weights;
}

}  // namespace

std::optional<std::string> check_paths(const Entries& edges, const Vertex& source,
                                       const Vertex& target, const std::vector<Path>& paths) {
  const std::array ends{edges.ids.index_of(source), edges.ids.index_of(target)};
  const Weights weights = weights_of(edges, paths);
  std::set<std::vector<Index>> seen;
  for (std::size_t k = 0; k < paths.size(); ++k) {
    const auto& [length, vertices] = paths[k];
    const auto fault = [k](std::string_view what) {
      return fmt::format("path {} {}", k + 1, what);
    };
    if (vertices.empty() || vertices.front() != ends[0] || vertices.back() != ends[1])
      return fault("has other ends");
    if (std::set(vertices.begin(), vertices.end()).size() < vertices.size())
      return fault("has a loop");
    if (!seen.insert(vertices).second) return fault("is there twice");
    double sum = 0;
    for (std::size_t i = 1; i < vertices.size(); ++i)
      sum += weights.at({vertices[i - 1], vertices[i]});
    if (std::isinf(sum)) return fault("takes a step that is no edge");
    if (sum != length) return fault(fmt::format("has the length {}, and not {}", sum, length));
    if (k > 0 && length < paths[k - 1].length) return fault("is shorter than the one before");
  }
  return std::nullopt;
}

}  // namespace skerry
