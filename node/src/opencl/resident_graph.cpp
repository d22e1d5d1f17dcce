#include "opencl/resident_graph.hpp"

#include <fmt/format.h>

#include "opencl/definitions.hpp"
#include "opencl/kernel_sources.hpp"
#include "skerry/detail/code_of.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr std::size_t long_row = 256;
constexpr std::size_t piece = 2048;

}  // namespace

cl::Program build_graph_program(OpenClDevice& device, Type type, bool atomics,
                                std::initializer_list<std::string_view> files,
                                const std::string& options, std::optional<std::size_t> group_size) {
  const SemiringCode& code =
      type == Type::f32 ? code_of<MinPlus<float>>() : code_of<MinPlus<double>>();
  return device.build(definitions_of(code, atomics) + std::string(kernel_source("graph.cl")), files,
                      fmt::format("-DNO_VERTEX=0xffffffffu -DLONG_ROW={}u -DPIECE={}u {}", long_row,
                                  piece, options),
                      group_size.value_or(device.group_size()));
}

std::vector<ResidentPanel> upload_panels(OpenClDevice& device, const Adjacency& adjacency,
                                         Type type) {
  std::vector<ResidentPanel> panels;
  for (const Panel& panel : adjacency.panels) panels.emplace_back(device, panel, type);
  return panels;
}

Value value_of(Type type, double number) {
  return {type, type == Type::f32 ? Scalar(static_cast<float>(number)) : Scalar(number)};
}

Advance::Advance(OpenClDevice& device, const cl::Program& program, const Adjacency& adjacency,
                 Type type)
    : device_(device), panels_(upload_panels(device, adjacency, type)), kernels_(device, program) {
  for (const Panel& panel : adjacency.panels) {
    const Rows rows = panel.rows();
    for (LocalIndex row = 0; row < rows.height(); ++row)
      most_pieces_ +=
          rows.length(row) < long_row ? 0 : divide_up<std::size_t>(rows.length(row), piece);
  }
  pieces_ = device.allocate(most_pieces_ * sizeof(cl_uint4));
}

}  // namespace skerry::detail::opencl
