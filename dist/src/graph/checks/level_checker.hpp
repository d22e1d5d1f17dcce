#pragma once

#include <fmt/format.h>

#include <mutex>

#include "graph/checks/tuple_tiles.hpp"
#include "skerry/bfs.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {

/// This rank's part of a breadth-first tree, by position.
struct LevelTree {
  const Partition& partition;
  Index source;
  std::span<const Index> parents;
  std::span<const Index> levels;

  /// Collective. Throws an Error unless it is whole, and has the graph's size.
  static LevelTree of(const Entries& edges, const SearchTree<>& tree);
};

/// Holds trees to Graph500's rules on the host. The edges must outlive it.
class LevelChecker {
 public:
  explicit LevelChecker(const Entries& edges) : edges_(edges) {}

  /// Collective.
  BfsVerdict check(const LevelTree& tree);

 private:
  template <class... Facts>
  [[gnu::cold]] void broken(int rule, fmt::format_string<Facts&...> reason, Facts... facts);
  BfsVerdict agreed();

  Index check_vertices(const LevelTree& tree);
  void explain_vertex(const LevelTree& tree, std::size_t position, Index above);
  template <class Bits>
  void check_tuples(const LevelTree& tree);
  template <class Bits>
  void check_as_given(const LevelTree& tree, std::span<const Bits> own);
  template <class Bits>
  void check_by_tiles(const LevelTree& tree, const Bits* all);
  template <class Bits, class Tuples, class SketchesOf>
  void check_edges(const LevelTree& tree, const Tuples& tuples, std::size_t size,
                   SketchesOf sketches_of);
  void witness(const LevelTree& tree, std::span<const Tuple> edges);

  const Entries& edges_;
  const Communicator& world_ = edges_.context.world();
  int threads_ = edges_.context.threads();
  Router router_{world_, threads_};
  Buffer<std::byte> sketches_;
  Buffer<bool> witnessed_;
  bool has_checked_ = false;
  std::optional<TupleTiles> tiles_;  // One tree would not repay them.
  std::mutex mutex_;                 // For the rest.
  std::vector<Tuple> candidates_;
  BfsVerdict verdict_;
};

}  // namespace skerry::detail
