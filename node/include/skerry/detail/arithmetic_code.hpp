#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "skerry/detail/formats/bitmasks.hpp"
#include "skerry/detail/formats/csb.hpp"
#include "skerry/detail/formats/csr.hpp"
#include "skerry/detail/formats/diagonals.hpp"
#include "skerry/detail/formats/slices.hpp"
#include "skerry/detail/formats/tiles.hpp"
#include "skerry/detail/panels.hpp"

// Semirings and expressions with their types erased: text for an OpenCL compiler, and serial loops
// for the CPU. Everything that drives them is compiled once, and serves a user's own as well.
namespace skerry::detail {

/// Whether a semiring is of one of the library's kinds. A constraint on Kind's parameter can make
/// GCC 12 give all types one answer to `IntegerType`, and compile the wrong branch in silence.
template <class S, template <class> class Kind>
concept OfKind = ValueType<typename S::Value> && std::same_as<S, Kind<typename S::Value>>;

using SparseLayout = std::variant<Csr, Diagonals, Bitmasks, Slices, Tiles, Csb>;

/// Some rows in one layout, with their values.
struct Laid {
  SparseLayout layout;
  LaidValues values;
};

/// The vectors of a product with a strictly triangular part and with its mirror image.
struct MirroredVectors {
  const void* x_by_row;
  const void* x_by_column;
  void* y_by_row;
  void* y_by_column;
};

/// The entries of a sparse vector.
struct SparseSpan {
  std::span<const LocalIndex> places;
  const void* values;
};

/// A bit for each row that has had a term, and the sums of those rows.
struct Accumulator {
  void* sums;
  Word* seen;
};

/// A sum for every row, which starts as zero, and whether the row has had a term.
struct DenseSums {
  void* sums;
  bool* touched;
};

/// Terms of a sparse product that wait for the thread that owns their rows: each a row and a
/// value, without padding.
class TermBin {
 public:
  /// Rows are dealt to bins in stretches that fill a cache line of a bitmap.
  static constexpr LocalIndex stretch = 512;

  template <class T>
  void add(LocalIndex row, T value) {
    if (used_ + sizeof row + sizeof value > bytes_.size()) grow();
    std::byte* end = bytes_.data() + std::exchange(used_, used_ + sizeof row + sizeof value);
    std::memcpy(end, &row, sizeof row);
    std::memcpy(end + sizeof row, &value, sizeof value);
  }

  /// Valid until the next `add`.
  std::span<const std::byte> take() { return {bytes_.data(), std::exchange(used_, 0)}; }

 private:
  void grow();

  Buffer<std::byte> bytes_;
  std::size_t used_ = 0;
};

/// y = alpha ⊗ x ⊕ beta ⊗ y where the mask allows. Without `beta`, y is not read.
struct Blend {
  std::optional<Scalar> alpha{};
  std::optional<Scalar> beta{};
  bool complement = false;
};

/// Which entries of a result are wanted.
struct MaskView {
  const bool* flags = nullptr;
  bool complement = false;

  bool allows(std::size_t i) const { return flags == nullptr || flags[i] != complement; }
};

/// What one row of a product A·B is summed from.
struct RowTerms {
  std::span<const LocalIndex> inner;  ///< The rows of B.
  const void* factors;                ///< Without them, B's values are the terms.
  const Panel& b;
};

/// One row of a product with a dense matrix.
struct DenseTerms {
  std::span<const LocalIndex> columns;
  const void* values;
};

/// The serial loops of one semiring. Those that take `found` list the rows that get their first
/// term there, and return its new end.
class CpuSemiring {
 public:
  virtual ~CpuSemiring() = default;

  virtual void clear(void* y, Extent items) const = 0;
  /// y[places[i]] ⊕= x[i], or y[i] without places.
  virtual void add(const void* x, const LocalIndex* places, void* y, Extent items) const = 0;
  virtual void blend(const Blend& how, const void* x, MaskView mask, void* y,
                     Extent items) const = 0;
  /// The sum of a[i], or with `b` of conj(a[i]) ⊗ b[places[i]].
  virtual Scalar reduce(const void* a, const void* b, const LocalIndex* places,
                        Extent items) const = 0;

  /// y = A·x.
  virtual void multiply(const Laid& a, const void* x, void* y) const = 0;
  /// y ⊕= Aᵀ·x, where y starts at `first_column`.
  virtual void add_transposed(const Laid& a, const void* x, void* y,
                              LocalIndex first_column) const = 0;
  /// The same for one block of a Csb, where y starts at column 0.
  virtual void add_transposed_block(const Laid& a, std::size_t block, const void* x,
                                    void* y) const = 0;
  /// y ⊕= (A + Aᵀ)·x. With a `diagonal`, y starts as its product, and A must be strictly lower.
  virtual void add_mirrored(const Laid* diagonal, const Laid& a, MirroredVectors vectors) const = 0;

  /// y = A·x for one row of A, where x and y have rows of `width` values. Without x, y is the sum
  /// of the row's own.
  virtual void multiply_row(const DenseTerms& row, const void* x, std::size_t width,
                            void* y) const = 0;
  /// Adds each of the row's values, times *x, to y at its column.
  virtual void scatter_row(const DenseTerms& row, const void* x, void* y) const = 0;

  /// Adds the panel's row i, times x[i], for each entry of x.
  virtual LocalIndex* push(const Panel& a, SparseSpan x, Accumulator sums,
                           LocalIndex* found) const = 0;
  /// The same into a power of two of bins.
  virtual void push(const Panel& a, SparseSpan x, std::span<TermBin> bins) const = 0;
  /// The same without a branch, for terms that far outnumber their rows.
  virtual void push(const Panel& a, SparseSpan x, DenseSums dense) const = 0;
  virtual LocalIndex* add_terms(std::span<const std::byte> terms, Accumulator sums,
                                LocalIndex* found) const = 0;
  virtual LocalIndex* add_touched(DenseSums dense, Extent rows, Accumulator sums,
                                  LocalIndex* found) const = 0;
  virtual LocalIndex* add_entries(SparseSpan x, Accumulator sums, LocalIndex* found) const = 0;
  /// Adds the products of some rows with an x that is spread out.
  virtual LocalIndex* pull(const Panel& a, Extent rows, Accumulator x, MaskView mask,
                           Accumulator sums, LocalIndex* found) const = 0;
  /// Moves the sums of some rows to `values`, or nowhere, and clears their bits.
  virtual void drain(std::span<const LocalIndex> rows, Accumulator sums, void* values) const = 0;

  /// Adds the row's terms, in their order, to the sums at these positions.
  virtual void add_at(const RowTerms& row, const LocalIndex* positions, void* sums) const = 0;
  /// Adds them at their columns, from where `collect` then moves them.
  virtual void spread(const RowTerms& row, DenseSums dense) const = 0;
  virtual void collect(std::span<const LocalIndex> columns, void* dense, void* sums) const = 0;
  /// Leaves the sums of all the row's columns. `dense` has zeros from the first of those to the
  /// last, before and after.
  virtual void sum_by_column(const RowTerms& row, std::span<const LocalIndex> columns, void* dense,
                             void* sums) const = 0;
};

struct SemiringCode {
  Type type;
  Scalar zero;
  std::string_view add;
  std::string_view multiply;
  bool is_plus_times;
  bool is_min_plus;
  const CpuSemiring* cpu;
  std::string_view members{};  ///< Of a record.

  bool can_overflow() const { return is_integer(type) && (is_plus_times || is_min_plus); }
};

struct ExpressionCode {
  /// out[i - items.offset] = f(a[i], b[places[i]], s), or of b[i] without places.
  using Evaluate = void(const void* a, const void* b, const LocalIndex* places, const Scalar& s,
                        Extent items, void* out);

  /// Throws an Error if one of those would overflow.
  using Rehearse = void(const void* a, const void* b, const LocalIndex* places, const Scalar& s,
                        Extent items);

  Type type;
  Type result;
  std::string_view source;
  bool is_shared_text;  ///< If so, the source is still C++.
  Evaluate* evaluate;
  Rehearse* rehearse;          ///< Null if none can.
  std::string_view members{};  ///< Of a record.
  std::string_view result_members{};
  bool swaps_operands = false;  ///< Whether the source calls the first `b`, and the second `a`.
};

}  // namespace skerry::detail
