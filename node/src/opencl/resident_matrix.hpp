#pragma once

#include "opencl/resident_panel.hpp"
#include "skerry/detail/local_matrix.hpp"

namespace skerry::detail::opencl {

/// Consecutive rows on the device, empty ones too, with the host's memory for them.
struct Strip {
  /// For kernels to fill, once there is room for its entries.
  Strip(OpenClDevice& device, Extent range, LocalIndex width);
  /// Uploads a panel, which may refer to the arrays of a block.
  Strip(OpenClDevice& device, Panel whole, Type type);
  Strip(Strip&&) = default;

  void make_room(OpenClDevice& device, std::size_t count, std::size_t value_bytes);
  /// Lets the host have what kernels have written.
  void bring() const;
  /// A copy of some of its rows, counted as the block's are.
  Strip part(OpenClDevice& device, Extent range, std::size_t value_bytes) const;

  Extent rows() const { return {arrays.first_row, arrays.height}; }
  /// As STRIP_PARAMETERS takes them.
  auto arguments() const {
    return std::tie(arrays.offsets, arrays.columns, arrays.values, arrays.first_row, arrays.height,
                    entries);
  }

  Panel panel;
  ResidentPanel arrays;
  cl_uint entries = 0;
};

/// A block as strips that cover its row axis in order. Its columns are those of its shards.
class ResidentMatrix final : public DeviceCopy {
 public:
  /// Uploads the block if it is not there yet.
  static std::shared_ptr<const ResidentMatrix> of(OpenClDevice& device, const LocalMatrix& block);
  static Strip upload_shard(OpenClDevice& device, const LocalMatrix& block, std::size_t number);
  /// A block that only the device has.
  static SharedBlock adopt(OpenClDevice& device, Type type, Axis rows, Axis columns,
                           std::vector<Strip> strips);

  ResidentMatrix(OpenClDevice& device, const LocalMatrix& owner, std::vector<Strip> strips);
  ResidentMatrix(const ResidentMatrix&) = delete;
  ResidentMatrix& operator=(const ResidentMatrix&) = delete;
  ~ResidentMatrix() override;

  Block<std::byte> bring() override;
  void bring_values() override;

  const std::vector<Strip>& strips() const { return strips_; }

 private:
  OpenClDevice& device_;
  const LocalMatrix& owner_;
  std::vector<Strip> strips_;
};

}  // namespace skerry::detail::opencl
