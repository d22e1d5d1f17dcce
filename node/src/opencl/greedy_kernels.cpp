#include <fmt/format.h>

#include "opencl/resident_graph.hpp"
#include "opencl/scan.hpp"
#include "skerry/detail/greedy_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

class OpenClGreedyKernels final : public GreedyKernels {
 public:
  OpenClGreedyKernels(OpenClDevice& device, const GreedySetup& setup)
      : device_(device), setup_(setup) {
    const HostView<LocalIndex> starts = class_starts_.write({0, class_starts_.size()});
    starts.back() = count_;
    for (std::size_t i = 0; i < setup.classes.size(); ++i) {
      const DegreeClass& kind = setup.classes[i];
      starts[i] = kind.first;
      const LocalIndex lanes = lanes_for(kind.degree);
      if (bands_.empty() || bands_.back().lanes != lanes)
        bands_.push_back({{kind.first, 0}, lanes});
      bands_.back().priorities.count += kind.count;
    }
    zero(states_, setup.vertices.all);
    zero(counters_, counter_words);
  }

  void assign_priorities(std::uint64_t salt) override {
    resume(0);
    zero(starts_, count_ + 1);
    for (const cl_uint stage : {0U, 1U, 2U}) {
      if (stage == 1) scan_.run(starts_, count_ + 1);
      launch_over(device_, draw_, count_, by_class_, count_, class_starts_,
                  to_uint(setup_.classes.size()), indices_, cl_ulong{salt}, stage, starts_,
                  arrivals_, keys_, order_, states_);
    }
  }

  void resume(std::size_t /*first_open*/) override { zero(reported_, waits_ ? 0 : count_); }

  GreedyProgress choose(Extent priorities) override {
    for (const Band& band : bands_) {
      const std::size_t first = std::max(band.priorities.offset, priorities.offset);
      const std::size_t count =
          std::max(first, std::min(band.priorities.end(), priorities.end())) - first;
      for (const ResidentPanel& panel : panels_) {
        launch_over(device_, choose_, count * band.lanes, panel.arguments(), order_, to_uint(first),
                    to_uint(count), band.lanes, own_, states_, counters_);
      }
    }
    if (waits_) return {priorities.end(), {}};

    zero(counters_, counter_words);
    launch_over(device_, report_, priorities.count, order_, to_uint(priorities.offset),
                to_uint(priorities.count), own_, states_, reported_, counters_, choices_);
    const Counters counters = counters_.read({0, 1}).front();
    const auto made = choices_.read({0, counters.made});
    made_.assign(made.begin(), made.end());
    return {std::min<std::size_t>(~counters.not_first_open, priorities.end()), made_};
  }

  void hear(std::span<const Choice> choices) override {
    std::ranges::copy(choices, choices_.write({0, choices.size()}).begin());
    launch_over(device_, hear_, choices.size(), choices_, to_uint(choices.size()), states_);
  }

  void finish() override {
    launch_over(device_, finish_, own_, places_, own_, states_, setup_.choices);
  }

 private:
  struct Band {
    Extent priorities;
    cl_uint lanes;
  };

  struct Counters {
    cl_uint ticket;
    cl_uint made;
    cl_uint not_first_open;
  };
  static constexpr std::size_t counter_words = sizeof(Counters) / sizeof(cl_uint);

  // Most vertices soon meet a member, and read no further.
  LocalIndex lanes_for(LocalIndex degree) const {
    const LocalIndex edges_per_lane = setup_.rule == GreedyRule::color ? 8 : 64;
    return std::min(std::bit_ceil(degree / edges_per_lane), to_uint(device_.group_size()));
  }

  template <class Words>
  void zero(const Words& words, std::size_t count) {
    scan_.zero(words, count);
  }

  OpenClDevice& device_;
  GreedySetup setup_;
  cl_uint own_ = setup_.vertices.own;
  cl_uint count_ = to_uint(setup_.by_class.size());
  // A launch must not wait for a vertex of another rank or panel.
  bool waits_ = setup_.vertices.is_alone && setup_.neighbors.panels.size() == 1 &&
                device_.info().device_scope;
  cl::Program program_ =
      build_graph_program(device_, Type::f32, {"device_scope.cl", "greedy.cl"},
                          fmt::format("{} -DCOLORS={:d}", device_.waiting_options(waits_),
                                      setup_.rule == GreedyRule::color));
  Kernel draw_ = device_.kernel(program_, "assign_priorities");
  Kernel choose_ = device_.kernel(program_, "choose");
  Kernel report_ = device_.kernel(program_, "report");
  Kernel hear_ = device_.kernel(program_, "hear");
  Kernel finish_ = device_.kernel(program_, "finish_choices");
  Scan scan_{device_, count_ + 1};
  const std::vector<ResidentPanel>& panels_ = resident(device_, setup_.neighbors).panels();
  Resident places_ = device_.upload(setup_.vertices.places);
  Resident indices_ = device_.upload(setup_.vertices.indices);
  Resident by_class_ = device_.upload(setup_.by_class);
  Array<LocalIndex> class_starts_{device_, setup_.classes.size() + 1};
  Resident starts_ = device_.allocate((count_ + 1) * sizeof(cl_uint));
  Resident arrivals_ = device_.allocate(count_ * sizeof(cl_uint));
  Resident keys_ = device_.allocate(count_ * sizeof(cl_ulong));
  const Array<LocalIndex>& order_ = setup_.order;
  const Array<LocalIndex>& states_ = setup_.states;
  Resident reported_ = device_.allocate(waits_ ? 0 : count_ * sizeof(cl_uint));  // By priority.
  Array<Counters> counters_{device_, 1};
  Array<Choice> choices_{device_, waits_ ? 0 : count_};  // Those made, or those heard.
  std::vector<Band> bands_;
  std::vector<Choice> made_;
};

}  // namespace

std::unique_ptr<GreedyKernels> OpenClDevice::greedy_kernels(const GreedySetup& setup) {
  return std::make_unique<OpenClGreedyKernels>(*this, setup);
}

}  // namespace skerry::detail::opencl
