// One search from many random seeds at once cuts the graph into cells, of which each rank will get
// a hundred or more. The graph of the cells is small, and is put in order by recursive bisection.
// The vertices are then shared out in the order of their cells.

#include "layout/regions.hpp"

#include <numeric>

#include "operators/local_steps.hpp"
#include "skerry/detail/bisection.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

// In ranges of whole rows, and with each edge both ways.
Graph pattern_of(const Grid& grid, const Entries& entries) {
  const Communicator& world = grid.world();
  entries.context.require_memory(static_cast<double>(entries.tuples.size() * sizeof(Tuple)),
                                 "the order partition");
  const Graph graph = [&] {
    Entries pattern{
        entries.context, entries.rows, entries.columns,
        entries.symmetry == Symmetry::general ? Symmetry::general : Symmetry::symmetric};
    pattern.tuples =
        world.together([&] { return Buffer<Tuple>(std::span<const Tuple>(entries.tuples)); });
    return Graph(
        pattern,
        {.grid = GridShape{world.size(), 1}, .threads = grid.threads(), .order = Order::natural});
  }();
  return graph.matrix().data()->is_symmetric() ? graph : graph.undirected();
}

class Cells {
 public:
  explicit Cells(Graph graph) : graph_(std::move(graph)) {
    sow();
    grow();
  }

  // Each own vertex with the number of its cell in the order, and the rank that is to hold it.
  struct Member {
    Index index;
    LocalIndex cell;
    int holder;
  };

  std::vector<Member> members() const {
    const auto cell = read_local(cell_);
    const auto weight_of = [&](LocalIndex v) { return std::ssize(rows_.neighbors(v)) + 1; };
    std::vector<Index> own_weights(count_ + 1);
    for (LocalIndex v = 0; v < vertices_.own; ++v) own_weights[cell[v]] += weight_of(v);
    std::vector<Index> weights = own_weights;
    world_.sum_each(std::span(weights));
    const std::vector<LocalIndex> order = in_order(weights);

    // From here on, the weight of all that comes before this rank's next vertex in each cell.
    std::vector<Index> before = std::move(own_weights);
    world_.sum_each_before(std::span(before));
    std::vector<LocalIndex> numbers(order.size());
    Index total = 0;
    for (LocalIndex number = 0; number < order.size(); ++number) {
      numbers[order[number]] = number;
      before[order[number]] += std::exchange(total, total + weights[order[number]]);
    }
    const Index share = total / world_.size() + 1;
    return world_.together([&] {
      std::vector<Member> members(vertices_.own);
      for (LocalIndex v = 0; v < vertices_.own; ++v) {
        members[v] = {vertices_.indices[v], numbers[cell[v]],
                      static_cast<int>(before[cell[v]] / share)};
        before[cell[v]] += weight_of(v);
      }
      return members;
    });
  }

 private:
  // Small cells keep a product's reads within the first cache. What no seed reaches stays in one
  // more cell, which is the last.
  void sow() {
    const Index wanted = std::min(
        std::max(std::min<Index>(graph_.vertices() / 256, 1 << 16), Index{128} * world_.size()),
        Index{1} << 18);
    const std::size_t spacing = to_size(std::max<Index>(graph_.vertices() / wanted, 4));
    const auto is_seed = [&](Index index) { return mix(to_size(index) + 1) % spacing == 0; };
    const std::span<const Index> own(vertices_.indices.data(), vertices_.own);
    const Index seeds = std::ranges::count_if(own, is_seed);
    count_ = static_cast<LocalIndex>(world_.sum(seeds));
    auto next = static_cast<LocalIndex>(world_.sum_before(seeds));
    write_array(cell_.data(), [&](std::byte* by_place) {
      std::ranges::transform(own, as<LocalIndex>(by_place),
                             [&](Index index) { return is_seed(index) ? next++ : count_; });
    });
  }

  // The least cell wins a tie, so that the layout is the same in every run.
  void grow() {
    const Edges<> edges(graph_);
    VertexArray<LocalIndex> offer(graph_, count_);
    Frontier rim = filter(graph_, SKERRY_VERTEX((cell_, count_), { return cell_[v] < count_; }));
    while (!rim.empty()) {
      rim = advance(edges, rim, min_into(offer), SKERRY_EDGE((cell_), { return cell_[from]; }),
                    SKERRY_VERTEX((cell_, count_), { return cell_[v] == count_; }));
      vertex_map(rim, SKERRY_VERTEX((cell_, offer), { cell_[v] = offer[v]; }));
    }
    sync(cell_);
    graph_.engine()->rounds().wait();
  }

  static void drop_repeats(std::vector<Link>& links) {
    std::sort(links.begin(), links.end());
    links.erase(std::unique(links.begin(), links.end()), links.end());
  }

  // A table of recent ones keeps most repeats out of the list.
  std::vector<Link> own_links() const {
    const auto cell = read_local(cell_);
    std::vector<Link> recent(std::bit_ceil(std::min(32 * to_size(count_), rows_.edges()) + 1));
    std::vector<Link> links;
    for (LocalIndex v = 0; v < vertices_.own; ++v) {
      for (const LocalIndex other : rows_.neighbors(v)) {
        const Link link{cell[v], cell[other]};
        if (link.from >= link.to) continue;
        Link& slot = recent[mix(std::bit_cast<std::uint64_t>(link)) & (recent.size() - 1)];
        if (std::exchange(slot, link) != link) links.push_back(link);
      }
    }
    drop_repeats(links);
    return links;
  }

  std::vector<LocalIndex> in_order(std::span<const Index> weights) const {
    std::vector<Link> links = world_.together([&] { return own_links(); });
    Router router(world_, 1);
    const auto arrived = router.send(
        links.size(), [&](std::size_t i) { return links[i].from % to_size(world_.size()); },
        [&](std::size_t i, int) { return links[i]; });
    world_.together([&] {
      links.assign(arrived.begin(), arrived.end());
      drop_repeats(links);
      // Where every cell touches most others, no order helps.
      links.resize(std::min(links.size(), 32 * (weights.size() / to_size(world_.size()) + 1)));
      for (std::size_t i = links.size(); i-- > 0;) links.push_back({links[i].to, links[i].from});
    });
    links = world_.concatenate<Link>(links);
    return world_.concatenate<LocalIndex>(world_.together([&] {
      if (world_.rank() > 0) return std::vector<LocalIndex>();
      return bisection_order(weights, std::move(links), world_.size());
    }));
  }

  Graph graph_;
  const Communicator& world_ = graph_.context().world();
  const LocalVertices& vertices_ = graph_.engine()->vertices();
  const Adjacency& rows_ = graph_.engine()->edges(false, std::nullopt);
  VertexArray<LocalIndex> cell_{graph_};
  LocalIndex count_ = 0;
};

}  // namespace

Distribution cut_into_regions(const Grid& grid, const Entries& entries) {
  const std::vector<Cells::Member> members = Cells(pattern_of(grid, entries)).members();
  Router router(grid.world(), grid.threads());
  const auto held = router.send(
      members.size(), [&](std::size_t i) { return members[i].holder; },
      [&](std::size_t i, int) { return members[i]; });
  Buffer<Index> indices;
  Buffer<LocalIndex> positions;
  grid.world().together([&] {
    indices = Buffer<Index>(held.size());
    std::ranges::transform(held, indices.begin(), &Cells::Member::index);
    positions = Buffer<LocalIndex>(held.size());
    std::iota(positions.begin(), positions.end(), 0);
    std::ranges::stable_sort(positions, {}, [&](LocalIndex i) { return held[i].cell; });
  });
  return Distribution::holding(grid, std::move(indices), std::move(positions));
}

}  // namespace skerry::detail
