#include "opencl/resident_panel.hpp"

namespace skerry::detail::opencl {

ResidentPanel::ResidentPanel(OpenClDevice& device, const Panel& panel, Type type,
                             const ResidentPanel* twin)
    : first_row(panel.first_row),
      height(panel.rows().height()),
      first_column(panel.first_column),
      offsets(device.upload(panel.offsets)),
      host_columns(panel.columns) {
  const std::size_t entries = panel.rows().entries();
  const bool is_twin = twin != nullptr && twin->host_columns == panel.columns;
  columns = is_twin ? twin->columns : device.upload(panel.columns, entries * sizeof(LocalIndex));
  if (panel.values == nullptr) return;
  values = is_twin ? twin->values : device.upload(panel.values, entries * bytes_of(type));
}

}  // namespace skerry::detail::opencl
