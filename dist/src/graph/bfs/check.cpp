// Graph500's five rules for a search tree:
//
//   1. The tree is a tree: following parents leads from every reached vertex to the source.
//   2. Each tree edge joins vertices whose levels differ by exactly one.
//   3. Each input edge joins reached vertices whose levels differ by at most one.
//   4. The tree spans the source's whole component.
//   5. Each vertex and its parent are joined by an input edge.
//
// For a directed graph, rules 3 to 5 hold along the edges' direction. The tuples stay where they
// are, and each rank fetches what it needs to know of their ends from the owners.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "graph/checks/find_astray.hpp"
#include "skerry/bfs.hpp"
#include "skerry/detail/prefetch.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/error.hpp"

namespace skerry {
namespace {

using detail::in_batches;
using detail::parallel_for;
using detail::parallel_shares;
using detail::threads_for;
using detail::to_size;

// A vertex's level, with the low bits of its parent. The pass over the tuples looks up two of these
// at random for each, so they are kept as small as the tree's depth allows.
template <class Bits>
class Sketch {
 public:
  static constexpr int parent_bits = 8;
  static constexpr Index deepest = (Index{1} << (8 * sizeof(Bits) - parent_bits)) - 2;

  Sketch() = default;
  Sketch(Index level, Index parent)
      : bits_(static_cast<Bits>(static_cast<Bits>(level + 1) << parent_bits | hint(parent))) {}

  Index level() const { return static_cast<Index>(bits_ >> parent_bits) - 1; }
  bool may_be_child_of(Index vertex) const {
    return static_cast<std::uint8_t>(bits_) == hint(vertex);
  }

 private:
  static std::uint8_t hint(Index vertex) { return static_cast<std::uint8_t>(vertex); }

  Bits bits_;
};

class Checker {
 public:
  Checker(const Entries& edges, const SearchTree<>& tree)
      : edges_(edges),
        tree_(tree),
        world_(edges.context.world()),
        threads_(edges.context.threads()) {}

  BfsVerdict verdict() {
    for (const auto rule : {&Checker::check_parents_are_vertices, &Checker::check_no_cycles,
                            &Checker::check_tree_levels, &Checker::check_tuples}) {
      (this->*rule)();
      constexpr int none = 6;
      const int lowest = world_.min(verdict_.fault ? verdict_.broken_rule : none);
      if (lowest == none) continue;
      const int witness =
          world_.min(verdict_.broken_rule == lowest ? world_.rank() : world_.size());
      return {world_.broadcast(verdict_.fault.value_or(""), witness), lowest, 0};
    }
    verdict_.edges = world_.sum(verdict_.edges);
    return verdict_;
  }

 private:
  std::size_t size() const { return tree_.parents.size(); }
  Index vertex_at(std::size_t position) const {
    return tree_.partition.index(world_.rank(), position);
  }

  template <class... Facts>
  [[gnu::cold]] void broken(int rule, fmt::format_string<Facts&...> reason, Facts... facts) {
    const std::lock_guard lock(mutex_);
    if (!verdict_.fault || rule < verdict_.broken_rule) {
      verdict_.broken_rule = rule;
      verdict_.fault = fmt::format(reason, facts...);
    }
  }

  // `values[index(position)]` for each of this rank's vertices.
  template <class IndexOf>
  Buffer<Index> fetch_each(const Index* values, IndexOf&& index) {
    auto fetched = world_.together([&] { return Buffer<Index>(size()); });
    in_batches(world_, threads_, size(), [&](std::size_t first, std::size_t count) {
      router_.fetch(
          tree_.partition, values, [&](std::size_t i) { return index(first + i); },
          std::span(fetched.data() + first, count));
    });
    return fetched;
  }

  Index parent_or_self(std::size_t position) const {
    return tree_.parents[position] == unreached ? vertex_at(position) : tree_.parents[position];
  }

  void check_parents_are_vertices() {
    parallel_for(threads_, size(), [&](std::size_t position) {
      const Index vertex = vertex_at(position);
      const Index parent = tree_.parents[position];
      if (parent < unreached || parent >= edges_.rows) {
        broken(1, "the parent of index {} is {}, which is no vertex", vertex, parent);
      } else if (vertex == tree_.source && parent != vertex) {
        broken(1, "the source, index {}, is not its own parent", vertex);
      }
    });
  }

  void check_no_cycles() {
    const auto astray =
        detail::find_astray(edges_.context, tree_.partition, tree_.source, tree_.parents);
    if (astray) broken(1, "the parents of index {} never lead to the source", *astray);
  }

  void check_tree_levels() {
    const Buffer<Index> above =
        fetch_each(tree_.levels.piece.data(), [&](std::size_t i) { return parent_or_self(i); });
    parallel_for(threads_, size(), [&](std::size_t i) {
      const Index right = tree_.parents[i] == unreached  ? unreached
                          : vertex_at(i) == tree_.source ? 0
                                                         : std::min(above[i], edges_.rows) + 1;
      if (tree_.levels[i] == right) return;
      broken(2, "index {} has level {}, but its parent gives it level {}", vertex_at(i),
             tree_.levels[i], right);
    });
  }

  void check_tuples() {
    const Index depth = world_.max(size() == 0 ? 0 : std::ranges::max(tree_.levels));
    if (depth <= Sketch<std::uint16_t>::deepest) return check_tuples_by<Sketch<std::uint16_t>>();
    check_tuples_by<Sketch<std::uint64_t>>();
  }

  template <class Brief>
  void check_tuples_by() {
    auto briefs = world_.together([&] { return Buffer<Brief>(size()); });
    parallel_for(threads_, size(), [&](std::size_t i) {
      briefs[i] = {tree_.levels[i], tree_.parents[i]};
    });
    auto witnessed = world_.together([&] { return Buffer<bool>(size()); });
    // Where a rank has more tuples than there are vertices, a copy of these is the cheaper way.
    const bool copied = world_.min(edges_.tuples.size()) >= to_size(edges_.rows);
    const Buffer<Brief> all = copied ? gather_by_index(briefs) : Buffer<Brief>();
    std::vector<Brief> fetched;
    in_batches(world_, threads_, edges_.tuples.size(), [&](std::size_t first, std::size_t count) {
      const std::span tuples(edges_.tuples.data() + first, count);
      const auto end_of = [=](std::size_t i) {
        return i % 2 == 0 ? tuples[i / 2].row() : tuples[i / 2].column();
      };
      world_.together([&] { fetched.resize(2 * count); });
      if (copied) {
        parallel_for(threads_, count, [=, &all, out = fetched.data()](std::size_t i) {
          out[2 * i] = all[to_size(tuples[i].row())];
          out[2 * i + 1] = all[to_size(tuples[i].column())];
        });
      } else {
        router_.fetch(tree_.partition, briefs.data(), end_of, std::span(fetched));
      }
      std::vector<Tuple> candidates;
      world_.together([&] {
        parallel_shares(threads_for(count, threads_), count,
                        [&](std::size_t, std::size_t begin, std::size_t end) {
                          check_edges(tuples.subspan(begin, end - begin),
                                      fetched.data() + 2 * begin, candidates);
                        });
      });
      witness(candidates, witnessed);
    });
    parallel_for(threads_, size(), [&](std::size_t i) {
      if (witnessed[i] || tree_.levels[i] <= 0) return;
      broken(5, "no edge leads to index {} from its parent {}", vertex_at(i), tree_.parents[i]);
    });
  }

  template <class T>
  Buffer<T> gather_by_index(const Buffer<T>& piece) const {
    const std::vector<Extent> parts = Communicator::back_to_back(world_.allgather(piece.size()));
    const std::vector<T> joined = world_.concatenate<T>(piece);
    auto all = world_.together([&] { return Buffer<T>(joined.size()); });
    for (int rank = 0; rank < world_.size(); ++rank) {
      const Extent part = parts[to_size(rank)];
      parallel_for(threads_, part.count, [&](std::size_t i) {
        all[to_size(tree_.partition.index(rank, i))] = joined[part.offset + i];
      });
    }
    return all;
  }

  // `ends` has two items for each tuple. Adds to `candidates` the edges that may be in the tree.
  template <class Brief>
  void check_edges(std::span<const Tuple> tuples, const Brief* ends,
                   std::vector<Tuple>& candidates) {
    const bool undirected = edges_.symmetry != Symmetry::general;
    std::vector<Tuple> found;
    Index traversed = 0;
    const auto follow = [&](Index u, Brief at_u, Index v, Brief at_v) {
      if (at_u.level() == unreached) return;
      if (at_v.level() == unreached) {
        broken(4, "index {} is not reached, though its neighbour {} is", v, u);
      } else if (at_v.level() > at_u.level() + 1) {
        broken(3, "an edge joins index {} on level {} to index {} on level {}", u, at_u.level(), v,
               at_v.level());
      }
      if (at_v.may_be_child_of(u)) found.emplace_back(u, v);
    };
    for (const Tuple tuple : tuples) {
      const Brief from = *ends++;
      const Brief to = *ends++;
      if (tuple.is_loop()) continue;
      traversed += from.level() != unreached;
      follow(tuple.row(), from, tuple.column(), to);
      if (undirected) follow(tuple.column(), to, tuple.row(), from);
    }
    const std::lock_guard lock(mutex_);
    verdict_.edges += traversed;
    candidates.insert(candidates.end(), found.begin(), found.end());
  }

  // The owner of each edge's target notes whether the edge comes from that vertex's parent.
  void witness(const std::vector<Tuple>& edges, Buffer<bool>& witnessed) {
    const Partition& partition = tree_.partition;
    const auto arrived = router_.send(
        edges.size(), [&](std::size_t i) { return partition.owner(edges[i].column()); },
        [&](std::size_t i, int) { return edges[i]; });
    const auto position = [&](Tuple edge) {
      return partition.position(edge.column(), world_.rank());
    };
    detail::parallel_chunks(threads_, arrived.size(), 512, [&](std::size_t begin, std::size_t end) {
      const auto batch = arrived.subspan(begin, end - begin);
      for (const Tuple edge : batch) detail::prefetch(&tree_.parents[position(edge)]);
      for (const Tuple edge : batch) {
        if (tree_.parents[position(edge)] != edge.row()) continue;
        std::atomic_ref(witnessed[position(edge)]).store(true, std::memory_order_relaxed);
      }
    });
  }

  const Entries& edges_;
  const SearchTree<>& tree_;
  const Communicator& world_;
  int threads_;
  detail::Router router_{world_, threads_};
  std::mutex mutex_;
  BfsVerdict verdict_;
};

}  // namespace

BfsVerdict check_bfs(const Entries& edges, const SearchTree<>& tree) {
  const Communicator& world = edges.context.world();
  world.together([&] {
    const Partition& partition = tree.partition;
    const bool fits = partition.pieces() == world.size() && partition.size() == edges.rows &&
                      edges.rows == edges.columns && tree.source >= 0 && tree.source < edges.rows &&
                      tree.parents.size() == partition.piece_size(world.rank()) &&
                      tree.levels.size() == tree.parents.size();
    if (fits) return;
    throw Error(Fault::bad_input,
                "a tree to check needs a source, and a parent and a level for each of the graph's "
                "vertices");
  });
  const Trace::Span span(edges.context.trace(), "validate");
  return Checker(edges, tree).verdict();
}

}  // namespace skerry
