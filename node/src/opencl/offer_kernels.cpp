#include <fmt/format.h>

#include "opencl/operators.hpp"

namespace skerry::detail::opencl {
namespace {

StepArguments arguments_of(const std::optional<StepCode>& step) {
  return step ? opencl::arguments_of(*step) : StepArguments();
}

}  // namespace

cl::Program OfferKernels::build(const AdvanceCall& call) const {
  const StepType type = call.into != nullptr ? call.into->type : StepType::none;
  StepProgram program(device_, type, call.weight);
  program.add_edge_step(call.term);
  if (call.condition) {
    program.add_vertex_step(*call.condition);
  } else {
    program.define("STEP_PARAMETERS", "");
    program.define("STEP_ARGUMENTS", "");
  }
  program.define("CONDITION(vertex)",
                 call.condition ? "vertex_step(vertex, 0 STEP_ARGUMENTS)" : "true");
  if (call.into == nullptr) return program.build({"visits.cl", "advance.cl"});

  program.use_atomics(type);
  program.define("LANE_BITS", std::to_string(call.lane_bits));
  program.define("FIRST", call.how == Reduction::first ? "1" : "0");
  program.define("PEEK", fmt::format("peek_{}", name_of(type)));
  program.define("SWAP_IF", fmt::format("swap_if_{}", name_of(type)));
  program.define("TAKE_" + std::string(name_of(call.how)), "1");
  return program.build({"offers.cl", "advance.cl"});
}

OfferKernels::Kernels& OfferKernels::prepare(const AdvanceCall& call) {
  for (const Adjacency* edges : {call.outgoing, call.incoming}) {
    if (edges != nullptr) resident(device_, *edges).make_room_for_lanes(1U << call.lane_bits);
  }
  const std::string key = call.key();
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  const cl::Program program = build(call);
  Kernels kernels{{device_, program}};
  if (call.into != nullptr) {
    kernels.accept = device_.kernel(program, "accept");
    kernels.mark_members = device_.kernel(program, "mark_members");
    kernels.count_edges = device_.kernel(program, "count_edges");
    kernels.pull_first = device_.kernel(program, "pull_first");
    if (!stamps_) stamps_ = device_.allocate(vertices_.all * sizeof(cl_uint));
    if (!members_) members_ = device_.allocate(words_for(vertices_.all) * sizeof(Word));
  }
  return kernels_.emplace(key, std::move(kernels)).first->second;
}

auto OfferKernels::target_of(const AdvanceCall& call) const {
  return std::tuple(&std::as_const(call.into->values), value_of(call.into->type, call.blank),
                    vertices_.own, stamps_.get(), round_, &std::as_const(call.changed->items),
                    &std::as_const(call.changed_ghosts->items), &changed_.array(),
                    changed_.start_of(0, *call.changed), changed_.start_of(1, *call.changed_ghosts),
                    arguments_of(call.condition));
}

// Counting a frontier's edges takes a wait for the device, so its bounds are tried first.
bool OfferKernels::should_pull(const AdvanceCall& call, Kernels& kernels) {
  if (call.frontier == nullptr) return true;
  const ResidentEdges& outgoing = resident(device_, *call.outgoing);
  const auto count = static_cast<double>(call.frontier->count);
  if (call.should_pull(count)) return true;
  if (!call.should_pull(count + count * static_cast<double>(outgoing.longest_row()))) return false;
  device_.launch(kernels.edges.fill, 1, edges_, cl_uint{2}, cl_uint{0});
  for (const ResidentPanel& panel : outgoing.panels()) {
    launch_over(device_, kernels.count_edges.value(), call.frontier->count, panel.arguments(),
                call.frontier->items, to_uint(call.frontier->count), edges_);
  }
  return call.should_pull(count + static_cast<double>(edges_.read({0, 1}).front()));
}

void OfferKernels::run(const AdvanceCall& call) {
  Kernels& kernels = prepare(call);
  const StepArguments term = opencl::arguments_of(call.term);
  ResidentEdges& incoming = resident(device_, *call.incoming);
  const cl_uint all = vertices_.all;
  if (call.into == nullptr)
    return incoming.run(kernels.edges, call.rows, call.rows, arguments_of(call.condition), term);

  round_ = round_ % std::numeric_limits<cl_uint>::max() + 1;
  if (round_ == 1) launch_over(device_, kernels.edges.fill, all, stamps_, all, cl_uint{0});
  const VertexList* frontier = call.frontier;
  const Memory* const none = nullptr;
  if (frontier != nullptr && frontier->count == 0) return;
  if (should_pull(call, kernels)) {
    if (frontier != nullptr) {
      const cl_uint words = divide_up<cl_uint>(all, 32);
      launch_over(device_, kernels.edges.fill, words, members_, words, cl_uint{0});
      launch_over(device_, kernels.mark_members.value(), frontier->count, frontier->items,
                  to_uint(frontier->count), members_);
    }
    const cl_uint tried = call.how == Reduction::first && call.lane_bits == 0 ? 32 : 0;
    const auto pull = std::tuple(none, call.rows, frontier != nullptr ? members_.get() : none,
                                 tried, target_of(call), term);
    for (const ResidentPanel& panel : incoming.panels()) {
      launch_over(device_, kernels.pull_first.value(), tried > 0 ? panel.height : 0,
                  panel.arguments(), pull);
    }
    if (incoming.longest_row() > tried) incoming.run(kernels.edges, call.rows, pull);
  } else {
    resident(device_, *call.outgoing)
        .run(kernels.edges, frontier->count, frontier->items, to_uint(frontier->count), none,
             cl_uint{0}, target_of(call), term);
  }
  changed_.update({call.changed, call.changed_ghosts});
}

void OfferKernels::accept(const AdvanceCall& call, const Arrivals& arrivals) {
  const std::size_t count = arrivals.vertices.count;
  launch_over(device_, prepare(call).accept.value(), count, arrivals.vertices.items,
              arrivals.values.values, to_uint(count), target_of(call));
  changed_.update({call.changed});
}

}  // namespace skerry::detail::opencl
