#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "skerry/detail/bitmap.hpp"
#include "skerry/index.hpp"

namespace skerry::detail::cpu {

/// The vector operations of the CPU's kernels in plain C++, which says what each one means.
///
/// Another instruction set's version may read up to 8 items past an array's end, which Buffer
/// allows. Indices there must be valid too, as zeros are.
struct Portable {
  /// The bits of `word` under `mask`, packed at the bottom.
  static Word pack(Word word, Word mask) {
    if (mask == ~Word{0}) return word;
    Word packed = 0;
    int next = 0;
    for_each_bit(mask, [&](LocalIndex bit) { packed |= (word >> bit & 1) << next++; });
    return packed;
  }

  /// The reverse.
  static Word unpack(Word packed, Word mask) {
    if (mask == ~Word{0}) return packed;
    Word word = 0;
    int next = 0;
    for_each_bit(mask, [&](LocalIndex bit) { word |= (packed >> next++ & 1) << bit; });
    return word;
  }

  /// The bits b of `wanted` for which `bitmap` has bit `indices[b]` set.
  static Word probe(const LocalIndex* indices, Word wanted, const Word* bitmap) {
    Word hits = 0;
    for_each_bit(wanted, [&](LocalIndex b) { hits |= Word{test_bit(bitmap, indices[b])} << b; });
    return hits;
  }

  /// The first i < count with bit `indices[i]` set, or else `count`.
  static std::size_t find_set(const LocalIndex* indices, std::size_t count, const Word* bitmap) {
    std::size_t i = 0;
    while (i < count && !test_bit(bitmap, indices[i])) ++i;
    return i;
  }

  /// Copies the indices whose bits are clear to `out`, and returns how many. `out` needs room for
  /// 8 more. Other threads may be setting bits, so an index may be stale.
  static std::size_t keep_clear(const LocalIndex* indices, std::size_t count, Word* bitmap,
                                LocalIndex* out) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::atomic_ref<Word> word(bitmap[indices[i] / word_bits]);
      out[kept] = indices[i];
      kept += (word.load(std::memory_order_relaxed) & bit_of(indices[i])) == 0;
    }
    return kept;
  }

  /// `from` has an item for each bit of `stored`. Copies it to `to[b]` for the bits b that are also
  /// in `wanted`. It may rewrite the rest of those 64 items.
  template <class T>
  static void spread(const T* from, Word stored, Word wanted, T* to) {
    for_each_bit(wanted, [&](LocalIndex b) { to[b] = from[count_bits(stored & (bit_of(b) - 1))]; });
  }

  /// `out[i] = values[indices[i]]`, for a result that will not be read soon. `out` is aligned.
  template <class T>
  static void gather(const T* values, const LocalIndex* indices, std::size_t count, Index* out) {
    for (std::size_t i = 0; i < count; ++i) out[i] = values[indices[i]];
  }
};

}  // namespace skerry::detail::cpu
