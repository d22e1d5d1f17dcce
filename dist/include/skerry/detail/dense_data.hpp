#pragma once

#include "skerry/detail/matrix_data.hpp"
#include "skerry/detail/vector_data.hpp"

namespace skerry::detail {

/// A DenseMatrix of any type, whose rows lie by place. Every call that can throw is collective.
class DenseData {
 public:
  DenseData(SharedDistribution distribution, Index columns, Type type, Scalar value);
  DenseData(DenseData&&) = default;
  DenseData& operator=(DenseData&& other) noexcept;

  const SharedDistribution& distribution() const { return distribution_; }
  std::size_t width() const { return width_; }
  Bytes& array() { return *array_; }
  const Bytes& array() const { return *array_; }

  VectorData column(Index number) const;
  void set_column(Index number, const VectorData& values);
  Buffer<std::byte> values() const;
  void set_piece(std::span<const std::byte> values);

 private:
  void require_column(Index number) const;

  SharedDistribution distribution_;  // First, since it keeps the device that the array needs.
  Type type_;
  std::size_t width_;
  std::unique_ptr<Bytes> array_;
};

class DenseProductEngine {
 public:
  virtual ~DenseProductEngine() = default;
  virtual void multiply(const DenseData& x, DenseData& y) = 0;
};

std::unique_ptr<DenseProductEngine> prepare_dense_product(std::shared_ptr<const MatrixData> matrix,
                                                          const SemiringCode& code);

}  // namespace skerry::detail
