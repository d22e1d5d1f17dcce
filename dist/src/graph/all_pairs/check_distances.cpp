// A row is right if its source is at 0, if no edge gives a vertex a shorter distance, and if edges
// that give a vertex just its distance lead to each from the source. The tuples go round the ranks
// until no more vertices are reached so. Predecessors, where there are any, must be such edges.

#include <cmath>
#include <numeric>

#include "algebra/verdicts.hpp"
#include "graph/all_pairs/doubt.hpp"
#include "layout/entry_values.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/distance_rows.hpp"

namespace skerry {
namespace {

using namespace detail;

struct Arc {
  LocalIndex from;
  LocalIndex to;
  double weight;
};

// Some rank's edges, by their sources.
struct Arcs {
  std::vector<Arc> all;
  std::vector<std::size_t> starts{};

  void index(std::size_t vertices) {
    starts.assign(vertices + 1, 0);
    for (const Arc& arc : all) ++starts[arc.from + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }
  std::span<const Arc> from(std::size_t vertex) const {
    return {all.data() + starts[vertex], all.data() + starts[vertex + 1]};
  }
};

Arcs arcs_of(const Entries& edges) {
  std::vector<Arc> arcs;
  for (std::size_t i = 0; i < edges.tuples.size(); ++i) {
    const Arc arc{static_cast<LocalIndex>(edges.tuples[i].row()),
                  static_cast<LocalIndex>(edges.tuples[i].column()), value_at<double>(edges, i)};
    arcs.push_back(arc);
    if (edges.symmetry != Symmetry::general && arc.from != arc.to)
      arcs.push_back({arc.to, arc.from, mirrored(arc.weight, edges.symmetry)});
  }
  std::ranges::sort(arcs, {}, &Arc::from);
  return {std::move(arcs)};
}

class RowCheck {
 public:
  // Distances may have been shifted by up to the `scale` of the negative weights.
  RowCheck(const DistanceRows& rows, std::size_t row, double scale)
      : rows_(rows), row_(row), scale_(scale), is_reached_(to_size(rows.vertices)) {
    is_reached_[to_size(source())] = true;
    if (at(source()) != 0) complain(source(), "which must be 0");
  }

  // Returns whether it has reached another vertex.
  bool follow(const Arcs& arcs) {
    std::vector<Index> open;
    for (Index vertex = 0; vertex < rows_.vertices; ++vertex) {
      if (is_reached_[to_size(vertex)]) open.push_back(vertex);
    }
    const std::size_t known = open.size();
    const double epsilon =
        (rows_.single_precision ? 0x1p-23 : 0x1p-52) * (16 + 2 * std::sqrt(rows_.vertices));
    for (std::size_t next = 0; next < open.size(); ++next) {
      const double start = at(open[next]);
      for (const auto& [from, to, weight] : arcs.from(to_size(open[next]))) {
        const double slack = start + weight - at(to);
        const double plain = epsilon * std::abs(start) + epsilon * std::abs(weight);
        const double rounding = plain + std::min(epsilon * scale_, most_shift * plain) +
                                (rows_.single_precision ? 0x1p-126 : 0);
        if (weight == highest<double> || slack > rounding) continue;
        if (!(slack >= -rounding))
          complain(to, fmt::format("but {} by way of index {}", start + weight, from));
        if (is_reached_[to] || (has_predecessors() && before(to) != Index{from})) continue;
        is_reached_[to] = true;
        open.push_back(to);
      }
    }
    return open.size() > known;
  }

  Verdict verdict() {
    for (Index vertex = 0; vertex < rows_.vertices; ++vertex) {
      const bool is_claimed =
          at(vertex) != highest<double> || (has_predecessors() && before(vertex) != unreached);
      if (is_claimed && !is_reached_[to_size(vertex)])
        complain(vertex, has_predecessors() ? "which its predecessors do not give it"
                                            : "which no path has");
    }
    return complaint_;
  }

 private:
  Index source() const { return rows_.sources[row_]; }
  double at(Index vertex) const { return rows_.distance(row_, vertex); }
  bool has_predecessors() const { return !rows_.predecessors.empty(); }
  Index before(Index vertex) const {
    return rows_.predecessors[row_ * to_size(rows_.vertices) + to_size(vertex)];
  }

  void complain(Index vertex, std::string_view reason) {
    if (complaint_) return;
    complaint_ = fmt::format("from index {}, index {} has the distance {}, {}", source(), vertex,
                             at(vertex), reason);
  }

  const DistanceRows& rows_;
  std::size_t row_;
  double scale_;
  std::vector<bool> is_reached_;
  Verdict complaint_;
};

}  // namespace

std::optional<std::string> check_distances(const Entries& edges, const DistanceRows& rows) {
  const Communicator& world = edges.context.world();
  const std::size_t size = to_size(rows.vertices);
  Arcs arcs = world.together([&] {
    const std::size_t values = rows.sources.size() * size;
    require(edges.rows == rows.vertices && edges.columns == rows.vertices &&
                rows.distances.size() >=
                    values * (rows.single_precision ? sizeof(float) : sizeof(double)) &&
                (rows.predecessors.empty() || rows.predecessors.size() >= values),
            "rows to check need a value for each of the graph's vertices");
    for (const Index source : rows.sources) require_vertex(source, rows.vertices);
    return arcs_of(edges);
  });
  double scale = 0;
  for (const Arc& arc : arcs.all) scale = std::max(scale, -arc.weight);
  scale = world.max(scale) * std::sqrt(rows.vertices);
  std::vector<RowCheck> checks;
  world.together([&] {
    for (std::size_t row = 0; row < rows.sources.size(); ++row)
      checks.emplace_back(rows, row, scale);
  });

  const std::vector<std::size_t> counts = world.allgather(arcs.all.size());
  for (int step = 0, idle = 0; idle < world.size(); step = (step + 1) % world.size()) {
    std::atomic<bool> has_grown = false;
    std::vector<Arc> coming = world.together([&] {
      arcs.index(size);
      parallel_tasks(edges.context.threads(), checks.size(), [&](std::size_t row) {
        if (checks[row].follow(arcs)) has_grown = true;
      });
      return std::vector<Arc>(
          counts[to_size((world.rank() + world.size() - step - 1) % world.size())]);
    });
    idle = world.any(has_grown) ? 1 : idle + 1;
    if (world.size() == 1) break;
    world.rotate<Arc>(arcs.all, coming);
    arcs.all = std::move(coming);
  }
  Verdict first;
  for (RowCheck& check : checks) first = first ? first : check.verdict();
  return agree(world, first);
}

}  // namespace skerry
