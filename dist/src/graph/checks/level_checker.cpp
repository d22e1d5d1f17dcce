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

#include "graph/checks/level_checker.hpp"

#include <atomic>
#include <cstring>

#include "graph/checks/find_astray.hpp"
#include "skerry/detail/bitmap.hpp"
#include "skerry/detail/prefetch.hpp"
#include "skerry/detail/require.hpp"

namespace skerry {
namespace detail {
namespace {

// A vertex's level, above the low byte of its parent. The pass over the tuples looks up two of
// these at random for each, so they are kept as small as the tree's depth allows.
template <class Bits>
struct Sketch {
  static constexpr Bits far = std::numeric_limits<Bits>::max() >> 8;  // The level of the unreached.
  static constexpr Index deepest = far - 2;
  static constexpr Bits nothing = std::numeric_limits<Bits>::max();

  static Bits of(Index level, Index parent) {
    return static_cast<Bits>(static_cast<Bits>(level) << 8 | low_byte(parent));
  }
  static Bits low_byte(Index vertex) { return static_cast<std::uint8_t>(vertex); }
  static Bits level(Bits sketch) { return sketch >> 8; }
  static Bits next_level(Bits sketch) { return static_cast<Bits>(level(sketch) + 1); }

  static std::pair<Bits, Bits> of_ends(Tuple tuple, Bits row, Bits column) {
    return {row ^ low_byte(tuple.column()), column ^ low_byte(tuple.row())};
  }

  // From sketches in which the other end's low byte has been taken out of the parent's.
  static bool skips_a_level(Bits from, Bits to) { return level(to) > next_level(from); }
  static bool may_be_in_tree(Bits from, Bits to) {
    return to == static_cast<Bits>(next_level(from) << 8);
  }
};

template <class T>
Buffer<T> gather_by_index(const Context& context, const Partition& partition,
                          std::span<const T> piece) {
  const Communicator& world = context.world();
  const std::vector<Extent> parts = Communicator::back_to_back(world.allgather(piece.size()));
  const std::vector<T> joined = world.concatenate<T>(piece);
  auto all = world.together([&] { return Buffer<T>(joined.size()); });
  for (int rank = 0; rank < world.size(); ++rank) {
    const Extent part = parts[to_size(rank)];
    parallel_for(context.threads(), part.count, [&](std::size_t i) {
      all[to_size(partition.index(rank, i))] = joined[part.offset + i];
    });
  }
  return all;
}

}  // namespace

LevelTree LevelTree::of(const Entries& edges, const SearchTree<>& tree) {
  const Communicator& world = edges.context.world();
  const Partition& partition = tree.partition;
  world.together([&] {
    require(partition.pieces() == world.size() && partition.size() == edges.rows &&
                edges.rows == edges.columns && tree.source >= 0 && tree.source < edges.rows &&
                tree.parents.size() == partition.piece_size(world.rank()) &&
                tree.levels.size() == tree.parents.size(),
            "a tree to check needs a source, and a parent and a level for each of the graph's "
            "vertices");
  });
  return {partition, tree.source, tree.parents.piece, tree.levels.piece};
}

template <class... Facts>
void LevelChecker::broken(int rule, fmt::format_string<Facts&...> reason, Facts... facts) {
  const std::lock_guard lock(mutex_);
  if (!verdict_.fault || rule < verdict_.broken_rule) {
    verdict_.broken_rule = rule;
    verdict_.fault = fmt::format(reason, facts...);
  }
}

BfsVerdict LevelChecker::agreed() {
  constexpr int none = 6;
  const int lowest = world_.min(verdict_.fault ? verdict_.broken_rule : none);
  if (lowest == none) return {std::nullopt, 0, world_.sum(verdict_.edges)};
  const int witness = world_.min(verdict_.broken_rule == lowest ? world_.rank() : world_.size());
  return {world_.broadcast(verdict_.fault.value_or(""), witness), lowest, 0};
}

// Levels that rise by one from each parent leave no room for a cycle, so only where they do not is
// there one to look for.
BfsVerdict LevelChecker::check(const LevelTree& tree) {
  verdict_ = {};
  const Index depth = world_.max(check_vertices(tree));
  if (const int rule = agreed().broken_rule; rule == 2) {
    if (const auto astray = find_astray(edges_.context, tree.partition, tree.source, tree.parents))
      broken(1, "the parents of index {} never lead to the source", *astray);
  } else if (rule == 0 && depth <= Sketch<std::uint16_t>::deepest) {
    check_tuples<std::uint16_t>(tree);
  } else if (rule == 0) {
    check_tuples<std::uint64_t>(tree);
  }
  return agreed();
}

// Returns the highest level.
Index LevelChecker::check_vertices(const LevelTree& tree) {
  const std::size_t size = to_size(edges_.rows);
  const bool has_source = tree.partition.owner(tree.source) == world_.rank();
  const std::size_t source =
      has_source ? tree.partition.position(tree.source, world_.rank()) : tree.parents.size();
  std::vector<Index> depths(to_size(threads_));
  std::vector<Index> above;
  in_batches(world_, threads_, tree.parents.size(), [&](std::size_t first, std::size_t count) {
    const Index* parents = tree.parents.data() + first;
    const Index* levels = tree.levels.data() + first;
    world_.together([&] { above.resize(count); });
    router_.fetch(
        tree.partition, tree.levels.data(),
        [=](std::size_t i) { return static_cast<Index>(std::min(to_size(parents[i]), size - 1)); },
        std::span(above));
    const auto check_share = [&](std::size_t part, std::size_t begin, std::size_t end) {
      const auto is_right = [=, above = above.data()](std::size_t i) {
        const bool is_unreached = (parents[i] & levels[i]) == unreached;
        const int follows = int{to_size(parents[i]) < size} & int{to_size(above[i]) < size} &
                            int{to_size(levels[i]) == to_size(above[i]) + 1};
        return (int{is_unreached} | follows) != 0;
      };
      Index depth = depths[part];
      for (std::size_t i = begin; i < end; ++i) {
        if (!is_right(i) || first + i == source) [[unlikely]]
          explain_vertex(tree, first + i, above[i]);
        depth = std::max(depth, levels[i]);
      }
      depths[part] = depth;
    };
    parallel_shares(threads_for(count, threads_), count, check_share);
  });
  return std::ranges::max(depths);
}

// For the source, and for any vertex that is wrong.
void LevelChecker::explain_vertex(const LevelTree& tree, std::size_t position, Index above) {
  const Index vertex = tree.partition.index(world_.rank(), position);
  const Index parent = tree.parents[position];
  const Index level = tree.levels[position];
  if (parent < unreached || parent >= edges_.rows)
    return broken(1, "the parent of index {} is {}, which is no vertex", vertex, parent);
  if (vertex == tree.source && parent != vertex)
    return broken(1, "the source, index {}, is not its own parent", vertex);
  if (vertex == tree.source && level == 0) return;
  const Index right = parent == unreached     ? unreached
                      : vertex == tree.source ? 0
                                              : std::min(above, edges_.rows) + 1;
  broken(2, "index {} has level {}, but its parent gives it level {}", vertex, level, right);
}

template <class Bits>
void LevelChecker::check_tuples(const LevelTree& tree) {
  const std::size_t size = tree.parents.size();
  world_.together([&] {
    sketches_.grow(size * sizeof(Bits));
    witnessed_.grow(size);
  });
  const std::span<Bits> own(reinterpret_cast<Bits*>(sketches_.data()), size);
  parallel_for(threads_, size, [=, witnessed = witnessed_.data()](std::size_t i) {
    own[i] = Sketch<Bits>::of(tree.levels[i], tree.parents[i]);
    witnessed[i] = tree.levels[i] <= 0;
  });
  if (std::exchange(has_checked_, true) && !tiles_ && TupleTiles::suits(edges_))
    tiles_.emplace(edges_);
  tiles_ ? check_by_tiles<Bits>(tree, own.data()) : check_as_given<Bits>(tree, own);

  const void* const first_lone = std::memchr(witnessed_.data(), 0, size);
  if (first_lone == nullptr) return;
  const auto lone = to_size(static_cast<const bool*>(first_lone) - witnessed_.data());
  broken(5, "no edge leads to index {} from its parent {}",
         tree.partition.index(world_.rank(), lone), tree.parents[lone]);
}

template <class Bits>
void LevelChecker::check_by_tiles(const LevelTree& tree, const Bits* all) {
  const std::vector<TupleTiles::Part>& parts = tiles_.value().parts();
  parallel_chunks(threads_, parts.size(), 4, [&](std::size_t begin, std::size_t end) {
    for (const TupleTiles::Part& part : std::span(parts).subspan(begin, end - begin)) {
      check_edges<Bits>(tree, part, part.cells.size(),
                        [cells = part.cells.data(), rows = all + part.first_row,
                         columns = all + part.first_column](std::size_t i) {
                          prefetch(cells + i + 256);
                          const auto [row, column] = cells[i];
                          return Sketch<Bits>::of_ends({row, column}, rows[row], columns[column]);
                        });
    }
  });
}

template <class Bits>
void LevelChecker::check_as_given(const LevelTree& tree, std::span<const Bits> own) {
  // Where a rank has more tuples than there are vertices, a copy of these is the cheaper way.
  const bool is_alone = world_.size() == 1;
  const bool has_all = is_alone || (world_.min(edges_.tuples.size()) >= to_size(edges_.rows) &&
                                    edges_.rows <= Index{1} << 32);
  const Buffer<Bits> copy = has_all && !is_alone
                                ? gather_by_index<Bits>(edges_.context, tree.partition, own)
                                : Buffer<Bits>();
  const Bits* all = is_alone ? own.data() : copy.data();
  std::vector<Bits> fetched;
  const auto check_batch = [&](std::size_t first, std::size_t count) {
    const std::span tuples(edges_.tuples.data() + first, count);
    if (!has_all) {
      const auto end_of = [=](std::size_t i) {
        return i % 2 == 0 ? tuples[i / 2].row() : tuples[i / 2].column();
      };
      world_.together([&] { fetched.resize(2 * count); });
      router_.fetch(tree.partition, own.data(), end_of, std::span(fetched));
    }
    const auto check_chunk = [&](std::size_t begin, std::size_t end) {
      const auto chunk = tuples.subspan(begin, end - begin);
      const Bits* ends = has_all ? nullptr : &fetched[2 * begin];
      check_edges<Bits>(tree, chunk, chunk.size(), [=](std::size_t i) {
        const Tuple& tuple = chunk[i];
        prefetch(&tuple + 128);
        if (tuple.is_loop()) [[unlikely]]
          return std::pair(Sketch<Bits>::nothing, Sketch<Bits>::nothing);
        return has_all ? Sketch<Bits>::of_ends(tuple, all[tuple.row()], all[tuple.column()])
                       : Sketch<Bits>::of_ends(tuple, ends[2 * i], ends[2 * i + 1]);
      });
    };
    world_.together([&] { parallel_chunks(threads_, count, 1 << 15, check_chunk); });
    if (is_alone) return;
    const auto arrived = router_.send(
        candidates_.size(),
        [&](std::size_t i) { return tree.partition.owner(candidates_[i].column()); },
        [&](std::size_t i, int) { return candidates_[i]; });
    parallel_chunks(threads_, arrived.size(), 1024, [&](std::size_t begin, std::size_t end) {
      witness(tree, arrived.subspan(begin, end - begin));
    });
    candidates_.clear();
  };
  is_alone ? check_batch(0, edges_.tuples.size())
           : in_batches(world_, threads_, edges_.tuples.size(), check_batch);
}

// The loops that every tuple goes through have no branch that it could mislead.
template <class Bits, class Tuples, class SketchesOf>
void LevelChecker::check_edges(const LevelTree& tree, const Tuples& tuples, std::size_t size,
                               SketchesOf sketches_of) {
  using S = Sketch<Bits>;
  constexpr std::size_t block = std::size_t{8} * word_bits;
  const bool is_undirected = edges_.symmetry != Symmetry::general;
  std::vector<Tuple> found;
  const auto follow = [&](Index u, Bits from, Index v, Bits to) {
    if (S::may_be_in_tree(from, to)) return void(found.emplace_back(u, v));
    if (!S::skips_a_level(from, to)) return;
    if (S::level(to) == S::far)
      return broken(4, "index {} is not reached, though its neighbour {} is", v, u);
    broken(3, "an edge joins index {} on level {} to index {} on level {}", u, S::level(from), v,
           S::level(to));
  };
  Index traversed = 0;
  std::array<Bits, block> from;
  std::array<Bits, block> to;
  for (std::size_t first = 0; first < size; first += block) {
    const std::size_t count = std::min(block, size - first);
    for (std::size_t i = 0; i < count; ++i) std::tie(from[i], to[i]) = sketches_of(first + i);
    for (std::size_t i = count; i < round_up<std::size_t>(count, word_bits); ++i)
      from[i] = to[i] = S::nothing;
    for (std::size_t base = 0; base < count; base += word_bits) {
      std::array<bool, word_bits> matters;
      std::uint16_t reached = 0;
      for (std::size_t i = 0; i < word_bits; ++i) {
        const Bits a = from[base + i];
        const Bits b = to[base + i];
        reached += S::level(a) != S::far;
        matters[i] = (int{S::skips_a_level(a, b)} | int{S::may_be_in_tree(a, b)} |
                      int{S::skips_a_level(b, a)} | int{S::may_be_in_tree(b, a)}) != 0;
      }
      traversed += reached;
      for_each_bit(word_of(matters), [&](LocalIndex bit) {
        const std::size_t i = base + bit;
        const Tuple tuple = tuples[first + i];
        // Only the way to the deeper end can matter.
        const bool turns = is_undirected & (S::level(from[i]) > S::level(to[i]));
        const std::array ends{tuple.row(), tuple.column()};
        const std::array sketches{from[i], to[i]};
        follow(ends[turns], sketches[turns], ends[!turns], sketches[!turns]);
      });
    }
  }
  if (world_.size() == 1) witness(tree, std::exchange(found, {}));
  const std::lock_guard lock(mutex_);
  verdict_.edges += traversed;
  candidates_.insert(candidates_.end(), found.begin(), found.end());
}

// Notes which edges to own vertices come from their parents.
void LevelChecker::witness(const LevelTree& tree, std::span<const Tuple> edges) {
  const auto position = [&](Tuple edge) {
    return tree.partition.position(edge.column(), world_.rank());
  };
  bool nowhere = false;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const LocalIndex coming = position(edges[std::min(i + 16, edges.size() - 1)]);
    prefetch(&tree.parents[coming]);
    prefetch(&witnessed_[coming]);
    const LocalIndex at = position(edges[i]);
    const std::array marks{&nowhere, &witnessed_[at]};
    std::atomic_ref(*marks[tree.parents[at] == edges[i].row()])
        .store(true, std::memory_order_relaxed);
  }
}

}  // namespace detail

BfsVerdict check_bfs(const Entries& edges, const SearchTree<>& tree) {
  const detail::LevelTree plain = detail::LevelTree::of(edges, tree);
  const Trace::Span span(edges.context.trace(), "validate");
  return detail::LevelChecker(edges).check(plain);
}

}  // namespace skerry
