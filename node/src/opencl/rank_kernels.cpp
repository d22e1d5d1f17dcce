#include <fmt/format.h>

#include "opencl/definitions.hpp"
#include "opencl/resident_graph.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/code_of.hpp"

namespace skerry::detail::opencl {
namespace {

// Four numbers, which ranks.cl explains.
using Task = std::array<LocalIndex, 4>;

class OpenClRankKernels final : public RankKernels {
 public:
  OpenClRankKernels(OpenClDevice& device, const RankSetup& setup) : device_(device), setup_(setup) {
    std::vector<Task> long_rows;
    for (const Panel& panel : setup.incoming.panels)
      tasks_.emplace_back(device, tasks_of(panel, long_rows));
    long_rows_.emplace(device, long_rows);
    parts_ = device.allocate(long_rows.empty() ? 0 : long_rows.back()[2] * bytes_);
  }

  void start() override {
    launch_over(device_, start_, own_, first_ranks_, fractions_, own_, ranks_, setup_.shares);
  }

  void add_up() override {
    for (std::size_t i = 0; i < panels_.size(); ++i) {
      if (tasks_[i].host.empty()) continue;
      device_.launch(add_up_, tasks_[i].host.size(), panels_[i].arguments(), tasks_[i].memory,
                     setup_.shares, hubs_, setup_.sums, parts_);
    }
    const ResidentList<Task>& rows = long_rows_.value();
    launch_over(device_, join_, rows.host.size(), rows.memory, to_uint(rows.host.size()), parts_,
                setup_.sums);
  }

  RankTotals update(const RankStep& step) override {
    device_.launch(update_, groups_, setup_.sums, fractions_, jumps_, own_,
                   value_of(setup_.type, step.relaxation * step.damping),
                   value_of(setup_.type, step.relaxation * step.jump),
                   value_of(setup_.type, 1 - step.relaxation), ranks_, setup_.shares, totals_);
    const auto bytes = totals_.read({0, totals_.size()});
    const auto total = [&](std::size_t which) {
      double sum = 0;
      for (std::size_t i = which; i < 3 * groups_; i += 3)
        sum += setup_.type == Type::f32 ? as<float>(bytes.data())[i] : as<double>(bytes.data())[i];
      return sum;
    };
    return {total(0), total(1), total(2)};
  }

  void finish(double scale) override {
    launch_over(device_, finish_, own_, places_, own_, ranks_, value_of(setup_.type, scale),
                setup_.ranks);
  }

 private:
  static constexpr LocalIndex entries_per_lane = 4;
  static constexpr LocalIndex most_entries_per_lane = 16;

  cl::Program build() const {
    const SemiringCode& code =
        setup_.type == Type::f32 ? code_of<PlusTimes<float>>() : code_of<PlusTimes<double>>();
    return device_.build(
        definitions_of(code, false), {"values.cl", "semiring.cl", "once.cl", "ranks.cl"},
        fmt::format("-DWEIGHT_BYTES={}", setup_.weights ? bytes_of(*setup_.weights) : 0),
        device_.group_size());
  }

  // Under degree order, as many as a first cache holds; otherwise any vertex may be wanted again
  // soon.
  cl_uint count_hubs() const {
    const bool has_hubs =
        own_ > 0 && setup_.incoming.neighbors(0).size() * own_ > 64 * setup_.incoming.edges();
    return has_hubs ? to_uint((160 << 10) / bytes_) : std::numeric_limits<cl_uint>::max();
  }

  // A group takes as many rows as it has room for, with the lanes that the longest of them needs.
  std::vector<Task> tasks_of(const Panel& panel, std::vector<Task>& long_rows) const {
    const auto group = to_uint(device_.group_size());
    const LocalIndex piece = most_entries_per_lane * group;
    const Rows rows = panel.rows();
    const LocalIndex targets = std::max(setup_.vertices.targets, panel.first_row);
    const LocalIndex height = std::min(rows.height(), targets - panel.first_row);
    std::vector<Task> tasks;
    for (LocalIndex row = 0; row < height;) {
      if (rows.length(row) > piece) {
        const LocalIndex first_part = long_rows.empty() ? 0 : long_rows.back()[2];
        LocalIndex part = first_part;
        for (LocalIndex at = rows.offsets[row]; at < rows.offsets[row + 1]; at += piece)
          tasks.push_back({at, std::min(at + piece, rows.offsets[row + 1]), 0, part++});
        long_rows.push_back({panel.first_row + row++, first_part, part, 0});
        continue;
      }
      Task& task = tasks.emplace_back(Task{row, row, 1, 0});
      for (; row < height; task[1] = ++row) {
        const LocalIndex needed = std::bit_ceil(divide_up(rows.length(row), entries_per_lane));
        const LocalIndex lanes =
            std::max(task[2], rows.length(row) > piece ? 2 * group : std::min(needed, group));
        if (std::size_t{row - task[0] + 1} * lanes > group) break;
        task[2] = lanes;
      }
    }
    return tasks;
  }

  OpenClDevice& device_;
  RankSetup setup_;
  cl_uint own_ = setup_.vertices.own;
  std::size_t bytes_ = bytes_of(setup_.type);
  cl_uint hubs_ = count_hubs();
  std::size_t groups_ = std::min(own_ / device_.group_size() + 1, device_.resident_groups());
  cl::Program program_ = build();
  Kernel start_ = device_.kernel(program_, "start_ranks");
  Kernel add_up_ = device_.kernel(program_, "add_up");
  Kernel join_ = device_.kernel(program_, "join_parts");
  Kernel update_ = device_.kernel(program_, "update_ranks");
  Kernel finish_ = device_.kernel(program_, "finish_ranks");
  std::vector<ResidentPanel> panels_ =
      upload_panels(device_, setup_.incoming, setup_.weights.value_or(setup_.type));
  Resident places_ = device_.upload(setup_.vertices.places);
  Resident first_ranks_ = device_.upload(setup_.first_ranks);
  Resident fractions_ = device_.upload(setup_.fractions);
  Resident jumps_ = setup_.jumps.empty() ? nullptr : device_.upload(setup_.jumps);
  Resident ranks_ = device_.allocate(own_ * bytes_);
  Bytes totals_{device_, 3 * groups_* bytes_};
  std::vector<ResidentList<Task>> tasks_;  // By panel.
  std::optional<ResidentList<Task>> long_rows_;
  Resident parts_;
};

}  // namespace

std::unique_ptr<RankKernels> OpenClDevice::rank_kernels(const RankSetup& setup) {
  return std::make_unique<OpenClRankKernels>(*this, setup);
}

}  // namespace skerry::detail::opencl
