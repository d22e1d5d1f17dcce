// Each operator is an exchange with the ghosts of the sources, a kernel on the rank's block, and an
// exchange with the ghosts of the targets. Only what its steps read travels, and only if it is
// stale (after Gluon: Dathathri et al., 2018).

#include "layout/holders.hpp"
#include "operators/ghosts.hpp"
#include "skerry/detail/product_kernels.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/frontier.hpp"

namespace skerry::detail {
namespace {

void map_and_agree(GraphEngine& engine, const char* name, const MapCall& call, MapLoop loop) {
  require_same(engine, call.step);
  engine.run(name, call, loop, call.rows);
  note_writes(call.step, call.rows != nullptr);
  engine.agree(call.totals());
}

MapCall over(const Frontier& vertices, MapCall call) {
  const VertexList* list = vertices.list();
  call.list = list != nullptr ? &list->items : nullptr;
  call.items = {0, list != nullptr ? list->count : vertices.engine().vertices().own};
  return call;
}

LocalIndex end_of_targets(const EdgeView& edges) {
  return static_cast<LocalIndex>(edges.engine->local().side(target_side(edges)).numbers().end());
}

void require_steps_of(const GraphEngine& engine, const AdvanceCall& call) {
  require_same(engine, call.term);
  if (call.condition) require_same(engine, *call.condition);
}

// Those whose values must go along with a frontier.
std::vector<GhostedArray*> stale_at_sources(const StepCode& term, BlockSide side) {
  std::vector<GhostedArray*> arrays;
  for (std::size_t i = 0; i < term.captures.size(); ++i) {
    if (term.captures[i].array == nullptr) continue;
    GhostedArray& array = array_of(term.captures[i]);
    if (array.engine.local().side(side).is_remote() &&
        !array.ghosts.at(to_size(side)).are_current && term.may_read_at(i, "from"))
      arrays.push_back(&array);
  }
  return arrays;
}

// The ghosts of the targets collect offers, so they must start from none.
void blank_ghosts(GhostedArray& array, BlockSide side, RawValue blank) {
  const GhostSide& ghosts = array.engine.local().side(side);
  if (ghosts.is_remote() && std::exchange(array.ghosts.at(to_size(side)).all_hold, blank) != blank)
    fill_items(array.engine, array, nullptr, ghosts.numbers(), blank);
}

// On the CPU, the rows that need no ghost run while the sources' values travel. A trace
// could not tell the two apart, so under it they take turns.
void reduce_with_sources(GraphEngine& engine, ReduceCall call, ReduceLoop loop, BlockSide sources) {
  const GhostSide& ghosts = engine.local().side(sources);
  Transfers open(ghosts.owners);
  const auto await = [&] { open.wait(); };
  if (ghosts.is_remote() && engine.grid().plan().device.kind == DeviceKind::cpu &&
      !engine.grid().context().trace().enabled()) {
    start_expanding(call.term, "from", sources, open);
    call.await_ghosts.emplace(await);
  } else {
    expand_all(call.term, "from", sources);
  }
  engine.run("reduce", call, loop, call.incoming);
  open.wait();  // The kernel may have failed before it did.
}

// The ghosts' rows come first, and their owners then start from what those have found.
void reduce_in_place(GraphEngine& engine, ReduceCall call, ReduceLoop loop, const EdgeView& edges,
                     const StepCode& finish, Partials& rested) {
  const BlockSide targets = target_side(edges);
  const GhostSide& ghosts = engine.local().side(targets);
  const Extent own{0, engine.vertices().own};
  if (ghosts.is_remote()) {
    ReduceCall of_ghosts = call;
    of_ghosts.rows = ghosts.numbers();
    of_ghosts.change = nullptr;
    reduce_with_sources(engine, of_ghosts, loop, source_side(edges));
    fill_items(engine, *call.sums, nullptr, own, raw_identity(call.how, call.sums->type));
    fold_all(engine, *call.sums, targets, call.how);
  }
  call.rows = own;
  call.finish = &finish;
  call.adds_sums = ghosts.is_remote();
  call.rested = &rested;
  reduce_with_sources(engine, call, loop, source_side(edges));
  note_writes(call.early.value(), false);
  note_writes(finish, false);
  engine.agree(call.totals());
}

}  // namespace

void run_map(const Frontier& vertices, MapCall call, MapLoop loop) {
  map_and_agree(vertices.engine(), "map", over(vertices, call), loop);
}

Frontier run_filter(const Frontier& vertices, MapCall call, MapLoop loop) {
  Frontier kept = Frontier::with_room(vertices.engine().shared_from_this());
  call.kept = kept.list();
  map_and_agree(vertices.engine(), "filter", over(vertices, call), loop);
  return kept;
}

void run_rows(const EdgeView& edges, MapCall call, MapLoop loop) {
  require_plain(*edges.engine);
  call.rows = &edges.incoming();
  call.items = {0, edges.engine->vertices().all};
  map_and_agree(*edges.engine, "visit rows", call, loop);
}

void run_visits(const EdgeView& edges, AdvanceCall call, AdvanceLoop loop) {
  require_plain(*edges.engine);
  require_steps_of(*edges.engine, call);
  call.weight = edges.weight;
  call.rows = end_of_targets(edges);
  call.incoming = &edges.incoming();
  edges.engine->run("visit edges", call, loop, call.incoming);
  note_writes(call.term, true);
  if (call.condition) note_writes(*call.condition, true);
}

Frontier run_advance(const EdgeView& edges, const Frontier& frontier, AdvanceCall call,
                     AdvanceLoop loop) {
  GraphEngine& engine = *edges.engine;
  auto& into = static_cast<GhostedArray&>(*call.into);
  require_steps_of(engine, call);
  require_same(engine, frontier.engine());
  require_same(engine, into.engine);
  for (std::size_t i = 0; i < call.term.captures.size(); ++i) {
    require(call.term.captures[i].array != &into || !call.term.may_read_at(i, "to"),
            "a term may read the array of the offers only at `from`; use a condition");
  }
  const BlockSide sources = source_side(edges);
  const BlockSide targets = target_side(edges);
  Frontier next = Frontier::with_room(edges.engine);
  const Frontier next_ghosts = Frontier::with_room(edges.engine);
  call.weight = edges.weight;
  call.rows = end_of_targets(edges);
  call.incoming = &edges.incoming();
  call.lane_bits = engine.lane_bits();
  call.changed = next.list();
  call.changed_ghosts = next_ghosts.list();

  expand_all(call.term, "to", targets);
  if (frontier.list() == nullptr) {
    expand_all(call.term, "from", sources);
  } else {
    call.outgoing = &edges.outgoing();
    call.frontier =
        &expand_some(engine, *frontier.list(), sources, stale_at_sources(call.term, sources));
  }
  blank_ghosts(into, targets, call.blank);
  engine.run("advance", call, loop, call.outgoing != nullptr ? call.outgoing : call.incoming);
  if (engine.local().side(targets).is_remote()) {
    const Arrivals arrivals = fold_some(into, *call.changed_ghosts, targets, call.blank);
    engine.rounds().compute("accept", [&] { engine.kernels().accept(call, loop, arrivals); });
  }
  for (GhostState& state : into.ghosts) state.are_current = false;
  engine.rounds().next();
  return next;
}

Index run_reduce(const EdgeView& edges, ReduceCall call, ReduceLoop loop, MapCall finish,
                 MapLoop finish_loop) {
  GraphEngine& engine = *edges.engine;
  require_same(engine, call.term);
  require_same(engine, finish.step);
  require_plain(engine);
  const BlockSide targets = target_side(edges);
  const DeviceKind device = engine.grid().plan().device.kind;
  if (call.early) require_same(engine, *call.early);
  call.on_cpu = call.early && (device == DeviceKind::cpu || device == DeviceKind::hybrid);
  call.weight = edges.weight;
  call.incoming = edges.product ? nullptr : &edges.incoming();
  call.rows = {0, end_of_targets(edges)};
  call.sums = &engine.scratch(std::nullopt, call.term.result);
  expand_all(call.term, "to", targets);

  Partials rested{StepType::i64};
  if (call.on_cpu) {
    reduce_in_place(engine, call, loop, edges, finish.step, rested);
  } else {
    call.change = nullptr;
    if (edges.product) {
      expand_all(call.term, "from", source_side(edges));
      engine.rounds().compute("reduce", [&] {
        edges.product->multiply(call.term.captures.front().array->values, call.sums->values);
      });
    } else {
      reduce_with_sources(engine, call, loop, source_side(edges));
    }
    fold_all(engine, *call.sums, targets, call.how);
    finish.items = {0, engine.vertices().own};
    finish.values = call.sums;
    map_and_agree(engine, "map", finish, finish_loop);
  }
  engine.rounds().next();
  return from_raw<Index>(rested.result);
}

VectorData make_result(GraphEngine& engine, Type type) {
  return VectorData::shown(
      std::make_shared<const Distribution>(engine.grid(), engine.local().partition()), type);
}

void run_gather(GraphEngine& engine, MapCall call, MapLoop loop, VectorData& result) {
  call.list = &engine.places();
  call.items = {0, engine.vertices().own};
  call.stored = &result.output().values;
  map_and_agree(engine, "reorder", call, loop);
  move_to_owners(engine.local().distribution(), *call.stored, bytes_of(result.type()));
  engine.rounds().wait();
  engine.rounds().restart();
}

}  // namespace skerry::detail
