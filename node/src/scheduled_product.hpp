#pragma once

#include <functional>

#include "skerry/detail/product_kernels.hpp"
#include "skerry/detail/schedule/edge_partition.hpp"

// A product that goes through parts whose entries of x and y fit the cache, on either device.
namespace skerry::detail {

struct ProductOperands {
  const Bytes& x;
  Bytes& y;
  bool transposed;
};

/// One portion of a submatrix, laid out by parts.
class PartKernels {
 public:
  virtual ~PartKernels() = default;

  virtual void load(BlockValues values) = 0;
  virtual void prepare_transposed() = 0;
  virtual void clear(Bytes& y, std::size_t length) = 0;
  /// One launch, which adds the terms of some parts to y. If they are `queued`, their chunks start
  /// in order.
  virtual void add(Extent parts, bool queued, const ProductOperands& operands) = 0;
  /// Follows the last launch of a product.
  virtual void finish(const ProductOperands& /*operands*/) {}
};

/// Its result keeps no reference to its arguments.
using LayOutParts =
    std::function<std::unique_ptr<PartKernels>(const Portion&, const EdgePartition&)>;

/// The entries of x and y that a part may touch.
std::size_t part_capacity(const ProductSetup& setup);

std::unique_ptr<LocalProduct> make_scheduled_product(Device& device, const Submatrix& matrix,
                                                     const ProductSetup& setup,
                                                     const LayOutParts& lay_out);

}  // namespace skerry::detail
