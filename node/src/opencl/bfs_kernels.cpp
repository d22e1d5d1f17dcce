// The steps of a search on an OpenCL device: what is resident, and the shape of each launch.

#include "skerry/detail/bfs_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "opencl/opencl_device.hpp"
#include "opencl/team.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/thin_steps.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr LocalIndex longest_uncut_row = 32;  // Longer rows may be cut into runs.
constexpr LocalIndex run_length = 128;        // Edges in a run.
constexpr std::size_t largest_tile = 128;
constexpr std::size_t finish_batch = 8;

struct Run {
  LocalIndex begin, end, slot;
};

std::size_t most_runs(const Shard& shard, int threads) {
  std::atomic<std::size_t> runs = 0;
  parallel_chunks(threads, shard.offsets.size() - 1, 1 << 16,
                  [&](std::size_t begin, std::size_t end) {
                    std::size_t own = 0;
                    for (std::size_t slot = begin; slot < end; ++slot) {
                      const LocalIndex length = shard.offsets[slot + 1] - shard.offsets[slot];
                      if (length > longest_uncut_row) own += divide_up(length, run_length);
                    }
                    runs += own;
                  });
  return runs;
}

struct ResidentShard {
  const Shard& host;
  Resident offsets;
  Resident entries;
  std::size_t runs;

  auto arguments() const {
    return std::tie(offsets, entries, host.first_row, host.end_row, host.first_slot);
  }
};

struct ResidentPattern {
  ResidentPattern(OpenClDevice& device, const Pattern& pattern)
      : members(device.upload(pattern.stored.members())),
        before(device.upload(pattern.stored.before())) {
    for (const Shard& shard : pattern.shards) {
      shards.push_back({shard, device.upload(shard.offsets), device.upload(shard.columns),
                        most_runs(shard, device.threads())});
      runs = std::max(runs, shards.back().runs);
    }
  }

  Resident members;
  Resident before;
  std::vector<ResidentShard> shards;
  std::size_t runs = 0;
};

class OpenClBfs final : public BfsKernels {
 public:
  OpenClBfs(OpenClDevice& device, const BfsGraph& graph, BfsState& state)
      : device_(device),
        graph_(graph),
        state_(state),
        incoming_(std::make_shared<ResidentPattern>(device, *graph.incoming)),
        outgoing_(graph.outgoing == graph.incoming
                      ? incoming_
                      : std::make_shared<ResidentPattern>(device, *graph.outgoing)) {
    if (!graph.heads.empty()) {
      head_columns_ = device.upload(graph.heads.front().columns);
      head_labels_ = device.upload(graph.heads.front().labels);
    }
    if (graph.stencil) {
      step_list_ = Buffer<std::int32_t>(graph.stencil->steps);
      masks_ = device.upload(graph.stencil->masks);
      steps_ = device.upload(step_list_);
    }
    std::ranges::fill(run_counts_.write({0, run_counts_.size()}), 0);
    warm_up();
  }

  bool runs_behind() const override { return true; }

  void resume(bool with_levels) override { with_levels_ = with_levels ? 1 : 0; }

  void start(const BfsRoot& root, bool with_levels) override {
    resume(with_levels);
    const std::size_t cleared = graph_.stencil ? graph_.places() : 0;
    const std::size_t words = 2 * std::max(state_.visited.size(), state_.settled.size());
    device_.launch(start_, std::min(groups_for(words + cleared), device_.resident_groups()),
                   search({0, true}), state_.settled, to_uint(2 * state_.visited.size()),
                   to_uint(2 * state_.settled.size()), to_uint(state_.posted.size()),
                   to_uint(cleared), root.place, root.label);
  }

  void push(const Array<LocalIndex>& columns, Extent range, std::uint64_t edges,
            LocalIndex first_place, BfsStep step) override {
    const std::size_t lanes = lanes_for(range.count, edges / (range.count + 1));
    for (const ResidentShard& shard : outgoing_->shards) {
      turn_ ^= 1;
      device_.launch(push_columns_, groups_for(range.count * lanes), search(step),
                     shard.arguments(), columns, to_uint(range.offset), to_uint(range.count),
                     to_uint(lanes), first_place, runs_, run_counts_, turn_);
      if (shard.runs == 0) continue;
      device_.launch(push_runs_, device_.resident_groups(), search(step), shard.entries, runs_,
                     run_counts_, turn_);
    }
  }

  void pull(int piece, LocalIndex end_place, std::int32_t depth) override {
    const LocalIndex first_row = graph_.incoming->rows.start(piece);
    for (const ResidentShard& shard : incoming_->shards) {
      const LocalIndex begin = std::max(first_row, shard.host.first_row);
      const LocalIndex end = std::min(first_row + end_place, shard.host.end_row);
      if (begin < end) pull_rows(shard, begin, end, depth);
    }
  }

  void advance_stencil(Extent frontier, std::int32_t depth) override {
    for (std::size_t number = 0; number < step_list_.size(); ++number) {
      device_.launch(take_step_, groups_for(frontier.count), search({depth, true}), masks_,
                     to_uint(number), step_list_[number], to_uint(frontier.offset),
                     to_uint(frontier.count));
    }
  }

  // One launch sees one shard.
  std::optional<std::uint64_t> most_thin_edges() const override {
    if (graph_.stencil) return edges_for_one_group;
    if (outgoing_->shards.size() != 1) return std::nullopt;
    return detail::most_thin_edges(device_.info());
  }

  void advance_thin_levels(const ThinLevels& levels) override {
    const std::int32_t depth = levels.depth;
    const std::tuple level(to_uint(levels.frontier.offset), to_uint(levels.frontier.end()),
                           to_uint(levels.edges), to_uint(levels.most_edges),
                           depth - 1 + std::min(levels.most_levels, Team::most_steps));
    if (graph_.stencil) {
      device_.launch(step_thin_levels_, 1, search({depth, true}), masks_, steps_,
                     to_uint(step_list_.size()), level);
    } else {
      team_.launch(push_thin_levels_, search({depth, true}), outgoing_->shards.front().arguments(),
                   runs_, level);
    }
  }

  void minimize_own_parents(Extent range) override { minimize(range, 1); }
  void minimize_posted_parents(Extent range) override { minimize(range, 0); }

  void accept(Extent range, BfsStep step, bool keep_smallest) override {
    device_.launch(accept_, groups_for(range.count), search(step), state_.inbox,
                   to_uint(range.offset), to_uint(range.count), state_.settled,
                   graph_.first_own_column(), cl_uint{keep_smallest});
  }

  void mark(Array<Word>& bitmap, const Array<LocalIndex>& list, Extent range,
            LocalIndex offset) override {
    device_.launch(mark_, groups_for(range.count), bitmap, list, to_uint(range.offset),
                   to_uint(range.count), offset);
  }

  void settle_own() override { over_own_words(settle_own_, state_.counters); }
  void tally() override { over_own_words(tally_, word_degrees_, state_.counters); }
  void list_frontier() override { over_own_words(list_frontier_, state_.queue, state_.counters); }

  void finish(const BfsRoot& root) override {
    const std::size_t count = graph_.place_by_position.size();
    device_.launch(finish_, groups_for(divide_up(count, finish_batch)), search({0, false}),
                   place_by_position_, to_uint(count), cl_uint{graph_.stencil.has_value()},
                   state_.tree_parents, state_.tree_levels, root.position, root.label);
  }

 private:
  std::size_t tile_words() const { return std::min(largest_tile, device_.group_size()); }
  std::size_t groups_for(std::size_t items) const { return divide_up(items, device_.group_size()); }

  // Work-items for each of `count` rows: enough for their mean length, and to fill the device.
  std::size_t lanes_for(std::size_t count, std::size_t mean_length) const {
    const std::size_t to_fill = device_.resident_groups() * device_.group_size() / (count + 1);
    const std::size_t lanes = std::max(std::clamp<std::size_t>(mean_length / 2, 4, 32), to_fill);
    return std::bit_floor(std::min(lanes, device_.group_size()));
  }

  cl::Program build() {
    return device_.build(
        {"device_scope.cl", "team.cl", "bfs_common.cl", "bfs_frontier.cl", "bfs_push.cl",
         "bfs_pull.cl", "bfs_lockstep.cl", "bfs_team.cl"},
        fmt::format("{} -DLABEL={} -DSHORT_ROW={} -DRUN={} -DTILE_WORDS={} -DFINISH_BATCH={}",
                    team_.options(), graph_.label_bytes == sizeof(cl_int) ? "int" : "long",
                    longest_uncut_row, run_length, tile_words(), finish_batch));
  }

  // SEARCH_PARAMETERS of the kernels.
  using SearchArguments =
      std::tuple<const Array<Word>&, const Array<std::byte>&, const Array<std::int32_t>&,
                 const Array<LocalIndex>&, const Array<std::byte>&, const Array<LocalIndex>&,
                 const Array<BfsCounters>&, const Resident&, const Resident&, const Resident&,
                 const Resident&, const Resident&, const Resident&, cl_int, cl_uint, cl_uint,
                 cl_uint, cl_int, cl_uint>;
  SearchArguments search(BfsStep step) const {
    return {state_.visited,    state_.parents,
            state_.levels,     state_.queue,
            state_.outbox,     state_.posted,
            state_.counters,   degrees_,
            labels_,           incoming_->members,
            incoming_->before, outgoing_->members,
            outgoing_->before, graph_.incoming->rows.shift,
            graph_.places(),   graph_.first_own_row(),
            with_levels_,      step.depth,
            step.listed};
  }

  template <class... Arguments>
  void over_own_words(Kernel& kernel, const Arguments&... arguments) {
    const LocalIndex words = graph_.places() / word_bits;
    device_.launch(kernel, groups_for(words), state_.visited, state_.settled,
                   graph_.first_own_row() / word_bits, graph_.first_own_column() / word_bits, words,
                   arguments...);
  }

  // Tiles shrink with the rows, so that there are still enough groups to fill the device.
  void pull_rows(const ResidentShard& shard, LocalIndex begin, LocalIndex end, std::int32_t depth) {
    const std::size_t words = divide_up(end, 32) - begin / 32;
    const std::size_t tile =
        std::min(tile_words(), std::max<std::size_t>(8, words / (2 * device_.resident_groups())));
    device_.launch(pull_, divide_up(words, tile), search({depth, false}), shard.arguments(),
                   state_.settled, head_columns_, head_labels_, begin, end, to_uint(tile));
  }

  void minimize(Extent range, cl_uint own) {
    const std::size_t lanes = lanes_for(range.count, 32);
    for (const ResidentShard& shard : incoming_->shards) {
      device_.launch(minimize_parents_, groups_for(range.count * lanes), search({0, false}),
                     shard.arguments(), state_.settled, own, to_uint(range.offset),
                     to_uint(range.count), to_uint(lanes));
    }
  }

  // Drivers finish compiling a kernel, and place a buffer, only when it is first used. So each
  // kernel runs once with nothing to do.
  void warm_up() {
    start({}, false);
    push(state_.queue, {}, 0, 0, {});
    if (head_columns_ && !incoming_->shards.empty()) pull_rows(incoming_->shards.front(), 0, 0, 0);
    advance_stencil({}, 0);
    if (most_thin_edges()) advance_thin_levels({});
    minimize({}, 1);
    accept({}, {}, false);
    mark(state_.settled, state_.queue, {}, 0);
    settle_own();
    tally();
    list_frontier();
    finish({});
    device_.wait();
  }

  OpenClDevice& device_;
  const BfsGraph& graph_;
  BfsState& state_;

  std::shared_ptr<const ResidentPattern> incoming_;
  std::shared_ptr<const ResidentPattern> outgoing_;
  Resident labels_ = device_.upload(graph_.labels);
  Resident degrees_ = device_.upload(graph_.degrees);
  Resident word_degrees_ = device_.upload(graph_.word_degrees);
  Resident place_by_position_ = device_.upload(graph_.place_by_position);
  Resident head_columns_;
  Resident head_labels_;
  Buffer<std::int32_t> step_list_;
  Resident masks_;
  Resident steps_;
  Array<Run> runs_{device_, outgoing_->runs};
  Array<LocalIndex> run_counts_{device_, 2};
  cl_uint turn_ = 0;
  cl_uint with_levels_ = 0;
  Team team_{device_};

  cl::Program program_ = build();
  Kernel start_ = device_.kernel(program_, "start");
  Kernel push_columns_ = device_.kernel(program_, "push_columns");
  Kernel push_runs_ = device_.kernel(program_, "push_runs");
  Kernel pull_ = device_.kernel(program_, "pull");
  Kernel take_step_ = device_.kernel(program_, "take_step");
  Kernel push_thin_levels_ = device_.kernel(program_, "push_thin_levels");
  Kernel step_thin_levels_ = device_.single_group_kernel(program_, "step_thin_levels");
  Kernel minimize_parents_ = device_.kernel(program_, "minimize_parents");
  Kernel accept_ = device_.kernel(program_, "accept");
  Kernel mark_ = device_.kernel(program_, "mark");
  Kernel settle_own_ = device_.kernel(program_, "settle_own");
  Kernel tally_ = device_.kernel(program_, "tally");
  Kernel list_frontier_ = device_.kernel(program_, "list_frontier");
  Kernel finish_ = device_.kernel(program_, "finish");
};

}  // namespace

std::unique_ptr<BfsKernels> OpenClDevice::bfs_kernels(const BfsGraph& graph, BfsState& state) {
  return std::make_unique<OpenClBfs>(*this, graph, state);
}

}  // namespace skerry::detail::opencl
