#include "skerry/detail/local_matrix.hpp"

namespace skerry::detail {

std::span<Buffer<std::byte>> LocalMatrix::values_to_change() {
  leave_device();
  return host_.values;
}

void LocalMatrix::leave_device() const {
  on_host();
  copy_.reset();
}

void LocalMatrix::catch_up() const {
  if (has_pattern_) {
    copy_->bring_values();
  } else {
    host_ = copy_->bring();
  }
  has_pattern_ = true;
  is_host_behind_ = false;
}

}  // namespace skerry::detail
