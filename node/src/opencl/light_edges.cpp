#include "opencl/light_edges.hpp"
#include "opencl/scan.hpp"

namespace skerry::detail::opencl {

std::optional<LightEdges> LightEdges::of(OpenClDevice& device, ResidentEdges& edges, Type type,
                                         LocalIndex vertices, double limit) {
  const auto has_room = [&](std::size_t count) {
    const std::size_t bytes = count * bytes_of(type);
    return bytes <= device.info().largest_allocation && 4 * bytes <= device.bytes_free();
  };
  // A vertex's cursor follows its offset, so that it ends up as the next one's.
  const std::size_t cursors = std::size_t{vertices} + 2;
  if (!has_room(cursors)) return std::nullopt;
  LightEdges light{limit, vertices, {device, cursors}};
  AdvanceKernels kernels(device,
                         build_graph_program(device, type, {"light_edges.cl", "advance.cl"}));
  const auto pass = [&] {
    for (const ResidentPanel& panel : edges.panels()) {
      edges.run_on(kernels, panel.arguments(), vertices, value_of(type, limit), light.offsets,
                   light.neighbors, light.weights);
    }
  };
  Scan scan(device, cursors);
  scan.zero(light.offsets, cursors);
  pass();
  scan.run(light.offsets, cursors);
  const std::size_t count = light.offsets.read({cursors - 1, 1}).front();
  if (!has_room(count)) return std::nullopt;
  light.neighbors = device.allocate(count * sizeof(cl_uint));
  light.weights = device.allocate(count * bytes_of(type));
  pass();
  return light;
}

}  // namespace skerry::detail::opencl
