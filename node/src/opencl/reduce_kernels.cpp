#include <fmt/format.h>

#include <bit>

#include "opencl/operators.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr LocalIndex part_bit = LocalIndex{1} << 31;

// How the first rows of an adjacency are dealt to work-groups.
class RowTasks {
 public:
  // Four numbers, which reduce_rows.cl explains.
  using Task = std::array<LocalIndex, 4>;

  RowTasks(const Adjacency& edges, OpenClDevice& device, std::size_t rows)
      : group_(to_uint(device.group_size())), rows_(rows) {
    std::vector<Task> long_ones;
    for (const Panel& panel : edges.panels)
      by_panel.emplace_back(device, tasks_of(panel, long_ones));
    long_rows.emplace(device, long_ones);
    parts = device.allocate(long_ones.empty() ? 0 : long_ones.back()[2] * sizeof(RawValue));
  }

  std::vector<ResidentList<Task>> by_panel;
  std::optional<ResidentList<Task>> long_rows;
  Resident parts;

 private:
  static constexpr LocalIndex entries_per_lane = 4;
  static constexpr LocalIndex most_entries_per_lane = 16;

  // A group takes as many rows as it has room for, with the lanes that the longest of them needs.
  std::vector<Task> tasks_of(const Panel& panel, std::vector<Task>& long_ones) const {
    const LocalIndex piece = most_entries_per_lane * group_;
    const Rows rows = panel.rows();
    const std::size_t end =
        std::clamp<std::size_t>(rows_, panel.first_row, panel.row_range().end());
    const std::size_t height = end - panel.first_row;
    std::vector<Task> tasks;
    for (LocalIndex row = 0; row < height;) {
      if (rows.length(row) > piece) {
        const LocalIndex first_part = long_ones.empty() ? 0 : long_ones.back()[2];
        LocalIndex part = first_part;
        for (LocalIndex at = rows.offsets[row]; at < rows.offsets[row + 1]; at += piece)
          tasks.push_back(
              {at, std::min(at + piece, rows.offsets[row + 1]), part_bit + row, part++});
        long_ones.push_back({panel.first_row + row++, first_part, part, 0});
        continue;
      }
      Task& task = tasks.emplace_back(Task{row, row, 1, 0});
      for (; row < height; task[1] = ++row) {
        const LocalIndex needed = std::bit_ceil(divide_up(rows.length(row), entries_per_lane));
        const LocalIndex lanes =
            std::max(task[2], rows.length(row) > piece ? 2 * group_ : std::min(needed, group_));
        if (std::size_t{row - task[0] + 1} * lanes > group_) break;
        task[2] = lanes;
      }
    }
    return tasks;
  }

  LocalIndex group_;
  std::size_t rows_;
};

// Under degree order, as many as a first cache holds; otherwise any vertex may be wanted again
// soon.
cl_uint count_hubs(const ReduceCall& call) {
  const Adjacency& edges = *call.incoming;
  const bool has_hubs =
      call.rows.count > 0 && edges.neighbors(0).size() * call.rows.count > 64 * edges.edges();
  return has_hubs ? to_uint((160 << 10) / bytes_of(call.sums->type))
                  : std::numeric_limits<cl_uint>::max();
}

}  // namespace

ReduceKernels::Kernels& ReduceKernels::prepare(const ReduceCall& call) {
  resident(device_, *call.incoming);
  call.incoming->derive<RowTasks>(device_, call.rows.end());
  const std::string key = call.key();
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  const StepType type = call.sums->type;
  StepProgram program(device_, type, call.weight);
  program.add_streaming_step(call.term);
  const bool is_weighted = call.weight != StepType::none && call.incoming->weight_type;
  program.define("WEIGHTED", is_weighted ? "1" : "0");
  program.define("PART", fmt::format("{}u", part_bit));
  program.define("ZERO", identity_text(call.how, type));
  program.define("ADD", fmt::format("step_{}(a, b)", name_of(call.how)));
  program.define("MULTIPLY", "a * b");
  if (call.how == Reduction::sum && type == StepType::f32) program.define("FLOAT_SUM", "");
  const cl::Program built = program.build({"semiring.cl", "once.cl", "reduce_rows.cl"});
  const Kernels kernels{device_.kernel(built, "reduce_rows"), device_.kernel(built, "join_parts")};
  return kernels_.emplace(key, kernels).first->second;
}

void ReduceKernels::run(const ReduceCall& call) {
  Kernels& kernels = prepare(call);
  const std::vector<ResidentPanel>& panels = resident(device_, *call.incoming).panels();
  const RowTasks& tasks = call.incoming->derive<RowTasks>(device_, call.rows.end());
  for (std::size_t i = 0; i < panels.size(); ++i) {
    if (tasks.by_panel[i].host.empty()) continue;
    device_.launch(kernels.rows, tasks.by_panel[i].host.size(), panels[i].arguments(),
                   tasks.by_panel[i].memory, count_hubs(call), call.sums->values, tasks.parts,
                   arguments_of(call.term));
  }
  const auto& long_rows = tasks.long_rows.value();
  launch_over(device_, kernels.join, long_rows.host.size(), long_rows.memory,
              to_uint(long_rows.host.size()), tasks.parts, call.sums->values);
}

}  // namespace skerry::detail::opencl
