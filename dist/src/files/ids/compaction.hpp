#pragma once

#include <algorithm>
#include <vector>

#include "files/ids/id_piece.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/id_pair.hpp"

// Numbers the vertices that occur in a list of edges from 0, in the order of their ids or names.
// `lone` has further vertices. Every function is collective.
namespace skerry::detail {

struct Compacted {
  Buffer<Tuple> tuples;
  IdTable ids;
};

/// An array of IdPairs. `high` may stop short of `low`.
struct IdPairs {
  Buffer<Tuple> low;
  Buffer<std::uint32_t> high;

  std::size_t size() const { return low.size(); }
  IdPair operator[](std::size_t i) const {
    return IdPair::joined(low[i], i < high.size() ? high[i] : 0);
  }
  /// Calls `visit(i, pair)` for each i in [begin, end), in loops that have no branches.
  template <class Visit>
  void for_each(std::size_t begin, std::size_t end, Visit visit) const {
    const Tuple* lows = low.data();
    const std::uint32_t* highs = high.data();
    const std::size_t narrow = std::clamp(high.size(), begin, end);
    for (std::size_t i = begin; i < narrow; ++i) visit(i, IdPair::joined(lows[i], highs[i]));
    for (std::size_t i = narrow; i < end; ++i) visit(i, IdPair::joined(lows[i], 0));
  }
  /// Counts each source and then its target.
  std::uint64_t end(std::size_t k) const {
    return k % 2 == 0 ? (*this)[k / 2].source : (*this)[k / 2].target;
  }
};

Compacted compact_numbers(const Context& context, IdPairs edges,
                          std::span<const std::uint64_t> lone, IdKind kind);

/// `ends` has the source and then the target of each of `edges`. A line feed follows each name.
Compacted compact_names(const Context& context, Buffer<char> ends, std::size_t edges,
                        Buffer<char> lone);

/// Turns the ids into indices in place. `translate(batch)` does so for a span of ends at a time,
/// and may communicate.
Buffer<Tuple> renumber(const Context& context, IdPairs edges,
                       const std::function<void(std::span<std::uint64_t>)>& translate);

/// Gives each rank a range of keys, such that all get about equally many of a sample.
template <class Key>
class KeyRanges {
 public:
  /// How many keys each rank should add to the sample.
  static std::size_t sample_size(int ranks) { return to_size(std::max(32, 4096 / ranks)); }

  KeyRanges(std::vector<Key> sample, int ranks) {
    std::sort(sample.begin(), sample.end());
    sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
    for (int rank = 1; rank < ranks && !sample.empty(); ++rank) {
      last_keys_.push_back(sample[share_start(sample.size(), rank, ranks)]);
    }
  }

  int owner(const Key& key) const {
    return static_cast<int>(std::lower_bound(last_keys_.begin(), last_keys_.end(), key) -
                            last_keys_.begin());
  }

 private:
  std::vector<Key> last_keys_;
};

}  // namespace skerry::detail
