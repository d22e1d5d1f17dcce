#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "skerry/detail/product_kernels.hpp"
#include "skerry/distribution.hpp"
#include "skerry/entries.hpp"

namespace skerry::detail {

/// A Vector or a SparseVector of any type. Every call that can throw is collective.
class VectorData {
 public:
  using Shared = std::shared_ptr<const Distribution>;

  static VectorData dense(Shared distribution, Type type, Scalar value);
  static VectorData view(Shared distribution, Type type, std::span<std::byte> memory);
  /// With any values.
  static VectorData blank(Shared distribution, Type type);
  /// The same, but the host can read them in place, from each `written` to the next `output`.
  static VectorData shown(Shared distribution, Type type);
  static VectorData sparse(Shared distribution, Type type);

  VectorData(VectorData&&) = default;
  VectorData& operator=(VectorData&& other) noexcept;

  const Shared& distribution() const { return distribution_; }
  const Grid& grid() const { return distribution_->grid(); }
  Type type() const { return type_; }
  bool is_sparse() const { return sparse_; }
  bool is_view() const { return is_view_; }

  /// For kernels to read. A dense vector lies by place, and has no places.
  const SparseArrays& input() const;
  /// For kernels to replace, or to update after `input`. Then comes `written`.
  SparseArrays& output() { return *arrays_; }
  void written();
  bool overlaps(const VectorData& other) const;

  void set(std::span<const Index> indices, std::span<const std::byte> values);
  void set(const Entries& entries);
  Scalar at(Index index) const;
  void require_piece_of(std::size_t count) const;
  void set_piece(std::span<const std::byte> by_position);

  /// This rank's, ascending.
  std::vector<Index> indices() const;
  Buffer<std::byte> values() const;
  /// As one column, in order over the ranks.
  Entries entries() const;

 private:
  VectorData(Shared distribution, Type type, bool sparse);

  std::vector<std::pair<LocalIndex, LocalIndex>> ascending_entries() const;
  Buffer<std::byte> held_values() const;
  VectorData with_owners() const;

  Shared distribution_;  // First, since it keeps the device that the arrays need.
  Type type_;
  bool sparse_;
  bool is_view_ = false;
  bool is_shown_ = false;
  std::unique_ptr<SparseArrays> arrays_;
  std::span<std::byte> mirrored_;  // The caller's memory, where the device cannot use it in place.
};

/// Throws an Error that names both unless something lies as `wanted`, which `what` describes.
void require_layout(const char* name, const Distribution& found, const Distribution& wanted,
                    const std::function<std::string()>& what);
inline void require_layout(const char* name, const VectorData& vector, const Distribution& wanted,
                           const std::function<std::string()>& what) {
  require_layout(name, *vector.distribution(), wanted, what);
}
void fill(Bytes& array, Type type, Scalar value, int threads);
void require_same_size(const VectorData& a, const VectorData& b);

/// Collective. The element-wise kernels of a grid's device, ready for `code`.
VectorKernels& kernels_for(const Grid& grid, const SemiringCode& code);

// `b` is dense, or null.
void evaluate(const ExpressionCode& code, const VectorData& a, const VectorData* b, Scalar s,
              VectorData& out);
void select(const ExpressionCode& code, const VectorData& a, const VectorData* b, Scalar s,
            VectorData& out);
Scalar reduce(const SemiringCode& code, const VectorData& a, const VectorData* b);
void blend(const SemiringCode& code, const Blend& how, const VectorData& x, VectorData& y);
void scatter(const SemiringCode& code, const VectorData& x, bool adds, VectorData& y);

/// Sets a vector from each column.
void set_columns(const Entries& entries, std::span<VectorData* const> columns);

/// One sparse vector, or any number of dense ones.
void write_vectors(std::span<const VectorData* const> columns, const std::string& path);

}  // namespace skerry::detail
