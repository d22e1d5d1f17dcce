#pragma once

#include "opencl/resident_graph.hpp"

namespace skerry::detail::opencl {

/// A copy of the edges below some weight, which the device picks out in two passes over them all.
struct LightEdges {
  /// Nothing if the device has no room to spare. The edges must have weights, of that `type`.
  static std::optional<LightEdges> of(OpenClDevice& device, ResidentEdges& edges, Type type,
                                      LocalIndex vertices, double limit);

  /// As PANEL_PARAMETERS takes them.
  auto arguments() const {
    return std::tuple(&offsets, neighbors.get(), weights.get(), cl_uint{0}, vertices, cl_uint{0});
  }

  double limit;
  cl_uint vertices;
  Array<cl_uint> offsets;
  Resident neighbors{};
  Resident weights{};
};

}  // namespace skerry::detail::opencl
