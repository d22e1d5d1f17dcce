#include "opencl/relax_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "opencl/light_edges.hpp"
#include "opencl/step_program.hpp"
#include "opencl/team.hpp"
#include "skerry/detail/thin_steps.hpp"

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
    const cl_uint key = std::min(counters().nearest, counters().nearest_parked);
    return key == no_key || device_.failed()
               ? cutoff_.distance()
               : std::min(cutoff_.distance(), std::bit_cast<float>(key));
  }

  int relax(double nearest, int most_rounds) override {
    const bool crosses = nearest >= cutoff_.distance();
    if (crosses) cross_cutoff();
    if (crosses || counters().nearest_parked <= std::bit_cast<cl_uint>(static_cast<float>(nearest)))
      unpark();
    if (!crosses && runs_thin_rounds()) return relax_thin_rounds(most_rounds);
    const double room = double{cutoff_.distance()} - std::bit_cast<float>(counters().nearest);
    // Few of those beyond the cutoff have anything to offer, so they need no order.
    const std::size_t waited = select_frontier(nearest, crosses ? 0 : width_);
    in_two_passes(0, [&](const auto& arguments) {
      // No other edge leads to this side of the cutoff.
      if (light_ && 1.01 * room < light_->limit)
        return outgoing_.run_on(advance_, light_->arguments(), waited, arguments);
      outgoing_.run(advance_, waited, arguments);
    });
    edges_ = outgoing_.edges_visited();
    cutoff_.note(edges_, nearest);
    return 1;
  }

  // A cutoff is drawn by the host, which must see each round for that.
  bool runs_thin_rounds() override {
    return thin_rounds_ && setup_.vertices.is_alone && outgoing_.panels().size() == 1 &&
           !cutoff_.reach() && !cutoff_.is_drawn() &&
           std::max<std::size_t>(counters().waiting, edges_) <= thin_edges_;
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
    unpark();
    select_frontier(0, 0);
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

  // As in relax.cl.
  struct Counters {
    cl_uint waiting = 0;
    cl_uint frontier = 0;
    cl_uint repeats = 0;
    cl_uint nearest = no_key;
    cl_uint last_key = 0;
    cl_uint pieces = 0;
    cl_uint edges = 0;
    cl_uint rounds = 0;
    float buckets = 1;
    float passes = 0;
    cl_uint nearest_parked = no_key;
  };

  cl::Program build() const {
    StepProgram program(device_, step_type_of<T>(), setup_.weight);
    program.add_edge_step(setup_.term);
    program.use_atomics(step_type_of<T>());
    const std::size_t filling = 4 * device_.resident_groups() * device_.group_size();
    return program.build({"device_scope.cl", "team.cl", "relax.cl", "advance.cl", "relax_team.cl"},
                         fmt::format("{} -DFILLING={}u", team_.options(), filling));
  }

  auto state(bool names_parents) const {
    return std::tuple(&distances_, &parents_, stamps_.get(), waiting_.get(), &counters_, round_,
                      cl_uint{names_parents});
  }

  void forget_waiting() {
    launch_over(device_, forget_, all_ + 1, stamps_, has_been_relaxed_, to_uint(all_), counters_);
    round_ = 0;
    edges_ = 0;
    known_ = Counters{};
  }

  void unpark() {
    if (counters().nearest_parked == no_key) return;
    launch_over(device_, unpark_, all_, to_uint(all_), state(false));
    known_.reset();
  }

  int relax_thin_rounds(int most_rounds) {
    team_.launch(thin_rounds_.value(), outgoing_.panels().front().arguments(), outgoing_.pieces(),
                 std::min(most_rounds, Team::most_steps), to_uint(thin_edges_), to_uint(edges_),
                 width_, per_edge_, waited_, has_been_relaxed_, ends_, lengths_, state(false),
                 arguments_of(setup_.term));
    known_.reset();
    const cl_uint rounds = counters().rounds;
    if (rounds % 2 == 1) std::swap(waiting_, waited_);
    round_ += rounds;
    next_round();
    edges_ = counters().edges;
    return static_cast<int>(rounds);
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
  std::size_t select_frontier(double nearest, float width) {
    const std::size_t waited = counters().waiting;
    std::swap(waiting_, waited_);
    device_.launch(open_round_, 1, counters_, to_uint(edges_),
                   std::bit_cast<cl_uint>(static_cast<float>(nearest)), width, per_edge_);
    launch_over(device_, select_, waited, waited_, to_uint(waited), has_been_relaxed_, ends_,
                lengths_, state(false));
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
    device_.copy(*distances_.memory(), {0, distances_.size()}, *lengths_.memory());
    if (targets > 0)
      in_two_passes(targets,
                    [&](const auto& arguments) { incoming_.run(advance_, targets, arguments); });
    cutoff_.lift();
  }

  void next_round() { round_ = round_ % (cl_uint{1} << 31) + 1; }

  const Counters& counters() {
    if (!known_) known_ = counters_.read({0, 1}).front();
    return *known_;
  }

  static constexpr cl_uint no_key = std::numeric_limits<cl_uint>::max();

  OpenClDevice& device_;
  RelaxSetup setup_;
  std::size_t all_ = setup_.vertices.all;
  float width_ = setup_.width ? static_cast<float>(std::clamp(*setup_.width, 1e-37, 1e36)) : 0;
  float per_edge_ = 1 / static_cast<float>(setup_.outgoing.edges() + 1);
  Team team_{device_};
  std::size_t thin_edges_ = most_thin_edges(device_.info());
  cl::Program program_ = build();
  Kernel clear_ = device_.kernel(program_, "clear_distances");
  Kernel forget_ = device_.kernel(program_, "forget_waiting");
  Kernel unpark_ = device_.kernel(program_, "unpark");
  Kernel resume_ = device_.kernel(program_, "resume");
  Kernel open_round_ = device_.kernel(program_, "open_round");
  std::optional<Kernel> thin_rounds_ =
      team_.waits() ? std::optional(device_.kernel(program_, "relax_thin_rounds")) : std::nullopt;
  Kernel offer_ = device_.kernel(program_, "offer");
  Kernel select_ = device_.kernel(program_, "select_frontier");
  AdvanceKernels advance_{device_, program_};
  ResidentEdges& outgoing_ = resident(device_, setup_.outgoing);
  ResidentEdges& incoming_ = resident(device_, setup_.incoming);
  const Array<std::byte>& distances_ = setup_.distances.values;
  const Array<std::byte>& parents_ = setup_.parents.values;
  Cutoff& cutoff_ = setup_.cutoff;
  Resident stamps_ = device_.allocate(all_ * sizeof(cl_uint));
  Resident has_been_relaxed_ = device_.allocate(all_);
  Resident waiting_ = device_.allocate(all_ * sizeof(cl_uint));
  Resident waited_ = device_.allocate(all_ * sizeof(cl_uint));
  // The frontier, or the requests that are offered.
  Array<Ends> ends_{device_, std::max(all_, setup_.most_requests)};
  Array<T> lengths_{device_, ends_.size()};
  Array<Counters> counters_{device_, 1};
  std::optional<Counters> known_;
  std::vector<Request> relaxed_;
  cl_uint round_ = 0;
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
