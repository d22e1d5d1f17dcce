#pragma once

#include "algebra/entrywise/operands.hpp"
#include "algebra/halo.hpp"

namespace skerry::detail {

/// The rows or the columns of a rank's block, and the way between them and the pieces of a vector.
/// A side of one piece uses that piece in place. Everything is collective.
class SideExchange {
 public:
  /// For items of `width` values, which `code` adds up.
  SideExchange(const MatrixData& matrix, Along along, const SemiringCode& code,
               std::size_t width = 1);

  /// Valid until the next call.
  SideInput expand(const Bytes& piece);

  /// Where the block's sums go, before `fold` replaces the piece by those of all blocks.
  SideOutput sums_for(Bytes& piece);
  void fold(Bytes& piece);

 private:
  Grid grid_;
  const SemiringCode& code_;
  std::optional<Numbering> used_;
  std::unique_ptr<Halo> halo_;
};

/// A dense vector's entries along one side of a block. It must stay as long as they do.
class SideValues {
 public:
  /// Without a vector there are none. Throws an Error unless it lies as that side.
  SideValues(const MatrixData& matrix, Along along, const VectorData* vector);
  /// The side's own indices in the whole matrix.
  SideValues(const MatrixData& matrix, Along along);
  SideValues(const SideValues&) = delete;
  SideValues& operator=(const SideValues&) = delete;

  const SideInput& input() const { return input_; }

 private:
  void expand(const MatrixData& matrix, Along along, const VectorData& vector);

  std::optional<VectorData> indices_;
  std::optional<SideExchange> side_;
  SideInput input_;
};

inline const SharedDistribution& side_of(const MatrixData& matrix, Along along) {
  return along == Along::rows ? matrix.rows : matrix.columns;
}

/// For messages.
std::string name_of_side(const MatrixData& matrix, Along along);

/// The entries in a band of these keys.
NewMatrix entries_in_band(const MatrixData& matrix, const Band& band);

}  // namespace skerry::detail
