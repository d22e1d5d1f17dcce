#include <fmt/core.h>

#include <cmath>

#include "opencl/resident_graph.hpp"
#include "skerry/detail/analytics_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

template <class T>
class OpenClPathKernels final : public PathKernels {
 public:
  OpenClPathKernels(OpenClDevice& device, const PathSetup& setup)
      : device_(device), setup_(setup) {}

  void clear() override {
    launch_over(device_, clear_, all_, distances_, stamps_, to_uint(all_));
    device_.launch(reset_, 1, counters_);
    step_ = 0;
    fused_ = 1;
    known_ = {};
  }

  void offer(std::span<const Way> ways) override {
    if (ways.empty()) return;
    {
      const HostView<Ends> ends = ends_.write({0, ways.size()});
      const HostView<T> lengths = lengths_.write({0, ways.size()});
      for (std::size_t i = 0; i < ways.size(); ++i) {
        ends[i] = {ways[i].vertex, ways[i].parent};
        lengths[i] = static_cast<T>(ways[i].distance);
      }
    }
    next_step();
    for (const bool names_parents : {false, true})
      launch_over(device_, offer_, ways.size(), ends_, lengths_, to_uint(ways.size()),
                  state(names_parents));
    known_.reset();
  }

  double nearest() override {
    return counters().waiting == 0 ? highest<double> : std::bit_cast<float>(counters().nearest);
  }

  void relax(double nearest) override {
    const std::size_t waited = counters().waiting;
    std::swap(waiting_, waited_);
    next_step();
    device_.launch(reset_, 1, counters_);
    launch_over(device_, select_, waited, waited_, to_uint(waited), last_key(nearest), ends_,
                lengths_, state(false));
    for (const bool names_parents : {false, true})
      advance_.run(waited, ends_, lengths_, static_cast<T>(setup_.weight), state(names_parents));
    known_.reset();
    if (setup_.width) fuse(advance_.edges());
  }

  std::span<const Way> relaxed() override {
    const Extent frontier{0, counters().frontier};
    const auto ends = ends_.read(frontier);
    const auto lengths = lengths_.read(frontier);
    relaxed_.clear();
    for (std::size_t i = 0; i < frontier.count; ++i)
      relaxed_.push_back({ends[i].vertex, ends[i].parent, lengths[i]});
    return relaxed_;
  }

  void finish() override {
    launch_over(device_, finish_, setup_.vertices.own, places_, setup_.vertices.own, distances_,
                parents_, setup_.labels, setup_.distances, setup_.parents);
  }

 private:
  struct Ends {
    LocalIndex vertex;
    LocalIndex parent;
  };

  struct Counters {
    cl_uint waiting;
    cl_uint frontier;
    cl_uint nearest;
  };

  auto state(bool names_parents) const {
    return std::tuple(distances_.get(), parents_.get(), stamps_.get(), waiting_.get(), &counters_,
                      step_, cl_uint{names_parents});
  }

  void next_step() { step_ = step_ % std::numeric_limits<cl_uint>::max() + 1; }

  const Counters& counters() {
    if (!known_) known_ = counters_.read({0, 1}).front();
    return *known_;
  }

  cl_uint last_key(double nearest) const {
    if (!setup_.width) return std::numeric_limits<cl_uint>::max();
    const double end = (std::floor(nearest / *setup_.width) + fused_) * *setup_.width;
    const double last = std::clamp<double>(end, nearest, std::numeric_limits<float>::max());
    return std::bit_cast<cl_uint>(static_cast<float>(last));
  }

  // Buckets too small to fill the device are taken several at a time.
  void fuse(std::size_t edges) {
    const std::size_t filling = 4 * device_.resident_groups() * device_.group_size();
    if (edges < filling) fused_ = std::min(2 * fused_, most_fused);
    if (edges > 4 * filling) fused_ = std::max(fused_ / 4, 1.0);
  }

  static constexpr double most_fused = 32;

  OpenClDevice& device_;
  PathSetup setup_;
  std::size_t all_ = setup_.vertices.all;
  cl::Program program_ =
      build_graph_program(device_, setup_.type, true, {"values.cl", "paths.cl", "advance.cl"},
                          fmt::format("-DROUNDS_UP={:d}", setup_.rounds_up));
  Kernel clear_ = device_.kernel(program_, "clear_paths");
  Kernel reset_ = device_.kernel(program_, "reset_counters");
  Kernel offer_ = device_.kernel(program_, "offer");
  Kernel select_ = device_.kernel(program_, "select_frontier");
  Kernel finish_ = device_.kernel(program_, "finish_paths");
  Advance advance_{device_, program_, setup_.outgoing, setup_.type};
  Resident places_ = device_.upload(setup_.vertices.places);
  Resident distances_ = device_.allocate(all_ * sizeof(T));
  Resident parents_ = device_.allocate(all_ * sizeof(cl_uint));
  Resident stamps_ = device_.allocate(all_ * sizeof(cl_uint));
  Resident waiting_ = device_.allocate(all_ * sizeof(cl_uint));
  Resident waited_ = device_.allocate(all_ * sizeof(cl_uint));
  // The frontier, or the ways that are offered.
  Array<Ends> ends_{device_, std::max(all_, setup_.most_offers)};
  Array<T> lengths_{device_, ends_.size()};
  Array<Counters> counters_{device_, 1};
  std::optional<Counters> known_;
  std::vector<Way> relaxed_;
  cl_uint step_ = 0;
  double fused_ = 1;
};

}  // namespace

std::unique_ptr<PathKernels> OpenClDevice::path_kernels(const PathSetup& setup) {
  if (setup.type == Type::f32) return std::make_unique<OpenClPathKernels<float>>(*this, setup);
  return std::make_unique<OpenClPathKernels<double>>(*this, setup);
}

}  // namespace skerry::detail::opencl
