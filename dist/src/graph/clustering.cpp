// Local clustering coefficients, from each vertex's triangles.
//
// Each edge is kept in the row of its end of lower degree, so rows are short, and a triangle is
// found once: at its lowest corner, in the row of the middle one. A rank fetches the rows of its
// ghosts in stages that are no larger than its own rows. Two opposite edges are one entry that
// weighs 2, and a corner counts the weight of the side that faces it.

#include "skerry/clustering.hpp"

#include "operators/last_result.hpp"
#include "operators/whole_rows.hpp"

namespace skerry {

using namespace detail;

class Clustering::Corners {
 public:
  explicit Corners(const Graph& graph) : graph_(graph) {
    if (graph.is_directed()) merge_opposites();
  }

  void run() {
    for (VertexArray<std::uint64_t>* counts : {&triangles_, &facing_})
      fill_items(engine_, counts->data(), nullptr, {0, size_of(*counts)}, 0);
    close_triangles(engine_, upward_.rows, upward_.rows, upward_.own, triangles_, facing_);
    if (courier_.world().size() > 1) close_through_ghosts();
    upward_.collect(courier_, triangles_);
    if (graph_.is_directed()) upward_.collect(courier_, facing_);
    counts_.keep(SKERRY_VERTEX((triangles_), { return triangles_[v]; }));
    const bool is_directed = graph_.is_directed();
    shares_.keep(SKERRY_VERTEX((triangles_, facing_, degree_, is_directed), {
      const double edges = (double)(is_directed ? facing_[v] : 2 * triangles_[v]);
      return edges > 0 ? edges / ((double)degree_[v] * (double)(degree_[v] - 1)) : 0;
    }));
  }

  LocalClustering result() { return {shares_.take(), counts_.take()}; }

 private:
  // An entry of a ghost's row, on its way here.
  struct Entry {
    Address neighbor : 62;
    Address weight : 2;
  };

  // Leaves the own vertices' degrees, in which two opposite edges count twice so far.
  WholeRows<LocalIndex> list_upward() {
    const LocalGraph& local = engine_.local();
    const LocalVertices& vertices = local.vertices();
    std::vector<Adjacency> lists;
    lists.push_back(local.incoming());
    if (graph_.is_directed()) lists.push_back(local.outgoing());
    Buffer<std::uint64_t> heights = courier_.room<std::uint64_t>(vertices.all);
    parallel_for(graph_.grid().threads(), vertices.all, [&](std::size_t number) {
      const auto v = static_cast<LocalIndex>(number);
      for (const Adjacency& list : lists) {
        const auto row = list.neighbors(v);
        // Without ghosts a row ascends.
        heights[v] += row.size() - to_size(vertices.is_alone && row.size() > 32
                                               ? std::ranges::binary_search(row, v)
                                               : std::ranges::count(row, v));
      }
    });
    local.collect(heights);
    const auto degrees = write_local(degree_);
    parallel_for(graph_.grid().threads(), vertices.own, [&](std::size_t v) {
      degrees[v] = static_cast<LocalIndex>(heights[v]);
      heights[v] = std::min<std::uint64_t>(heights[v], 0xffff) << 48 | to_size(vertices.indices[v]);
    });
    local.spread(heights);
    return gather_rows<LocalIndex>(engine_, courier_, addresses_of(local, courier_), vertices.own,
                                   false, [&](LocalIndex v, auto&& visit) {
                                     const std::uint64_t own = heights[v];
                                     for (const Adjacency& list : lists) {
                                       for (const LocalIndex other : list.neighbors(v))
                                         visit(other, heights[other] > own);
                                     }
                                   });
  }

  void merge_opposites() {
    Buffer<LocalIndex> each = courier_.room<LocalIndex>(upward_.all());
    std::iota(each.begin(), each.end(), 0);
    upward_.rows = merge_by_key(engine_, upward_.rows, each, upward_.all(), upward_.all(),
                                SKERRY_EDGE((), { return from; }));
    engine_.rounds().wait();
    auto twice = local_array<LocalIndex>(engine_, upward_.all());
    const auto& start = upward_.rows.starts;
    const auto& length = upward_.rows.lengths;
    const auto& neighbor = upward_.rows.neighbors;
    const auto& weight = upward_.rows.weights.value();
    map_local(engine_, upward_.all(), SKERRY_VERTEX((twice), { twice[v] = 0; }));
    map_local(engine_, upward_.own, SKERRY_VERTEX((start, length, neighbor, weight, twice), {
                for (uint at = start[v]; at < start[v] + length[v]; ++at) {
                  if (weight[at] == 1) continue;
                  atomic_add(twice[v], 1);
                  atomic_add(twice[neighbor[at]], 1);
                }
              }));
    upward_.collect(courier_, twice);
    map_local(engine_, upward_.own, SKERRY_VERTEX((degree_, twice), { degree_[v] -= twice[v]; }));
  }

  // Each rank begins with the ghosts of the next, so that no owner is asked by all at once.
  void close_through_ghosts() {
    const Communicator& world = courier_.world();
    const std::vector<Address>& ghosts = upward_.ghosts.addresses();
    Buffer<LocalIndex> lengths = courier_.room<LocalIndex>(ghosts.size());
    courier_.read(ghosts, read_local(upward_.rows.lengths).data(), lengths.data());
    const std::size_t room = std::max<std::size_t>(size_of(upward_.rows.neighbors), 1 << 18);
    const auto turn = to_size(std::ranges::lower_bound(ghosts, courier_.own(0)) - ghosts.begin());
    for (std::size_t done = 0; world.any(done < ghosts.size());) {
      graph_.context().progress("counting triangles",
                                static_cast<double>(done) / static_cast<double>(ghosts.size() + 1));
      std::vector<LocalIndex> stage;
      world.together([&] {
        for (std::size_t entries = 0; done < ghosts.size() && entries < room; ++done) {
          stage.push_back(static_cast<LocalIndex>((turn + done) % ghosts.size()));
          entries += lengths[stage.back()];
        }
        std::ranges::sort(stage);
      });
      const Buffer<Entry> entries =
          engine_.rounds().communicate("fetch rows", [&] { return fetch_rows(stage); });
      close_triangles(engine_, upward_.rows, as_rows(stage, lengths, entries), upward_.own,
                      triangles_, facing_);
      engine_.rounds().next();
    }
  }

  // Those of some ghosts, back to back.
  Buffer<Entry> fetch_rows(const std::vector<LocalIndex>& stage) {
    const Communicator& world = courier_.world();
    const std::vector<Address>& ghosts = upward_.ghosts.addresses();
    const auto asked = courier_.router().send(
        stage.size(), [&](std::size_t i) { return rank_in(ghosts[stage[i]]); },
        [&](std::size_t i, int) { return number_in(ghosts[stage[i]]); });
    std::vector<Entry> outgoing;
    std::vector<Extent> sent;
    world.together([&] {
      const HostRows rows(upward_.rows);
      for (const Extent part : courier_.router().received()) {
        sent.push_back({outgoing.size(), 0});
        for (const LocalIndex v : asked.subspan(part.offset, part.count)) {
          rows.for_each(v, [&](LocalIndex other, LocalIndex weight) {
            const Address address =
                other < upward_.own ? courier_.own(other) : ghosts[other - upward_.own];
            outgoing.push_back({address & ~Address{0} >> 2, weight & 3U});
          });
        }
        sent.back().count = outgoing.size() - sent.back().offset;
      }
    });
    const std::vector<Extent> received = world.announce(sent);
    Buffer<Entry> entries = courier_.room<Entry>(received.back().end());
    world.all_to_all(outgoing.data(), sent, entries.data(), received);
    return entries;
  }

  // A vertex that is not local is in no own row, and so in no triangle that is found here.
  RowArrays<LocalIndex> as_rows(const std::vector<LocalIndex>& stage,
                                const Buffer<LocalIndex>& lengths, const Buffer<Entry>& entries) {
    RowArrays<LocalIndex> rows(engine_, upward_.all(), entries.size(), graph_.is_directed());
    const auto starts = write_local(rows.starts);
    const auto kept = write_local(rows.lengths);
    const auto neighbors = write_local(rows.neighbors);
    std::optional<HostView<LocalIndex>> weights;
    if (rows.weights) weights.emplace(write_local(*rows.weights));
    std::ranges::fill(starts, 0);
    std::ranges::fill(kept, 0);
    const Entry* next = entries.data();
    LocalIndex at = 0;
    for (const LocalIndex ghost : stage) {
      starts[upward_.own + ghost] = at;
      for (const Entry entry :
           std::span(std::exchange(next, next + lengths[ghost]), lengths[ghost])) {
        const bool is_own = courier_.is_own(entry.neighbor);
        const LocalIndex number =
            is_own ? number_in(entry.neighbor) : upward_.ghosts.find(entry.neighbor);
        if (number == AddressTable::absent) continue;
        if (weights) (*weights)[at] = entry.weight;
        neighbors[at++] = is_own ? number : upward_.own + number;
      }
      kept[upward_.own + ghost] = at - starts[upward_.own + ghost];
    }
    return rows;
  }

  Graph graph_;
  GraphEngine& engine_ = *graph_.engine();
  Courier courier_{graph_.grid()};
  VertexArray<LocalIndex> degree_ = local_array<LocalIndex>(engine_, engine_.vertices().own);
  WholeRows<LocalIndex> upward_ = list_upward();
  VertexArray<std::uint64_t> triangles_ = local_array<std::uint64_t>(engine_, upward_.all());
  VertexArray<std::uint64_t> facing_ =
      local_array<std::uint64_t>(engine_, graph_.is_directed() ? upward_.all() : 0);
  LastResult<double> shares_{graph_};
  LastResult<Index> counts_{graph_};
};

// An edge meets a few dozen others, which mostly lie in the cache.
std::vector<OperatorUse> Clustering::operators() {
  return {{.kind = Operator::neighbor_reduce, .calls = 12, .value_bytes = 8}};
}

Clustering::Clustering(const Graph& graph) : corners_(std::make_unique<Corners>(graph)) {}
Clustering::Clustering(Clustering&&) noexcept = default;
Clustering& Clustering::operator=(Clustering&&) noexcept = default;
Clustering::~Clustering() = default;

void Clustering::run() {
  corners_->run();
}

LocalClustering Clustering::result() const {
  return corners_->result();
}

LocalClustering clustering(const Graph& graph) {
  Clustering count(graph);
  count.run();
  return count.result();
}

}  // namespace skerry
