#pragma once

#include "opencl/resident_panel.hpp"
#include "skerry/detail/adjacency.hpp"

// What the kernels of the graph analytics share.
namespace skerry::detail::opencl {

/// Compiles graph.cl and some files, with `type` as their Value and with or without its atomics.
cl::Program build_graph_program(OpenClDevice& device, Type type, bool atomics,
                                std::initializer_list<std::string_view> files,
                                const std::string& options = "",
                                std::optional<std::size_t> group_size = {});

/// The adjacency must outlive them.
std::vector<ResidentPanel> upload_panels(OpenClDevice& device, const Adjacency& adjacency,
                                         Type type);

Value value_of(Type type, double number);

/// Runs the kernels of advance.cl.
class Advance {
 public:
  struct Kernels {
    Kernels(OpenClDevice& device, const cl::Program& program)
        : fill(device.kernel(program, "fill_words")),
          rows(device.kernel(program, "advance_rows")),
          long_rows(device.kernel(program, "advance_pieces")) {}

    Kernel fill;
    Kernel rows;
    Kernel long_rows;
  };

  Advance(OpenClDevice& device, const cl::Program& program, const Adjacency& adjacency, Type type);

  const std::vector<ResidentPanel>& panels() const { return panels_; }

  /// `arguments` are the ADVANCE_PARAMETERS, which give at most so many `items`.
  template <class... Arguments>
  void run(std::size_t items, const Arguments&... arguments) {
    for (const ResidentPanel& panel : panels_)
      run_on(kernels_, panel.arguments(), items, arguments...);
  }

  /// The same on one panel, or on one that has some of the edges, and with any program's kernels.
  template <class PanelArguments, class... Arguments>
  void run_on(Kernels& kernels, const PanelArguments& panel, std::size_t items,
              const Arguments&... arguments) {
    const std::size_t groups =
        std::min(divide_up(items, kernels.rows.group_size), 4 * most_groups_);
    launch_over(device_, kernels.fill, tallies_.size(), tallies_, to_uint(tallies_.size()),
                cl_uint{0});
    device_.launch(kernels.rows, groups, panel, pieces_, tallies_, arguments...);
    if (most_pieces_ == 0) return;
    device_.launch(kernels.long_rows, std::min(most_pieces_, most_groups_), panel, pieces_,
                   tallies_, arguments...);
  }

  Kernels& kernels() { return kernels_; }

  /// About how many the last run has visited.
  std::size_t edges() const { return tallies_.read({1, 1}).front() * panels_.size(); }

 private:
  OpenClDevice& device_;
  std::vector<ResidentPanel> panels_;
  Kernels kernels_;
  std::size_t most_groups_ = device_.resident_groups();
  std::size_t most_pieces_ = 0;
  Resident pieces_;
  Array<cl_uint> tallies_{device_, 2};
};

}  // namespace skerry::detail::opencl
