#pragma once

#include "skerry/detail/panels.hpp"

namespace skerry::detail::cpu {

/// The rows of B as the words of a bitmap that are not zero, which a product can unite many columns
/// at a time. It is empty if the rows that A names would hardly get shorter.
struct RowWords {
  static RowWords of(const Rows& a, const Rows& b, int threads);

  bool empty() const { return offsets.empty(); }

  Buffer<LocalIndex> offsets;
  Buffer<LocalIndex> numbers;
  Buffer<Word> words;
};

}  // namespace skerry::detail::cpu
