#pragma once

#include <memory>

#include "skerry/matrix.hpp"

namespace skerry {

/// Where a matrix of any type has entries, whatever their values are; or no mask at all. It shares
/// the matrix.
class Mask {
 public:
  Mask() = default;
  template <class T>
  Mask(const Matrix<T>& matrix) : data_(matrix.data()) {}

  // For the operations; not promised.
  const std::shared_ptr<const detail::MatrixData>& data() const { return data_; }

 private:
  std::shared_ptr<const detail::MatrixData> data_;
};

/// A result has entries only where the mask does, or with `complement` where it does not.
struct MaskOptions {
  Mask mask{};
  bool complement = false;
};

}  // namespace skerry
