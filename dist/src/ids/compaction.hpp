#pragma once

#include <algorithm>
#include <vector>

#include "ids/id_piece.hpp"
#include "skerry/detail/arithmetic.hpp"

// Numbers the vertices that occur in a list of edges from 0, in the order of their ids or names.
// `ends` has each edge's source and then its target; `lone` has further vertices. All collective.
namespace skerry::detail {

struct Compacted {
  Buffer<Tuple> tuples;
  IdTable ids;
};

Compacted compact_numbers(const Context& context, Buffer<VertexId> ends,
                          const Buffer<VertexId>& lone, IdKind kind);

/// Each name is followed by a line feed.
Compacted compact_names(const Context& context, Buffer<char> ends, Buffer<char> lone);

/// Makes the tuples a batch at a time, and frees `ends` as it goes. `translate(batch)` replaces
/// each of a span of ends by its index, and may communicate.
Buffer<Tuple> pair_up(const Context& context, Buffer<VertexId> ends,
                      const std::function<void(std::span<VertexId>)>& translate);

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
