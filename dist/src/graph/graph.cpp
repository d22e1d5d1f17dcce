#include "skerry/graph.hpp"

#include <fmt/format.h>

#include <optional>

#include "layout/csr_assembly.hpp"
#include "operators/engine.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/error.hpp"
#include "skerry/variants.hpp"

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
MatrixOptions options_on(const DeviceInfo& device, bool has_weights, bool by_targets) {
  return {.repeats = Repeats::keep_lightest,
          .transposed = by_targets,
          .values = has_weights,
          .shard_bytes = device.largest_allocation};
}

Matrix<double> matrix_of(const Entries& edges, const Plan& plan, bool by_targets) {
  const std::shared_ptr<detail::Device> device = device_for(edges.context, plan);
  const bool has_weights = std::holds_alternative<Buffer<double>>(edges.values) ||
                           std::holds_alternative<Buffer<std::int64_t>>(edges.values);
  return {square(edges), plan, options_on(device->info(), has_weights, by_targets)};
}

// On a single rank, these need only the edges out of each vertex, and files list those.
bool only_pushes(const Context& context, const Plan& plan) {
  return context.world().size() == 1 &&
         (detail::planned_variant<BfsVariant>(plan) == BfsVariant::lockstep ||
          detail::planned_variant<SsspVariant>(plan) == SsspVariant::delta_stepping ||
          detail::planned_variant<ComponentsVariant>(plan) == ComponentsVariant::union_find);
}

// Of a symmetric matrix's entries, those on and below the diagonal stand for all.
void keep_lower_triangle(Entries& entries) {
  std::visit(
      [&]<class Kind>(Kind& values) {
        constexpr bool has_values = !std::same_as<Kind, std::monostate>;
        std::size_t kept = 0;
        for (std::size_t i = 0; i < entries.tuples.size(); ++i) {
          if (entries.tuples[i].row() < entries.tuples[i].column()) continue;
          if constexpr (has_values) values[kept] = values[i];
          entries.tuples[kept++] = entries.tuples[i];
        }
        entries.tuples.truncate(kept);
        if constexpr (has_values) values.truncate(kept);
      },
      entries.values);
  entries.symmetry = Symmetry::symmetric;
}

}  // namespace

struct Graph::State {
  State(const Entries& edges, const Plan& plan)
      : ids(edges.ids),
        directed(edges.symmetry == Symmetry::general),
        complex(std::holds_alternative<Buffer<Complex>>(edges.values)),
        is_by_sources(directed && only_pushes(edges.context, plan)),
        built(matrix_of(edges, plan, !is_by_sources)) {}

  explicit State(std::shared_ptr<detail::MatrixData> by_sources)
      : ids(IdTable::numbered(by_sources->grid().context(), by_sources->rows->size(), 0)),
        built(std::move(by_sources)) {}

  IdTable ids;
  bool directed = true;
  bool complex = false;
  bool is_by_sources = true;
  Matrix<double> built;
  std::optional<Matrix<double>> by_targets;  // Unless that is the one that was built.
  std::optional<detail::Pattern> outgoing;
  std::optional<Graph> undirected;
  std::shared_ptr<detail::GraphEngine> engine;
};

Graph::Graph(const Entries& edges, const Plan& plan)
    : state_(std::make_shared<State>(edges, plan)) {}

template <class I>
Graph::Graph(const Context& context, CsrView<I> mine, const Plan& plan) {
  if (plan.order == Order::natural && only_pushes(context, plan)) {
    const Grid grid(context, plan);
    if (auto matrix = detail::copied_matrix(
            grid, mine, options_on(grid.device_info(), !mine.values.empty(), false))) {
      state_ = std::make_shared<State>(std::move(matrix));
      return;
    }
  }
  state_ = std::make_shared<State>(from_csr(context, context.world().sum(mine.rows()), mine), plan);
}

template Graph::Graph(const Context&, CsrView<std::int32_t>, const Plan&);
template Graph::Graph(const Context&, CsrView<std::int64_t>, const Plan&);

DeviceInfo Graph::require_feasible(const Context& context, const Plan& plan) {
  return device_for(context, plan)->info();
}

const Context& Graph::context() const {
  return grid().context();
}

const IdTable& Graph::ids() const {
  return state_->ids;
}

const Plan& Graph::plan() const {
  return grid().plan();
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
  const Matrix<double>& built = state_->built;
  if (lacks_matrix()) {
    MatrixOptions options = built.data()->options;
    options.transposed = true;
    state_->by_targets.emplace(built.local_entries(), built.row_distribution(),
                               built.column_distribution(), options);
  }
  return state_->by_targets ? *state_->by_targets : built;
}

bool Graph::lacks_matrix() const {
  return state_->is_by_sources && !state_->by_targets;
}

const Distribution& Graph::distribution() const {
  return *state_->built.row_distribution();
}

Index Graph::edges() const {
  return state_->built.entries();
}

Entries Graph::edges_of(const detail::MatrixData& matrix, const std::optional<IdTable>& ids) {
  matrix.bring_up_to_date();
  Entries edges = matrix.local_entries();
  detail::require(!ids || ids->size() == square(edges).rows,
                  "the ids are not as many as the matrix's rows");
  if (ids) edges.ids = *ids;
  if (edges.rows == edges.columns && matrix.is_symmetric()) keep_lower_triangle(edges);
  return edges;
}

Matrix<double> Graph::adjacency() const {
  Entries edges = matrix().local_entries();
  if (!is_directed()) keep_lower_triangle(edges);
  return {edges, matrix().row_distribution(), matrix().column_distribution(), {.transposed = true}};
}

Graph Graph::undirected() const {
  return undirected(plan());
}

Graph Graph::undirected(const Plan& plan) const {
  const bool lies_alike = this->plan().order == plan.order && this->plan().grid == plan.grid;
  if (lies_alike && !is_directed()) return *this;
  if (lies_alike && state_->undirected) return *state_->undirected;
  Entries edges = state_->built.local_entries();
  edges.values = {};
  edges.ids = ids();
  if (!is_directed()) keep_lower_triangle(edges);
  edges.symmetry = Symmetry::symmetric;
  Graph copy(edges, plan);
  if (lies_alike) state_->undirected = copy;
  return copy;
}

Graph Graph::with_owners() const {
  if (distribution().migration() == nullptr) return *this;
  Entries edges = matrix().local_entries();
  for (Tuple& edge : edges.tuples) edge = Tuple(edge.column(), edge.row());
  edges.ids = ids();
  if (!is_directed()) keep_lower_triangle(edges);
  Plan natural = plan();
  natural.order = Order::natural;
  Graph copy(edges, natural);
  copy.state_->complex = has_complex_weights();
  return copy;
}

const std::shared_ptr<detail::GraphEngine>& Graph::engine() const {
  // Only `matrix()` can have had new values.
  const bool by_sources =
      state_->is_by_sources && (lacks_matrix() || matrix().data()->version == 0);
  if (!state_->engine || state_->engine->is_outdated() ||
      state_->engine->local().is_by_sources() != by_sources) {
    state_->engine = std::make_shared<detail::GraphEngine>(
        (by_sources ? state_->built : matrix()).data(), by_sources, ids());
  }
  return state_->engine;
}

detail::Device& Graph::device() const {
  return grid().device();
}

const detail::Pattern& Graph::outgoing() const {
  if (state_->is_by_sources) return state_->built.block().pattern;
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
