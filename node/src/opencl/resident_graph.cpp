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

std::string graph_definitions() {
  return fmt::format("#define NO_VERTEX 0xffffffffu\n#define LONG_ROW {}u\n#define PIECE {}u\n{}",
                     long_row, piece, kernel_source("graph.cl"));
}

cl::Program build_graph_program(OpenClDevice& device, Type type,
                                std::initializer_list<std::string_view> files,
                                const std::string& options, std::optional<std::size_t> group_size) {
  const SemiringCode& code =
      type == Type::f32 ? code_of<MinPlus<float>>() : code_of<MinPlus<double>>();
  return device.build(definitions_of(code, false) + graph_definitions(), files, options,
                      group_size.value_or(device.group_size()));
}

Value value_of(Type type, double number) {
  return {type, type == Type::f32 ? Scalar(static_cast<float>(number)) : Scalar(number)};
}

ResidentEdges::ResidentEdges(const Adjacency& adjacency, OpenClDevice& device) : device_(device) {
  for (const Panel& panel : adjacency.panels) {
    panels_.emplace_back(device, panel, adjacency.weight_type.value_or(Type::f32));
    const Rows rows = panel.rows();
    for (LocalIndex row = 0; row < rows.height(); ++row) {
      const std::size_t length = rows.length(row);
      longest_row_ = std::max(longest_row_, length);
      most_pieces_ += length < long_row ? 0 : divide_up(length, piece);
    }
  }
  pieces_ = device.allocate(most_pieces_ * sizeof(cl_uint4));
}

}  // namespace skerry::detail::opencl
