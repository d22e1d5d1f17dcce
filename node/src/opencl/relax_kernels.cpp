#include "opencl/relax_kernels.hpp"

#include <cmath>

#include "opencl/light_edges.hpp"
#include "opencl/step_program.hpp"

namespace skerry::detail::opencl {
namespace {

template <class T>
class OpenClRelaxKernels final : public RelaxKernels {
 public:
  OpenClRelaxKernels(OpenClDevice& device, const RelaxSetup& setup)
      : device_(device), setup_(setup) {
    const bool may_be_counted = setup.outgoing.edges() <= std::numeric_limits<cl_uint>::max();
    if (const auto reach = cutoff_.reach(); reach && may_be_counted)
      light_ = LightEdges::of(device, outgoing_, type_of<T>, setup.vertices.all, 1.1 * *reach);
  }

  void clear() override {
    launch_over(device_, clear_, all_, distances_, to_uint(all_));
    forget_waiting();
  }

  void offer(std::span<const Request> requests) override {
    if (requests.empty()) return;
    send(requests);
    next_round();
    for (const bool names_parents : {false, true})
      launch_over(device_, offer_, requests.size(), ends_, lengths_, to_uint(requests.size()),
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
        return outgoing_.run_on(advance_, light_->arguments(), waited, arguments);
      outgoing_.run(advance_, waited, arguments);
    });
    edges_ = outgoing_.edges_visited();
    cutoff_.note(edges_, nearest);
    fuse();
  }

  std::span<const Request> relaxed() override {
    const Extent frontier{0, counters().frontier};
    const auto ends = ends_.read(frontier);
    const auto lengths = lengths_.read(frontier);
    relaxed_.clear();
    for (std::size_t i = 0; i < frontier.count; ++i)
      relaxed_.push_back({ends[i].vertex, ends[i].parent, lengths[i]});
    return relaxed_;
  }

  // Which vertices are due shows only as they are selected, so the last round stands in.
  ActiveSet active_set() override {
    return {static_cast<double>(counters().waiting), static_cast<double>(edges_)};
  }

  std::span<const Request> surrender() override {
    select_frontier(every_key);
    return relaxed();
  }

  void resume(std::span<const Request> waiting) override {
    forget_waiting();
    send(waiting);
    next_round();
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

  cl::Program build() const {
    StepProgram program(device_, step_type_of<T>(), setup_.weight);
    program.add_edge_step(setup_.term);
    program.use_atomics(step_type_of<T>());
    return program.build({"relax.cl", "advance.cl"});
  }

  auto state(bool names_parents) const {
    return std::tuple(&distances_, &parents_, stamps_.get(), waiting_.get(), &counters_, round_,
                      cl_uint{names_parents});
  }

  void forget_waiting() {
    launch_over(device_, fill_, all_, stamps_, to_uint(all_), cl_uint{0});
    device_.launch(reset_, 1, counters_);
    round_ = 0;
    fused_ = 1;
    edges_ = 0;
    known_ = {};
  }

  void send(std::span<const Request> requests) {
    const HostView<Ends> ends = ends_.write({0, requests.size()});
    const HostView<T> lengths = lengths_.write({0, requests.size()});
    for (std::size_t i = 0; i < requests.size(); ++i) {
      ends[i] = {requests[i].vertex, requests[i].parent};
      lengths[i] = static_cast<T>(requests[i].distance);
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
    next_round();
    for (const bool names_parents : {false, true}) {
      pass(std::tuple(&std::as_const(ends_), &std::as_const(lengths_), T{cutoff_.distance()},
                      pulling, state(names_parents), arguments_of(setup_.term)));
    }
    known_.reset();
  }

  void cross_cutoff() {
    const LocalIndex targets = setup_.end_of_targets();
    device_.copy(*distances_.memory(), distances_.size(), *lengths_.memory());
    if (targets > 0)
      in_two_passes(targets,
                    [&](const auto& arguments) { incoming_.run(advance_, targets, arguments); });
    cutoff_.lift();
  }

  void next_round() { round_ = round_ % std::numeric_limits<cl_uint>::max() + 1; }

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
  RelaxSetup setup_;
  std::size_t all_ = setup_.vertices.all;
  cl::Program program_ = build();
  Kernel clear_ = device_.kernel(program_, "clear_distances");
  Kernel fill_ = device_.kernel(program_, "fill_words");
  Kernel resume_ = device_.kernel(program_, "resume");
  Kernel reset_ = device_.kernel(program_, "reset_counters");
  Kernel offer_ = device_.kernel(program_, "offer");
  Kernel select_ = device_.kernel(program_, "select_frontier");
  AdvanceKernels advance_{device_, program_};
  ResidentEdges& outgoing_ = resident(device_, setup_.outgoing);
  ResidentEdges& incoming_ = resident(device_, setup_.incoming);
  const Array<std::byte>& distances_ = setup_.distances.values;
  const Array<std::byte>& parents_ = setup_.parents.values;
  Cutoff& cutoff_ = setup_.cutoff;
  Resident stamps_ = device_.allocate(all_ * sizeof(cl_uint));
  Resident waiting_ = device_.allocate(all_ * sizeof(cl_uint));
  Resident waited_ = device_.allocate(all_ * sizeof(cl_uint));
  // The frontier, or the requests that are offered.
  Array<Ends> ends_{device_, std::max(all_, setup_.most_requests)};
  Array<T> lengths_{device_, ends_.size()};
  Array<Counters> counters_{device_, 1};
  std::optional<Counters> known_;
  std::vector<Request> relaxed_;
  cl_uint round_ = 0;
  double fused_ = 1;
  std::optional<LightEdges> light_;
  std::size_t edges_ = 0;  // Of the last round.
};

}  // namespace

std::unique_ptr<RelaxKernels> make_relax_kernels(OpenClDevice& device, const RelaxSetup& setup) {
  if (setup.distances.type == StepType::f32)
    return std::make_unique<OpenClRelaxKernels<float>>(device, setup);
  return std::make_unique<OpenClRelaxKernels<double>>(device, setup);
}

}  // namespace skerry::detail::opencl
