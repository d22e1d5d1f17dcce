#include <fmt/format.h>

#include <cmath>

#include "opencl/light_edges.hpp"
#include "skerry/detail/analytics_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

template <class T>
class OpenClPathKernels final : public PathKernels {
 public:
  OpenClPathKernels(OpenClDevice& device, const PathSetup& setup) : device_(device), setup_(setup) {
    if (&setup.incoming != &setup.outgoing)
      own_pull_.emplace(device, program_, setup.incoming, setup.type);
    const bool may_be_counted = setup.outgoing.edges() <= std::numeric_limits<cl_uint>::max();
    if (const auto reach = cutoff_.reach(); reach && may_be_counted)
      light_ = LightEdges::of(device, advance_, setup.type, setup.vertices.all, 1.1 * *reach);
  }

  void clear() override {
    launch_over(device_, clear_, all_, distances_, to_uint(all_));
    forget_waiting();
  }

  void offer(std::span<const Way> ways) override {
    if (ways.empty()) return;
    send(ways);
    next_step();
    for (const bool names_parents : {false, true})
      launch_over(device_, offer_, ways.size(), ends_, lengths_, to_uint(ways.size()),
                  state(names_parents));
    known_.reset();
  }

  double nearest() override {
    if (counters().waiting == 0) return cutoff_.distance();
    return std::min(cutoff_.distance(), std::bit_cast<float>(counters().nearest));
  }

  void relax(double nearest) override {
    const bool crosses = nearest >= cutoff_.distance();
    if (crosses) cross_cutoff();
    const double room = double{cutoff_.distance()} - std::bit_cast<float>(counters().nearest);
    // Few of those beyond the cutoff have anything to offer, so they need no order.
    const std::size_t waited = select_frontier(crosses ? every_key : last_key(nearest));
    in_two_passes(0, [&](const auto& arguments) {
      // No other edge leads to this side of the cutoff.
      if (light_ && 1.01 * room < light_->limit)
        return advance_.run_on(advance_.kernels(), light_->arguments(), waited, arguments);
      advance_.run(waited, arguments);
    });
    edges_ = advance_.edges();
    cutoff_.note(edges_, nearest);
    fuse();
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

  // Which vertices are due shows only as they are selected, so the last step stands in.
  ActiveSet active_set() override {
    return {static_cast<double>(counters().waiting), static_cast<double>(edges_)};
  }

  std::span<const Way> surrender() override {
    select_frontier(every_key);
    return relaxed();
  }

  void resume(std::span<const Way> waiting) override {
    forget_waiting();
    send(waiting);
    next_step();
    launch_over(device_, resume_, waiting.size(), ends_, to_uint(waiting.size()), state(false));
    known_.reset();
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
    return std::tuple(&distances_, &parents_, stamps_.get(), waiting_.get(), &counters_, step_,
                      cl_uint{names_parents});
  }

  void forget_waiting() {
    launch_over(device_, fill_, all_, stamps_, to_uint(all_), cl_uint{0});
    device_.launch(reset_, 1, counters_);
    step_ = 0;
    fused_ = 1;
    edges_ = 0;
    known_ = {};
  }

  void send(std::span<const Way> ways) {
    const HostView<Ends> ends = ends_.write({0, ways.size()});
    const HostView<T> lengths = lengths_.write({0, ways.size()});
    for (std::size_t i = 0; i < ways.size(); ++i) {
      ends[i] = {ways[i].vertex, ways[i].parent};
      lengths[i] = static_cast<T>(ways[i].distance);
    }
  }

  // Returns how many have waited.
  std::size_t select_frontier(cl_uint last) {
    const std::size_t waited = counters().waiting;
    std::swap(waiting_, waited_);
    device_.launch(reset_, 1, counters_);
    launch_over(device_, select_, waited, waited_, to_uint(waited), last, ends_, lengths_,
                state(false));
    known_.reset();
    return waited;
  }

  template <class Pass>
  void in_two_passes(cl_uint pulling, Pass pass) {
    next_step();
    for (const bool names_parents : {false, true}) {
      pass(std::tuple(&std::as_const(ends_), &std::as_const(lengths_),
                      static_cast<T>(setup_.weight), T{cutoff_.distance()}, pulling,
                      state(names_parents)));
    }
    known_.reset();
  }

  void cross_cutoff() {
    const LocalIndex targets = setup_.vertices.targets;
    device_.copy(*distances_.memory(), distances_.size(), *lengths_.memory());
    Advance& incoming = own_pull_ ? *own_pull_ : advance_;
    if (targets > 0)
      in_two_passes(targets, [&](const auto& arguments) { incoming.run(targets, arguments); });
    cutoff_.lift();
  }

  void next_step() { step_ = step_ % std::numeric_limits<cl_uint>::max() + 1; }

  const Counters& counters() {
    if (!known_) known_ = counters_.read({0, 1}).front();
    return *known_;
  }

  cl_uint last_key(double nearest) const {
    if (!setup_.width) return every_key;
    const double end = (std::floor(nearest / *setup_.width) + fused_) * *setup_.width;
    const double last = std::clamp<double>(end, nearest, std::numeric_limits<float>::max());
    return std::bit_cast<cl_uint>(static_cast<float>(last));
  }

  // Buckets too small to fill the device are taken several at a time.
  void fuse() {
    const std::size_t filling = 4 * device_.resident_groups() * device_.group_size();
    if (edges_ < filling) fused_ = std::min(2 * fused_, most_fused);
    if (edges_ > 4 * filling) fused_ = std::max(fused_ / 4, 1.0);
  }

  static constexpr double most_fused = 32;
  static constexpr cl_uint every_key = std::numeric_limits<cl_uint>::max();

  OpenClDevice& device_;
  PathSetup setup_;
  std::size_t all_ = setup_.vertices.all;
  cl::Program program_ =
      build_graph_program(device_, setup_.type, true, {"values.cl", "paths.cl", "advance.cl"},
                          fmt::format("-DROUNDS_UP={:d}", setup_.rounds_up));
  Kernel clear_ = device_.kernel(program_, "clear_paths");
  Kernel fill_ = device_.kernel(program_, "fill_words");
  Kernel resume_ = device_.kernel(program_, "resume");
  Kernel reset_ = device_.kernel(program_, "reset_counters");
  Kernel offer_ = device_.kernel(program_, "offer");
  Kernel select_ = device_.kernel(program_, "select_frontier");
  Kernel finish_ = device_.kernel(program_, "finish_paths");
  Advance advance_{device_, program_, setup_.outgoing, setup_.type};
  std::optional<Advance> own_pull_;  // Unless the edges are the same both ways.
  Resident places_ = device_.upload(setup_.vertices.places);
  const Bytes& distances_ = setup_.state.distances;
  const Array<LocalIndex>& parents_ = setup_.state.parents;
  Cutoff& cutoff_ = setup_.state.cutoff;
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
  std::optional<LightEdges> light_;
  std::size_t edges_ = 0;  // Of the last step.
};

}  // namespace

std::unique_ptr<PathKernels> OpenClDevice::path_kernels(const PathSetup& setup) {
  if (setup.type == Type::f32) return std::make_unique<OpenClPathKernels<float>>(*this, setup);
  return std::make_unique<OpenClPathKernels<double>>(*this, setup);
}

}  // namespace skerry::detail::opencl
