#pragma once

#include "skerry/detail/arithmetic_code.hpp"
#include "skerry/detail/schedule/bands.hpp"

namespace skerry::detail::cpu {

/// One band of rows under a schedule, in blocks that go by part and then by column.
class PartBand {
 public:
  /// Its stretch of y stays in a thread's own cache.
  static constexpr std::size_t tallest = 1 << 14;
  /// Entries go by cache lines of x. Row by row, each term of a long row would wait for the last.
  static constexpr std::size_t strip = 8;

  PartBand() = default;
  PartBand(const Portion& portion, Extent rows, std::span<const BandEntry> entries,
           const SemiringCode& code);

  /// By block.
  const std::vector<LocalIndex>& parts() const { return parts_; }
  const std::vector<LocalIndex>& first_columns() const { return first_columns_; }

  void load(BlockValues values);
  void prepare_transposed();
  /// Decides whether `add` multiplies by the band or by its transpose.
  void face(bool transposed);
  /// Adds the terms of some blocks to y.
  void add(Extent blocks, const void* x, void* y) const;

 private:
  bool is_plain_real() const;
  void add_with_hubs(Extent blocks, const float* x, float* y) const;
  /// `sums` start at the band's first row.
  template <class T, class Sum>
  void add_plain_real(Extent blocks, const T* x, Sum* sums) const;
  template <bool HasValues, class T, class Sum>
  void add_prefetching(Extent blocks, const T* x, Sum* sums) const;

  const SemiringCode* code_ = nullptr;
  LocalIndex first_row_ = 0;
  std::size_t height_ = 0;
  bool has_hubs_ = false;
  // Its cells index x by `row` and y by `column`, since a semiring's loop for that adds to y.
  Laid laid_;
  std::optional<Csb> other_way_;
  bool faces_transposed_ = false;
  std::vector<LocalIndex> first_columns_;
  std::vector<LocalIndex> parts_;
  bool has_values_ = false;
};

}  // namespace skerry::detail::cpu
