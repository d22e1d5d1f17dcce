#pragma once

#include <cmath>
#include <set>

#include "skerry/detail/local_matrix.hpp"
#include "skerry/detail/ordered_bits.hpp"
#include "skerry/detail/product_kernels.hpp"
#include "skerry/detail/spgemm_kernels.hpp"

// One rank's kernels that take whole blocks where they lie, and leave their results there.
namespace skerry::detail {

enum class Along { rows, columns };

/// An array with an item for each row, or for each column, that has an entry.
template <class Items>
struct SideArray {
  Items* items = nullptr;
  const IndexSet* numbers = nullptr;  ///< Without them, an index is its own number.

  LocalIndex number_of(LocalIndex index) const {
    return numbers != nullptr ? numbers->slot(index) : index;
  }
};

using SideInput = SideArray<const Bytes>;
using SideOutput = SideArray<Bytes>;

/// An expression of each entry. Its second operand is the item of the entry's row or column, or
/// without items the entry again.
struct EntryFunction {
  const ExpressionCode& code;
  Scalar s;
  SideInput second{};
  Along along = Along::rows;
};

/// The entries whose column's key less their row's lies in [least, most], or else the others. Keys
/// are of type Index. Without any, an index is its own.
struct Band {
  Index least;
  Index most;
  bool complement = false;
  SideInput row_keys{};
  SideInput column_keys{};
};

/// Which entries of two blocks make a third.
enum class Join { either, both, only_first };

struct JoinSetup {
  Join which;
  /// For the places where both have an entry. Without one, the second's values are not read.
  const ExpressionCode* code;
  Scalar s;
  std::size_t shard_limit;
};

/// A number that sorts as a value does in `largest`.
template <class T>
std::uint64_t rank_by_size(T value) {
  if constexpr (std::floating_point<T>) {
    return std::isnan(value) ? ~std::uint64_t{0} : ordered_bits(value);
  } else {
    return ordered_bits(static_cast<std::int64_t>(std::real(value)));
  }
}

/// Values that lie `step` apart.
struct Stride {
  std::size_t first = 0;
  std::size_t step = 1;
};

/// Operands must have values, unless only their pattern is used. Every call can throw.
class MatrixKernels {
 public:
  virtual ~MatrixKernels() = default;

  /// The operations, with their codes, that have compiled whatever they need.
  std::set<std::pair<const void*, const void*>> known;

  /// The rows or the columns that have an entry.
  virtual IndexSet used(const LocalMatrix& a, Along along) = 0;

  /// A shard of the result has fewer entries than the limit, unless it is a single row.
  virtual SharedBlock apply(const LocalMatrix& a, const EntryFunction& f, Type type,
                            std::size_t shard_limit) = 0;
  /// The result must be of the block's type.
  virtual void apply_in_place(LocalMatrix& a, const EntryFunction& f) = 0;
  /// Both have one pattern.
  virtual void copy_values(const LocalMatrix& from, LocalMatrix& to) = 0;

  virtual SharedBlock select(const LocalMatrix& a, const EntryFunction& f) = 0;
  virtual SharedBlock select(const LocalMatrix& a, const Band& band) = 0;
  /// Of equal values, that with the lesser key of its column wins, and a NaN wins over all.
  virtual SharedBlock largest(const LocalMatrix& a, const SemiringCode& numbers, std::size_t count,
                              SideInput column_keys) = 0;
  virtual SharedBlock join(const LocalMatrix& a, const LocalMatrix& b, const JoinSetup& setup) = 0;
  /// Value i lies at (first_row + i, first_column + i).
  virtual SharedBlock diagonal(const Bytes& values, const LocalMatrix::Shape& shape,
                               LocalIndex first_row, LocalIndex first_column,
                               std::size_t shard_limit) = 0;

  /// Replaces all of y by A·x, whose items are rows of `width` values; without x, by the sums of
  /// A's rows.
  virtual void multiply(const SemiringCode& code, const LocalMatrix& a, SideInput x,
                        std::size_t width, SideOutput y) = 0;
  /// The same with Aᵀ, for a width of 1.
  virtual void multiply_transposed(const SemiringCode& code, const LocalMatrix& a, SideInput x,
                                   SideOutput y) = 0;
  /// Fills y with the semiring's zero.
  virtual void clear(const SemiringCode& code, Bytes& y) = 0;
  virtual void copy(Type type, std::size_t count, const Bytes& from, Stride read, Bytes& to,
                    Stride written) = 0;
};

/// What a product of two blocks is made of.
struct BlockFactors {
  const LocalMatrix& a;
  const LocalMatrix& b;
  const LocalMatrix* mask;
};

/// The same for blocks whose axes have one piece, and operands of at most one shard. Only a device
/// with its own kernels for them has these.
class WholeKernels {
 public:
  virtual ~WholeKernels() = default;

  /// Puts a block on the device before its first use.
  virtual void load(const LocalMatrix& a) = 0;

  virtual SharedBlock transpose(const LocalMatrix& a, TransposeVariant variant) = 0;
  /// Of `wanted`, the rows and the mask are not read. It waits, and returns the terms too.
  virtual std::pair<SharedBlock, std::size_t> multiply(const SpgemmSetup& setup,
                                                       const BlockFactors& factors,
                                                       RowsWanted wanted) = 0;
  /// Gives an earlier product of such factors its values anew.
  virtual void refill(const SpgemmSetup& setup, const BlockFactors& factors, LocalMatrix& c) = 0;
};

}  // namespace skerry::detail
