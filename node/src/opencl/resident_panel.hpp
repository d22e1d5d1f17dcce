#pragma once

#include <memory>
#include <tuple>

#include "opencl/opencl_device.hpp"
#include "skerry/detail/panels.hpp"

namespace skerry::detail::opencl {

/// A panel's arrays on the device. The panel must outlive them.
struct ResidentPanel {
  /// It shares the entries of a `twin` whose panel has the same arrays.
  ResidentPanel(OpenClDevice& device, const Panel& panel, Type type,
                const ResidentPanel* twin = nullptr);
  /// Without its entries yet.
  ResidentPanel(Extent rows, Resident row_offsets)
      : first_row(to_uint(rows.offset)),
        height(to_uint(rows.count)),
        offsets(std::move(row_offsets)) {}

  /// As PANEL_PARAMETERS takes them.
  auto arguments() const {
    return std::tie(offsets, columns, values, first_row, height, first_column);
  }

  cl_uint first_row;
  cl_uint height;
  cl_uint first_column = 0;
  Resident offsets;
  const LocalIndex* host_columns = nullptr;
  std::shared_ptr<Memory> columns;
  std::shared_ptr<Memory> values;
};

}  // namespace skerry::detail::opencl
