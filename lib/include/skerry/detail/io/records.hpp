#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "skerry/buffer.hpp"
#include "skerry/detail/io/layout.hpp"
#include "skerry/detail/io/line_blocks.hpp"

namespace skerry::detail {

/// What a parser counts and notices besides the data.
struct Tally {
  std::uint64_t lines = 0;
  std::uint64_t records = 0;  ///< Lines that count toward the head's claim.
  std::uint64_t edges = 0;    ///< Only of formats that list ids.
  bool negative_ids = false;
  bool unsigned_ids = false;  ///< From 2^63 up.
  bool directed_rows = false;
  bool undirected_rows = false;
  bool rounded_weights = false;  ///< Whole ones that no double holds.

  Tally& operator+=(const Tally& other);
};

/// The data of a run of lines. A format fills only a few of the arrays.
template <template <class> class Array>
struct RecordsIn {
  /// A positional format's rows count the records of this run. Edges between ids are IdPairs.
  Array<Tuple> tuples;
  Array<std::uint32_t> high_bits;  ///< May stop short of the tuples, whose high bits are then 0.
  Array<std::uint64_t> lone;       ///< Ids that need not have an edge.
  Array<char> end_names;           ///< Each edge's source and target, each followed by a line feed.
  Array<char> lone_names;
  Array<double> reals;
  Array<std::int64_t> integers;
  Array<std::complex<double>> complexes;
  Tally tally;

  /// Calls `visit(mine, theirs)` on each pair of arrays.
  template <class Other, class Visit>
  void pair_with(Other& other, Visit&& visit) {
    visit(tuples, other.tuples);
    visit(high_bits, other.high_bits);
    visit(lone, other.lone);
    visit(end_names, other.end_names);
    visit(lone_names, other.lone_names);
    visit(reals, other.reals);
    visit(integers, other.integers);
    visit(complexes, other.complexes);
  }
};

/// A Buffer that is filled from the front. Room that is not used yet takes no memory.
template <class T>
class GrowingBuffer {
 public:
  std::size_t size() const { return size_; }
  T* data() { return items_.data(); }

  /// If it has to move, it makes room for `growth` times the new size.
  void resize(std::size_t size, double growth = 1) {
    if (size > items_.size()) {
      Buffer<T> larger(static_cast<std::size_t>(static_cast<double>(size) * growth) + 1);
      constexpr std::size_t step = 1 << 20;
      for (std::size_t done = 0; done < size_; done += step) {
        std::copy_n(data() + done, std::min(step, size_ - done), larger.data() + done);
        items_.release_front(done);
      }
      items_ = std::move(larger);
    }
    size_ = size;
  }

  /// Appends copies of `filler` up to the given size.
  void pad(std::size_t size, T filler, double growth = 1) {
    const std::size_t filled = size_;
    resize(size, growth);
    std::fill(data() + filled, data() + size, filler);
  }

  Buffer<T> take() {
    items_.truncate(std::exchange(size_, 0));
    return std::move(items_);
  }

 private:
  Buffer<T> items_;
  std::size_t size_ = 0;
};

using Records = RecordsIn<GrowingBuffer>;

/// Parses blocks of lines on many threads, and joins what they hold in the order of the file.
class RecordReader {
 public:
  /// Told of the share of the input that is done, and of the memory that is about to be in use for
  /// it. It may throw, and is called on the calling thread.
  using Observer = std::function<void(double fraction_done, std::size_t bytes)>;

  /// `file_bytes` is the length of all the ranges that will be read.
  RecordReader(int threads, std::uint64_t file_bytes, Observer observer = {})
      : threads_(threads), file_bytes_(file_bytes), observer_(std::move(observer)) {}

  /// Adds the lines of a range of a file. After a BadLine, the tally has the lines before it.
  void read(const Source& source, ByteRange range, const Layout& layout);

  Records& records() { return records_; }

 private:
  struct Slot;
  void join(std::span<Slot> slots, const Layout& layout, std::uint64_t bytes_done);

  int threads_;
  std::uint64_t file_bytes_;
  std::uint64_t bytes_before_ = 0;
  Observer observer_;
  Records records_;
};

/// The place of the `position`-th value in a Matrix Market array.
Tuple array_place(const Layout& layout, Index position);

}  // namespace skerry::detail
