#pragma once

#include <optional>

#include "skerry/detail/arithmetic_code.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/variants.hpp"

// One rank's kernels for matrices and vectors. Arrays of values are arrays of bytes here.
namespace skerry::detail {

using Bytes = Array<std::byte>;

/// A sparse vector's entries: distinct places, in no order.
struct SparseArrays {
  static SparseArrays with_room(Device& device, Type type, std::size_t room) {
    return {{device, room}, {device, room * bytes_of(type)}};
  }

  Array<LocalIndex> places;
  Bytes values;
  std::size_t count = 0;
};

/// The first `count` of a[i] and b[places[i]], or of b[i] without places.
struct Operands {
  const Bytes& a;
  const Bytes* b;
  const Array<LocalIndex>* places;
  std::size_t count;
};

/// Element-wise kernels. Each needs its code prepared, which alone can throw.
class VectorKernels {
 public:
  virtual ~VectorKernels() = default;

  /// `code` is the address of either kind.
  virtual bool is_prepared(const void* code) const = 0;
  virtual void forget(const void* code) = 0;
  virtual void prepare(const SemiringCode& code) = 0;
  virtual void prepare(const ExpressionCode& code) = 0;

  virtual void copy(const Array<LocalIndex>& from, std::size_t count, Array<LocalIndex>& to) = 0;
  /// to[i] = from[places[i]].
  virtual void gather(const SemiringCode& code, const Bytes& from, const Array<LocalIndex>& places,
                      Extent items, Bytes& to) = 0;
  /// to[places[i]] = from[i] for some distinct places; or ⊕= if it `adds`.
  virtual void scatter(const SemiringCode& code, const Bytes& from, const Array<LocalIndex>& places,
                       Extent items, bool adds, Bytes& to) = 0;
  virtual void blend(const SemiringCode& code, const Blend& how, const Bytes& x, const Bytes* mask,
                     Bytes& y) = 0;
  /// The sum of a, or of conj(a) ⊗ b.
  virtual Scalar reduce(const SemiringCode& code, const Operands& in) = 0;
  /// The `size_bound` of the first `count` of some integers.
  virtual double bound_sizes(const SemiringCode& code, const Bytes& a, std::size_t count) = 0;

  virtual void evaluate(const ExpressionCode& code, const Operands& in, Scalar s, Bytes& out) = 0;
  /// Keeps the entries of a for which the expression is true.
  virtual void select(const ExpressionCode& code, const Operands& in, Scalar s,
                      SparseArrays& out) = 0;
};

/// Throws an Error that names a setting that is out of range, or not for this variant.
void require_valid(const Tuning& tuning, ProductVariant variant, Type type);

struct ProductSetup {
  const SemiringCode& code;
  ProductVariant variant;
  Tuning tuning;
  int threads;  ///< On the host.
};

/// A submatrix in the layout of one variant. A product replaces all of y, which must not be x.
class LocalProduct {
 public:
  virtual ~LocalProduct() = default;

  /// Needed before the first product. It may throw, as may `prepare_transposed`.
  virtual void load(BlockValues values) = 0;
  virtual void prepare_transposed() = 0;

  virtual void multiply(const Bytes& x, Bytes& y) = 0;
  virtual void multiply_transposed(const Bytes& x, Bytes& y) = 0;
};

/// A submatrix both ways round, for products with sparse vectors.
struct TwoWayPanels {
  std::vector<Panel> by_row;
  std::vector<Panel> by_column;

  /// Their rows are the indices of x.
  const std::vector<Panel>& pushed(bool transposed) const {
    return transposed ? by_row : by_column;
  }
  /// Their rows are the indices of y.
  const std::vector<Panel>& pulled(bool transposed) const { return pushed(!transposed); }
  std::size_t entries() const { return entries_in(by_row); }
  /// The entries that a vector with these places meets, judged from every `step`-th of them.
  std::size_t terms(std::span<const LocalIndex> places, bool transposed, std::size_t step) const;
};

struct SparseMask {
  const Bytes* flags = nullptr;
  bool complement = false;
};

/// Sums up the terms of one sparse vector after another: from one `multiply`, or from any number of
/// `add`s, and then `collect`.
class SparseKernels {
 public:
  virtual ~SparseKernels() = default;

  /// Returns the way that it went. It may leave out rows that the mask does not allow. Only this
  /// can throw.
  virtual Direction multiply(const SparseArrays& x, bool transposed, SparseMask mask,
                             std::optional<Direction> direction) = 0;
  virtual void add(const SparseArrays& terms) = 0;
  virtual void collect(SparseMask mask, SparseArrays& y) = 0;
};

/// Transposes one panel, as often as it is asked to.
class TransposeKernels {
 public:
  virtual ~TransposeKernels() = default;

  /// It may throw, since it makes room for its result.
  virtual void run() = 0;
  /// Brings the last run's result to the host, with sorted rows.
  virtual Panel take() = 0;
};

}  // namespace skerry::detail
