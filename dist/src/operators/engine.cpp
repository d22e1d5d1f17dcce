#include "operators/engine.hpp"

#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

std::optional<Type> weight_type_of(const EdgeView& edges) {
  if (edges.weight == StepType::none) return std::nullopt;
  return edges.weight == StepType::f32 ? Type::f32 : Type::f64;
}

RawValue reduce_raw(const Partials& total, RawValue first, std::span<const RawValue> parts) {
  return with_number(total.wide_type(), [&]<class T>(T) {
    T all = from_raw<T>(first);
    for (const RawValue part : parts) all = reduced(total.how, all, from_raw<T>(part));
    return to_raw(all);
  });
}

}  // namespace

GraphEngine::GraphEngine(std::shared_ptr<const MatrixData> matrix, bool by_sources, IdTable ids)
    : local_(std::move(matrix), by_sources),
      ids_(std::move(ids)),
      kernels_(
          grid().world().together([&] { return grid().device().operator_kernels(vertices()); })) {}

GraphEngine::GraphEngine(SharedEngine graph, LocalIndex lane_bits)
    : without_lanes_(std::move(graph)),
      lane_bits_(lane_bits),
      local_(without_lanes_->local(), lane_bits),
      ids_(IdTable::numbered(grid().context(), without_lanes_->ids().size() << lane_bits, 0)),
      kernels_(
          grid().world().together([&] { return grid().device().operator_kernels(vertices()); })) {}

template <class T, class Make>
T& GraphEngine::kept(std::unique_ptr<T>& slot, Make make) {
  if (!slot) {
    grid().context().prepare(
        [&] { slot = grid().world().together([&] { return std::make_unique<T>(make()); }); });
  }
  return *slot;
}

const Adjacency& GraphEngine::edges(bool by_source, std::optional<Type> weights) {
  if (without_lanes_) return without_lanes_->edges(by_source, weights);
  const MatrixData& matrix = local_.matrix();
  if (vertices().is_alone && matrix.made_symmetric) by_source = false;
  if (!matrix.options.values) weights.reset();
  for (const auto& [kind, list] : edges_) {
    if (kind.first == by_source && (!weights || kind.second == weights)) return list;
  }
  grid().context().prepare([&] {
    edges_.emplace(std::pair(by_source, weights),
                   by_source ? local_.outgoing(weights) : local_.incoming(weights));
  });
  return edges_.at({by_source, weights});
}

template <class T>
Array<T> GraphEngine::uploaded(std::span<const T> items) const {
  Array<T> array(grid().device(), items.size());
  std::ranges::copy(items, array.write({0, items.size()}).begin());
  return array;
}

template <class T>
GhostedArray GraphEngine::constant(const Buffer<T>& values) {
  const GhostState current{true, std::nullopt};
  return {
      {uploaded(std::as_bytes(std::span(values))), step_type_of<T>()}, *this, {current, current}};
}

GhostedArray& GraphEngine::indices() {
  return kept(indices_, [&] { return constant(vertices().indices); });
}

GhostedArray& GraphEngine::place_array() {
  return kept(place_array_, [&] { return constant(vertices().places); });
}

const Array<LocalIndex>& GraphEngine::places() {
  return kept(places_, [&] { return uploaded<LocalIndex>(vertices().places); });
}

const Array<LocalIndex>& GraphEngine::ghosted_places(BlockSide side) {
  return kept(ghosted_places_[side],
              [&] { return uploaded<LocalIndex>(local_.side(side).places); });
}

VertexData& GraphEngine::scratch(std::optional<BlockSide> side, StepType type) {
  return kept(scratch_[{side, type}], [&] {
    const std::size_t count = side ? local_.side(*side).places.size() : vertices().all;
    return VertexData{{grid().device(), count * bytes_of(type)}, type};
  });
}

SparseRoute& GraphEngine::route(BlockSide side, bool folds, const std::vector<StepType>& types) {
  std::unique_ptr<SparseRoute>& slot = routes_[{side, folds, types}];
  if (slot) return *slot;
  std::size_t item_bytes = sizeof(LocalIndex);
  for (const StepType type : types) item_bytes += bytes_of(type);
  std::optional<GhostExchange> exchange;
  grid().context().prepare([&] {
    exchange.emplace(local_, folds ? std::optional(side) : std::nullopt,
                     folds ? std::nullopt : std::optional(side), item_bytes);
  });
  return kept(slot, [&] {
    const std::size_t room = std::max<std::size_t>(vertices().all, exchange->channels());
    SparseRoute route{std::move(*exchange), {{grid().device(), room}}};
    for (const StepType type : types)
      route.values.push_back({{grid().device(), room * bytes_of(type)}, type});
    return route;
  });
}

std::unique_ptr<VertexList> GraphEngine::borrow_list() {
  std::unique_ptr<VertexList> list;
  if (!spare_lists_.empty()) {
    list = std::move(spare_lists_.back());
    spare_lists_.pop_back();
  }
  kept(list, [&] { return VertexList{{grid().device(), vertices().all}}; }).count = 0;
  return list;
}

void GraphEngine::give_back(std::unique_ptr<VertexList> list) {
  spare_lists_.push_back(std::move(list));
}

// Sums may round differently on different ranks, so each adds up all parts in the same order.
void GraphEngine::agree(const std::vector<Partials*>& totals) {
  if (totals.empty()) return;
  const Communicator& world = grid().world();
  const std::size_t width = totals.size() + 1;
  std::vector<RawValue> all(to_size(world.size()) * width);
  RawValue* own = &all[to_size(world.rank()) * width];
  for (const Partials* total : totals)
    *own++ = reduce_raw(*total, raw_identity(total->how, total->wide_type()), total->parts);
  *own = rounds_.has_failed();
  if (world.size() > 1) {
    const std::vector<std::size_t> widths(to_size(world.size()), width);
    rounds_.communicate("agree",
                        [&] { world.allgather(all.data(), Communicator::back_to_back(widths)); });
  }
  for (std::size_t first = 0; first < all.size(); first += width) {
    if (all[first + totals.size()] != 0) rounds_.wait();
    for (std::size_t k = 0; k < totals.size(); ++k) {
      totals[k]->result =
          first == 0 ? all[k] : reduce_raw(*totals[k], totals[k]->result, {&all[first + k], 1});
    }
  }
}

void require_same(const GraphEngine& engine, const GraphEngine& other) {
  require(&engine == &other, "an operator's arrays, frontier and edges must be of one graph");
}

void require_same(const GraphEngine& engine, const StepCode& step) {
  for (const Capture& capture : step.captures) {
    if (capture.array != nullptr) require_same(engine, array_of(capture).engine);
  }
}

void require_plain(const GraphEngine& engine) {
  require(engine.has_indices(), "lanes serve only advance, vertex_map, filter and reduce");
}

const IdTable& ids_of(const GraphEngine& engine) {
  return engine.ids();
}

EdgeView EdgeView::reversed() const {
  if (engine->local().matrix().made_symmetric) return *this;
  return {engine, weight, !is_reversed, own_outgoing, own_incoming};
}

const Adjacency& EdgeView::incoming() const {
  return own_incoming ? *own_incoming : engine->edges(is_reversed, weight_type_of(*this));
}

const Adjacency& EdgeView::outgoing() const {
  return own_outgoing ? *own_outgoing : engine->edges(!is_reversed, weight_type_of(*this));
}

}  // namespace skerry::detail
