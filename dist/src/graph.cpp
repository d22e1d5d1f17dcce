#include "skerry/graph.hpp"

#include <fmt/core.h>

#include <optional>

#include "skerry/detail/device.hpp"
#include "skerry/error.hpp"

namespace skerry {
namespace {

Plan completed(Plan plan, const Context& context) {
  plan.grid = plan.grid.value_or(GridShape{context.world().size(), 1});
  plan.threads = plan.threads.value_or(context.threads());
  Grid::require_fit(*plan.grid, context.world().size());
  return plan;
}

std::unique_ptr<detail::Device> open_device(const Context& context, const Plan& plan) {
  return context.world().together([&] {
    return detail::Device::open(plan.device, plan.limits, *plan.threads, context.node().rank());
  });
}

const Entries& square(const Entries& edges) {
  if (edges.rows == edges.columns) return edges;
  throw Error(Fault::bad_input, fmt::format("a graph needs a square matrix, not one of {} x {}",
                                            edges.rows, edges.columns));
}

}  // namespace

struct Graph::State {
  State(const Entries& edges, Plan wanted)
      : ids(edges.ids),
        plan(completed(std::move(wanted), edges.context)),
        directed(edges.symmetry == Symmetry::general),
        device(open_device(edges.context, plan)),
        matrix(square(edges), plan,
               {.repeats = Repeats::keep_lightest,
                .transposed = true,
                .shard_bytes = device->info().largest_allocation}) {}

  IdTable ids;
  Plan plan;
  bool directed;
  std::unique_ptr<detail::Device> device;
  Matrix<double> matrix;
  std::optional<detail::Pattern> outgoing;
};

Graph::Graph(const Entries& edges, Plan plan)
    : state_(std::make_shared<State>(edges, std::move(plan))) {}

DeviceInfo Graph::require_feasible(const Context& context, const Plan& plan) {
  return open_device(context, completed(plan, context))->info();
}

const Context& Graph::context() const {
  return matrix().grid().context();
}

const IdTable& Graph::ids() const {
  return state_->ids;
}

const Plan& Graph::plan() const {
  return state_->plan;
}

const DeviceInfo& Graph::device_info() const {
  return device().info();
}

bool Graph::is_directed() const {
  return state_->directed;
}

const Matrix<double>& Graph::matrix() const {
  return state_->matrix;
}

detail::Device& Graph::device() const {
  return *state_->device;
}

const detail::Pattern& Graph::outgoing() const {
  const detail::Pattern& incoming = matrix().block().pattern;
  if (!is_directed() && context().world().size() == 1) return incoming;
  if (!state_->outgoing) {
    context().require_memory(static_cast<double>(incoming.entries() * sizeof(LocalIndex)),
                             "indexing the edges by source");
    state_->outgoing = context().world().together([&] {
      return transposed(incoming, device_info().largest_allocation / sizeof(LocalIndex),
                        *plan().threads);
    });
  }
  return *state_->outgoing;
}

}  // namespace skerry
