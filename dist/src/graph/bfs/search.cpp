// Breadth-first search on an R × C grid.
//
// A level expands the frontier along the grid column, runs a kernel on each block, and folds what
// the blocks found along the grid row to the owners. A step over a single rank is left out.
//
// Invariant: between levels, an owner's piece of `visited` is exact, and no other rank's copy of
// it has a bit that the owner lacks. So a rank offers each row at most once in a search.

#include "graph/bfs/search.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "communication/leader_first.hpp"
#include "layout/holders.hpp"
#include "skerry/detail/require.hpp"

namespace skerry {

using detail::BfsCounters;
using detail::BfsRoot;
using detail::Split;

namespace {

std::unique_ptr<detail::BfsKernels> load_kernels(const Graph& graph, const detail::BfsGraph& block,
                                                 detail::BfsState& state) {
  std::unique_ptr<detail::BfsKernels> kernels;
  detail::compile_leader_first(graph.grid(),
                               [&] { kernels = graph.device().bfs_kernels(block, state); });
  return kernels;
}

}  // namespace

Bfs::Search::Search(const Graph& graph, BfsVariant variant, bool wide_labels)
    : graph_(graph),
      grid_(graph.grid()),
      trace_(graph.context().trace()),
      variant_(variant),
      prepared_(detail::prepare_bfs(graph, variant, wide_labels)),
      block_(prepared_.graph),
      state_(grid_.world().together(
          [&] { return detail::BfsState(graph.device(), block_, prepared_.arrivals); })),
      kernels_(load_kernels(graph, block_, state_)),
      column_gather_(grid_.world().together(
          [&] { return detail::FrontierGather(grid_.along_column(), *block_.outgoing); })),
      row_gather_(grid_.world().together(
          [&] { return detail::FrontierGather(grid_.along_row(), *block_.incoming); })),
      fold_(grid_, block_, state_,
            variant == BfsVariant::lockstep ? detail::Fold::Reach::neighbors
                                            : detail::Fold::Reach::all_to_all) {
  if (variant == BfsVariant::lockstep) neighbor_expand_.emplace(grid_, prepared_);
  if (variant == BfsVariant::direction_optimizing) {
    model_.emplace(grid_, *block_.incoming, *block_.outgoing, graph.distribution().active_places(),
                   detail::step_costs(graph.device_info()));
  }
}

// Kernels run behind their calls, so a trace waits for them.
template <class Work>
void Bfs::Search::compute(const char* name, Work&& work) {
  const Trace::Span span(trace_, name, Trace::Activity::compute, depth_);
  work();
  if (trace_.enabled()) graph_.device().drain();
}

Trace::Span Bfs::Search::communication(const char* name) const {
  return {trace_, name, Trace::Activity::communication, depth_};
}

BfsSummary Bfs::Search::run(Index source, bool with_levels) {
  const BfsRoot root = root_of(source);
  const Traffic before = grid_.world().traffic();
  start(root, with_levels);
  while (frontier_.vertices > 0) advance();
  compute("reorder", [&] { kernels_->finish(root); });
  detail::move_to_owners(graph_.distribution(), state_.tree_parents, sizeof(Index));
  if (with_levels) detail::move_to_owners(graph_.distribution(), state_.tree_levels, sizeof(Index));

  grid_.world().together([&] { graph_.device().wait(); });
  source_ = source;
  with_levels_ = with_levels;
  summary_.reached = std::max<Index>(summary_.reached, 1);
  summary_.depth = std::max(depth_ - 1, 0);
  const Traffic& now = grid_.world().traffic();
  std::array totals{counters_.examined, now.bytes - before.bytes, now.messages - before.messages};
  grid_.world().sum_each<std::uint64_t>(totals);
  summary_.edges_examined = totals[0];
  summary_.sent = {totals[1], totals[2]};
  return summary_;
}

void Bfs::Search::advance() {
  const auto ranks = static_cast<std::uint64_t>(grid_.world().size());
  kernels_->begin({depth_, frontier_.edges / ranks, own_.listed ? own_.queued : Extent{},
                   !own_.listed || ranks > 1 || variant_ == BfsVariant::top_down});
  if (variant_ == BfsVariant::top_down) return top_down_level();
  has_crawled_ = has_crawled_ || (model_ && model_->is_crawling(frontier_));
  if (run_thin_levels()) return;
  if (model_ && !model_->is_thin(frontier_) &&
      (!has_crawled_ || frontier_.edges > model_->edges_worth_a_pull(frontier_, true))) {
    return split_level(model_->choose(frontier_));
  }
  list_frontier();
  variant_ == BfsVariant::lockstep ? lockstep_level() : sparse_level();
}

// A product with the sparse frontier. The bitmap tells which rows are new, and only those then
// look for their smallest parent, so nothing is accumulated for the others.
void Bfs::Search::top_down_level() {
  const Sources sources = expand();
  compute("settle", [&] {
    kernels_->mark(state_.settled, state_.queue, own_.queued, block_.first_own_column());
    if (grid_.shape().rows > 1) kernels_->mark(state_.settled, sources.columns, sources.range, 0);
  });
  push(sources, {}, true);
  compute("choose parents", [&] {
    const std::size_t end = std::max<std::size_t>(read_counters().queued, own_.queued.end());
    kernels_->minimize_own_parents({own_.queued.end(), end - own_.queued.end()});
    for (const Extent range : fold_.unsent()) {
      if (range.count > 0) kernels_->minimize_posted_parents(range);
    }
  });
  fold(true);
  take_stock(true, read_counters());
}

void Bfs::Search::sparse_level() {
  const Sources sources = expand();
  replicate_visited();
  push(sources, {}, true);
  fold(true);
  take_stock(true, read_counters());
}

// The rows before the split go bottom-up, and the others top-down.
void Bfs::Search::split_level(Split split) {
  const bool pushes = split.place < block_.places();
  const bool expands_list = pushes || (grid_.shape().rows > 1 && !is_frontier_wide());
  if (expands_list) list_frontier();
  compute("settle", [&] { kernels_->settle_own(); });
  if (expands_list) {
    const Sources sources = expand();
    if (grid_.shape().rows > 1) {
      compute("settle", [&] { kernels_->mark(state_.settled, sources.columns, sources.range, 0); });
    }
    if (pushes) {
      replicate_visited();
      push(sources, split, false);
    }
  } else if (grid_.shape().rows > 1) {
    const auto span = communication("expand");
    gather_bitmap(grid_.along_column(), block_.incoming->columns, state_.settled);
  }
  if (split.place > 0) pull_around_row(split.place);
  fold(false);
  compute("count", [&] { kernels_->tally(); });
  if (grid_.world().size() == 1 && kernels_->runs_behind() && model_->will_pull_next(frontier_)) {
    return pull_unseen_level();
  }
  take_stock(false, read_counters());
}

// A pull is right whatever the frontier is. Where it is also sure to be the best choice, it is
// queued behind the level before, so that the device need not wait for the host between them.
void Bfs::Search::pull_unseen_level() {
  ++depth_;
  compute("settle", [&] { kernels_->settle_own(); });
  pull_around_row(block_.places());
  compute("count", [&] { kernels_->tally(); });
  const BfsCounters now = read_counters();
  if (now.settled <= counters_.found) return agree_on_frontier(0, 0);
  agree_on_frontier(now.settled - counters_.found, now.settled_edges - counters_.found_edges);
  counters_.found = now.settled;
  counters_.found_edges = now.settled_edges;
  take_stock(false, now);
}

void Bfs::Search::lockstep_level() {
  if (block_.stencil) {
    compute("stencil", [&] { kernels_->advance_stencil(own_.queued, depth_ + 1); });
  } else {
    push(expand(), {}, true);
    fold(true);
  }
  take_stock(true, read_counters());
}

// On one rank nothing happens between levels, so a team can run many without the search.
bool Bfs::Search::run_thin_levels() {
  if (grid_.world().size() > 1) return false;
  std::optional<std::uint64_t> most_edges = kernels_->most_thin_edges();
  if (most_edges && model_) {
    // A device pushes many edges in the time that it would take to come back for a choice.
    const bool can_wait = has_crawled_ || kernels_->runs_behind();
    most_edges =
        std::min(*most_edges, can_wait ? model_->edges_worth_a_pull(frontier_, has_crawled_)
                                       : model_->most_thin_edges());
  }
  if (!most_edges || own_.edges > *most_edges) return false;
  list_frontier();
  const std::int32_t most_levels = trace_.enabled() ? 1 : std::numeric_limits<std::int32_t>::max();
  compute("thin level", [&] {
    kernels_->advance_thin_levels({own_.queued, own_.edges, depth_ + 1, *most_edges, most_levels});
  });
  const BfsCounters now = read_counters();
  summary_.reached = now.found;
  depth_ = now.depth;
  own_ = {{now.frontier_begin, now.queued - now.frontier_begin}, true, now.frontier_edges};
  frontier_ = {own_.queued.count, own_.edges, now.found_edges - own_.edges,
               now.found - own_.queued.count};
  counters_ = now;
  return true;
}

BfsRoot Bfs::Search::root_of(Index source) const {
  detail::require_vertex(source, graph_.vertices());
  const std::optional<LocalIndex> position = graph_.distribution().find(source);
  if (!position) return {source};
  const LocalIndex place = block_.place_by_position[*position];
  return {source, *position, place < block_.places() ? place : BfsRoot::elsewhere};
}

// The host knows what the device will count for the root, and need not wait to read it.
void Bfs::Search::start(const BfsRoot& root, bool with_levels) {
  depth_ = 0;
  has_crawled_ = false;
  frontier_ = {};
  summary_ = {};
  counters_ = {};
  fold_.restart();
  compute("reset", [&] { kernels_->start(root, with_levels); });
  if (root.place != BfsRoot::elsewhere) {
    counters_.found = counters_.queued = 1;
    counters_.found_edges = block_.degrees[root.place];
  }
  own_ = {{0, counters_.found}, true, counters_.found_edges};
  agree_on_frontier(own_.queued.count, own_.edges);
}

void Bfs::Search::list_frontier() {
  if (std::exchange(own_.listed, true)) return;
  compute("list", [&] { kernels_->list_frontier(); });
}

Bfs::Search::Sources Bfs::Search::expand() {
  if (grid_.shape().rows == 1) return {state_.queue, own_.queued};
  const auto span = communication("expand");
  const auto places = state_.queue.read(own_.queued);
  return {state_.sources,
          {0, neighbor_expand_ ? neighbor_expand_->exchange(places, state_.sources)
                               : column_gather_.gather(places, state_.sources)}};
}

// A rank that knows which rows of its grid row are visited need not offer them to their owners.
void Bfs::Search::replicate_visited() {
  if (grid_.shape().columns == 1) return;
  const auto span = communication("replicate");
  if (is_frontier_wide()) {
    return gather_bitmap(grid_.along_row(), block_.incoming->rows, state_.visited);
  }
  const std::size_t count = row_gather_.gather(state_.queue.read(own_.queued), state_.replicas);
  kernels_->mark(state_.visited, state_.replicas, {0, count}, 0);
}

void Bfs::Search::push(const Sources& sources, Split split, bool listed) {
  if (sources.range.count == 0) return;
  const double edges =
      static_cast<double>(frontier_.edges) * split.pushed_share / grid_.world().size();
  compute("push", [&] {
    kernels_->push(sources.columns, sources.range, static_cast<std::uint64_t>(edges), split.place,
                   {depth_ + 1, listed});
  });
}

// A row's entries are spread over the C ranks of its grid row. Its piece of the bitmap goes round
// them from the owner on, so that a row that has found a parent is not scanned again.
void Bfs::Search::pull_around_row(LocalIndex end_place) {
  const Communicator& row = grid_.along_row();
  const auto piece_at = [&](int step) { return (row.rank() + row.size() - step) % row.size(); };
  const auto words_at = [&](int step) {
    return Extent{block_.incoming->rows.words_of(piece_at(step)).offset,
                  end_place / detail::word_bits};
  };
  for (int step = 0; step < row.size(); ++step) {
    if (step > 0) {
      const auto span = communication("rotate");
      row.rotate<detail::Word>(state_.visited.read(words_at(step - 1)),
                               state_.visited.write(words_at(step)));
    }
    compute("pull", [&] { kernels_->pull(piece_at(step), end_place, depth_ + 1); });
  }
}

void Bfs::Search::fold(bool listed) {
  if (grid_.shape().columns == 1) return;
  std::vector<Extent> arrived;
  {
    const auto span = communication("fold");
    arrived = fold_.deliver();
  }
  // Parents can be compared without atomics only one sender at a time.
  const bool keep_smallest = variant_ == BfsVariant::top_down;
  if (!keep_smallest) arrived = {{0, arrived.back().end()}};
  compute("accept", [&] {
    for (const Extent range : arrived) {
      if (range.count > 0) kernels_->accept(range, {depth_ + 1, listed}, keep_smallest);
    }
  });
}

// What the level found becomes the frontier.
void Bfs::Search::take_stock(bool listed, const BfsCounters& now) {
  const BfsCounters before = std::exchange(counters_, now);
  // A device that has failed reads as zeros, and finds nothing more.
  const std::size_t found = counters_.found - std::min(counters_.found, before.found);
  own_ = {{counters_.queued - (listed ? found : 0), found},
          listed,
          found > 0 ? counters_.found_edges - before.found_edges : 0};
  const bool goes_ahead = variant_ == BfsVariant::lockstep && grid_.world().size() > 1;
  goes_ahead ? agree_now_and_then() : agree_on_frontier(found, own_.edges);
  ++depth_;
}

void Bfs::Search::agree_on_frontier(std::uint64_t vertices, std::uint64_t edges) {
  std::array sums{vertices, edges};
  if (grid_.world().size() > 1) {
    const auto span = communication("agree");
    column_gather_.agree(own_.queued.count, sums);
    row_gather_.agree(own_.queued.count, sums);
  }
  frontier_ = {sums[0], sums[1], frontier_.earlier_edges + frontier_.edges,
               frontier_.earlier_vertices + frontier_.vertices};
  summary_.reached += static_cast<Index>(frontier_.vertices);
}

// A lockstep level needs only the neighbours, so a rank goes on without the others' word. Levels
// past the last are empty, and they are few beside those before.
void Bfs::Search::agree_now_and_then() {
  constexpr std::size_t most_untold = 32;
  untold_.push_back(own_.queued.count);
  frontier_ = {1, own_.edges * static_cast<std::uint64_t>(grid_.world().size())};
  if (untold_.size() < std::min(detail::to_size(depth_) / 8, most_untold)) return;
  const auto span = communication("agree");
  grid_.world().sum_each(std::span(untold_));
  for (const std::uint64_t vertices : untold_) summary_.reached += static_cast<Index>(vertices);
  if (const auto empty = std::ranges::count(untold_, 0U); empty > 0) {
    frontier_ = {};
    depth_ -= static_cast<std::int32_t>(empty - 1);
  }
  untold_.clear();
}

// Whether the frontier takes more room as a list than as a bitmap.
bool Bfs::Search::is_frontier_wide() const {
  const auto ranks = static_cast<std::uint64_t>(grid_.world().size());
  return frontier_.vertices * 32 >= ranks * block_.places();
}

BfsCounters Bfs::Search::read_counters() const {
  return state_.counters.read({0, 1}).front();
}

Index Bfs::Search::last_source() const {
  if (!source_) throw Error(Fault::bad_input, "there is no tree before the first search");
  return *source_;
}

detail::TreeArrays Bfs::Search::arrays() {
  const Index source = last_source();
  if (!with_levels_) {
    if (!spare_parents_) {
      grid_.world().together(
          [&] { spare_parents_.emplace(graph_.device(), state_.tree_parents.size()); });
    }
    std::swap(state_.tree_parents, spare_parents_.value());
    run(source, true);
    std::swap(state_.tree_parents, spare_parents_.value());
  }
  return {source, state_.tree_parents, state_.tree_levels};
}

SearchTree<> Bfs::Search::tree() const {
  const Index source = last_source();
  const Partition& partition = graph_.distribution().partition();
  const auto copy_of = [&](const detail::Array<Index>& array) {
    return VertexValues<Index>(grid_, ids(), partition, array.read({0, array.size()}));
  };
  SearchTree<> tree{
      partition, source, copy_of(state_.tree_parents),
      with_levels_ ? copy_of(state_.tree_levels) : VertexValues<Index>::none(grid_, ids()),
      VertexValues<double>::none(grid_, ids())};
  grid_.wait();
  return tree;
}

SearchTree<> Bfs::Search::into_tree() && {
  if (graph_.plan().device.kind != DeviceKind::cpu || !with_levels_) return tree();
  const Partition& partition = graph_.distribution().partition();
  const auto taken = [&](detail::Array<Index>& array) {
    auto values =
        detail::VectorData::shown(detail::on_cpu(grid_, partition), detail::type_of<Index>);
    values.output().values = std::move(array).as_bytes();
    return VertexValues<Index>(std::move(values), ids());
  };
  return {partition, last_source(), taken(state_.tree_parents), taken(state_.tree_levels),
          VertexValues<double>::none(grid_, ids())};
}

}  // namespace skerry
