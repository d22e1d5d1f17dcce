#pragma once

#include "opencl/resident_panel.hpp"
#include "skerry/detail/adjacency.hpp"

// What the kernels of the graph algorithms share.
namespace skerry::detail::opencl {

/// The macros that graph.cl and advance.cl need, and the text of the former.
std::string graph_definitions();

/// Compiles some files after those, with `type` as their Value.
cl::Program build_graph_program(OpenClDevice& device, Type type,
                                std::initializer_list<std::string_view> files,
                                const std::string& options = "",
                                std::optional<std::size_t> group_size = {});

Value value_of(Type type, double number);

/// Those of advance.cl in one program.
struct AdvanceKernels {
  AdvanceKernels(OpenClDevice& device, const cl::Program& program)
      : fill(device.kernel(program, "fill_words")),
        rows(device.kernel(program, "advance_rows")),
        long_rows(device.kernel(program, "advance_pieces")) {}

  Kernel fill;
  Kernel rows;
  Kernel long_rows;
};

/// The device's copy of an Adjacency, with what advance.cl needs to share out its rows.
class ResidentEdges {
 public:
  ResidentEdges(const Adjacency& adjacency, OpenClDevice& device);

  const std::vector<ResidentPanel>& panels() const { return panels_; }
  std::size_t longest_row() const { return longest_row_; }
  /// Room for those of all long rows.
  const Resident& pieces() const { return pieces_; }
  void make_room_for_lanes(std::size_t lanes) {
    if (lanes > lanes_) pieces_ = device_.allocate(lanes * most_pieces_ * sizeof(cl_uint4));
    lanes_ = std::max(lanes_, lanes);
  }

  /// `arguments` are the ADVANCE_PARAMETERS, which give at most so many `items`.
  template <class... Arguments>
  void run(AdvanceKernels& kernels, std::size_t items, const Arguments&... arguments) {
    for (const ResidentPanel& panel : panels_)
      run_on(kernels, panel.arguments(), items, arguments...);
  }

  /// The same on one panel, or on one that has some of the edges.
  template <class PanelArguments, class... Arguments>
  void run_on(AdvanceKernels& kernels, const PanelArguments& panel, std::size_t items,
              const Arguments&... arguments) {
    const std::size_t groups =
        std::min(divide_up(items, kernels.rows.group_size), 4 * most_groups_);
    launch_over(device_, kernels.fill, tallies_.size(), tallies_, to_uint(tallies_.size()),
                cl_uint{0});
    device_.launch(kernels.rows, groups, panel, pieces_, tallies_, arguments...);
    if (most_pieces_ == 0) return;
    device_.launch(kernels.long_rows, std::min(lanes_ * most_pieces_, most_groups_), panel, pieces_,
                   tallies_, arguments...);
  }

  /// By the last run, roughly.
  std::size_t edges_visited() const { return tallies_.read({1, 1}).front() * panels_.size(); }

 private:
  OpenClDevice& device_;
  std::vector<ResidentPanel> panels_;
  std::size_t most_groups_ = device_.resident_groups();
  std::size_t longest_row_ = 0;
  std::size_t most_pieces_ = 0;
  std::size_t lanes_ = 1;
  Resident pieces_;
  Array<cl_uint> tallies_{device_, 2};
};

/// Uploads the edges unless they are there. They stay for as long as the adjacency does.
inline ResidentEdges& resident(OpenClDevice& device, const Adjacency& adjacency) {
  return adjacency.derive<ResidentEdges>(device);
}

}  // namespace skerry::detail::opencl
