#include "skerry/graph.hpp"

#include <fmt/format.h>

#include <optional>

#include "skerry/detail/device.hpp"
#include "skerry/error.hpp"

namespace skerry {
namespace {

const Entries& square(const Entries& edges) {
  if (edges.rows == edges.columns) return edges;
  throw Error(Fault::bad_input, fmt::format("a graph needs a square matrix, not one of {} x {}",
                                            edges.rows, edges.columns));
}

std::shared_ptr<detail::Device> device_for(const Context& context, const Plan& plan) {
  return context.device(Grid::completed(plan, context));
}

// A graph pads nothing, so its shards can be as large as the device allows.
Matrix<double> matrix_of(const Entries& edges, const Plan& plan) {
  const std::shared_ptr<detail::Device> device = device_for(edges.context, plan);
  const bool has_weights = std::holds_alternative<Buffer<double>>(edges.values) ||
                           std::holds_alternative<Buffer<std::int64_t>>(edges.values);
  return {square(edges),
          plan,
          {.repeats = Repeats::keep_lightest,
           .transposed = true,
           .values = has_weights,
           .shard_bytes = device->info().largest_allocation}};
}

}  // namespace

struct Graph::State {
  State(const Entries& edges, const Plan& plan)
      : ids(edges.ids),
        directed(edges.symmetry == Symmetry::general),
        complex(std::holds_alternative<Buffer<Complex>>(edges.values)),
        matrix(matrix_of(edges, plan)) {}

  IdTable ids;
  bool directed;
  bool complex;
  Matrix<double> matrix;
  std::optional<detail::Pattern> outgoing;
};

Graph::Graph(const Entries& edges, const Plan& plan)
    : state_(std::make_shared<State>(edges, plan)) {}

DeviceInfo Graph::require_feasible(const Context& context, const Plan& plan) {
  return device_for(context, plan)->info();
}

const Context& Graph::context() const {
  return matrix().grid().context();
}

const IdTable& Graph::ids() const {
  return state_->ids;
}

const Plan& Graph::plan() const {
  return matrix().grid().plan();
}

const DeviceInfo& Graph::device_info() const {
  return device().info();
}

bool Graph::is_directed() const {
  return state_->directed;
}

bool Graph::has_complex_weights() const {
  return state_->complex;
}

const Matrix<double>& Graph::matrix() const {
  return state_->matrix;
}

detail::Device& Graph::device() const {
  return matrix().grid().device();
}

const detail::Pattern& Graph::outgoing() const {
  const detail::Pattern& incoming = matrix().block().pattern;
  if (!is_directed() && context().world().size() == 1) return incoming;
  if (!state_->outgoing) {
    context().require_memory(static_cast<double>(incoming.entries() * sizeof(LocalIndex)),
                             "indexing the edges by source");
    state_->outgoing = context().world().together([&] {
      return transposed(incoming, device_info().largest_allocation / sizeof(LocalIndex),
                        matrix().grid().threads());
    });
  }
  return *state_->outgoing;
}

}  // namespace skerry
