// Cuts the operators' calls into tasks, and deals those to as many threads as they can feed.

#include "cpu/cpu_device.hpp"
#include "cpu/relax_kernels.hpp"
#include "cpu/row_kernels.hpp"
#include "cpu/row_runs.hpp"
#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

class CpuOperatorKernels final : public OperatorKernels {
 public:
  CpuOperatorKernels(const LocalVertices& vertices, int threads)
      : vertices_(vertices), threads_(threads) {}

  void run(const MapCall& call, MapLoop loop) override {
    const std::size_t count = call.items.count;
    const int team = threads_for(count, threads_);
    const std::size_t tasks = team == 1 ? 1 : 4 * to_size(team);
    for (Partials* total : call.totals()) total->parts.resize(tasks);
    in_tasks(tasks, count, [&](std::size_t task, Extent items) {
      loop(call, {{call.items.offset + items.offset, items.count}, task});
    });
  }

  void run(const AdvanceCall& call, AdvanceLoop loop) override {
    if (call.frontier == nullptr) return pull(call, loop, nullptr);
    const std::size_t work = work_of(call);
    if (!call.should_pull(static_cast<double>(work))) return push(call, loop, work);
    std::ranges::fill(members_, 0);
    set_bits(*call.frontier, members_.data());
    pull(call, loop, members_.data());
  }

  void accept(const AdvanceCall& call, AdvanceLoop loop, const Arrivals& arrivals) override {
    if (call.how != Reduction::first) set_bits(*call.changed, changed_.data());
    const std::size_t tasks = to_size(threads_for(arrivals.vertices.count, threads_));
    in_tasks(tasks, arrivals.vertices.count, [&](std::size_t, Extent items) {
      AdvanceTask task = task_of(AdvanceTask::Kind::accept, items, tasks > 1);
      task.arrivals = &arrivals;
      loop(call, task);
    });
    forget_changed(call);
  }

  void run(const ReduceCall& call, ReduceLoop loop) override {
    const RowRuns& cut = call.incoming->derive<RowRuns>(vertices_, threads_);
    const std::vector<Extent>& runs = cut.runs;
    const std::vector<Partials*> totals = call.totals();
    bool may_rest = call.change != nullptr && call.change->parts.size() == runs.size();
    for (Partials* total : totals) {
      may_rest = may_rest && (total == call.rested || total->parts.size() == runs.size());
      total->parts.resize(runs.size());
    }
    if (call.rested != nullptr) std::ranges::fill(call.rested->parts, 0);
    const auto reduce_run = [&](std::size_t part) {
      const std::size_t first = std::max(runs[part].offset, call.rows.offset);
      const std::size_t end = std::min(runs[part].end(), call.rows.end());
      if (first >= end) {
        for (Partials* total : totals) total->parts[part] = 0;
        return;
      }
      const double limit = call.resting_change * static_cast<double>(end - first);
      if (may_rest && from_raw<double>(call.change->parts[part]) < limit) {
        call.rested->parts[part] = end - first;
        return;
      }
      const auto top = static_cast<LocalIndex>(first);
      const Panel& panel = call.incoming->panel_of(top);
      const Rows rows = panel.rows().part({top - panel.first_row, end - first});
      const bool is_ordered = rows.height() == runs[part].count && RowRuns::has_order(rows);
      loop(call, {rows, panel.values, top, part, is_ordered ? &cut.order[top] : nullptr});
    };
    if (!call.await_ghosts) return parallel_tasks(threads_, runs.size(), reduce_run);
    for (const bool with_ghosts : {false, true}) {
      if (with_ghosts) (*call.await_ghosts)();
      parallel_tasks(threads_, runs.size(), [&](std::size_t part) {
        if (cut.has_ghosts[part] == with_ghosts) reduce_run(part);
      });
    }
  }

  void run(const KeyCall& call, KeyLoop loop) override { rows_.run(call, loop); }
  void run(const TriangleCall& call, NoLoop /*loop*/) override { rows_.run(call); }

  std::unique_ptr<RelaxKernels> relax_kernels(const RelaxSetup& setup) override {
    return make_relax_kernels(setup, threads_);
  }

 private:
  template <class Work>
  void in_tasks(std::size_t tasks, std::size_t count, Work&& work) const {
    parallel_tasks(threads_, tasks, [&](std::size_t task) {
      const std::size_t first = count * task / tasks;
      work(task, Extent{first, count * (task + 1) / tasks - first});
    });
  }

  AdvanceTask task_of(AdvanceTask::Kind kind, Extent items, bool is_shared) {
    return {kind, items, vertices_.own, is_shared, changed_.data()};
  }

  // Its vertices and their edges; of a long list, by a sample.
  static std::size_t work_of(const AdvanceCall& call) {
    const VertexList& frontier = *call.frontier;
    const std::size_t stride = frontier.count / 1024 + 1;
    std::size_t work = 0;
    for (std::size_t i = 0; i < frontier.count; i += stride)
      work += 1 + call.outgoing->neighbors(frontier.items.data()[i] >> call.lane_bits).size();
    return work * stride;
  }

  // A few vertices may be hubs, so every thread then takes a slice of each row.
  void push(const AdvanceCall& call, AdvanceLoop loop, std::size_t work) {
    constexpr std::size_t work_per_thread = 2048;
    const std::size_t count = call.frontier->count;
    const std::size_t team = std::clamp<std::size_t>(work / work_per_thread, 1, to_size(threads_));
    const bool slices = team == 1 || 256 * count < work;
    const std::size_t tasks = slices ? team : std::min(count, 8 * team);
    in_tasks(tasks, count, [&](std::size_t number, Extent items) {
      AdvanceTask task =
          task_of(AdvanceTask::Kind::push, slices ? Extent{0, count} : items, team > 1);
      task.slice = slices ? static_cast<int>(number) : 0;
      task.slices = slices ? static_cast<int>(tasks) : 1;
      loop(call, task);
    });
    forget_changed(call);
  }

  // Long stretches keep the threads of a union-find out of each other's lines.
  void pull(const AdvanceCall& call, AdvanceLoop loop, const Word* members) {
    const int team = threads_for(vertices_.all + call.incoming->edges() / 8, threads_);
    const std::size_t tasks = team == 1 ? 1 : to_size(team) * (call.into != nullptr ? 64 : 4);
    in_tasks(tasks, call.rows, [&](std::size_t, Extent rows) {
      AdvanceTask task = task_of(AdvanceTask::Kind::pull, rows, team > 1);
      task.members = members;
      loop(call, task);
    });
  }

  // A list from a pull has long runs within one word.
  void set_bits(const VertexList& list, Word* bitmap) const {
    const LocalIndex* vertices = list.items.data();
    const std::size_t tasks = to_size(threads_for(list.count / 4, threads_));
    in_tasks(tasks, list.count, [&](std::size_t, Extent items) {
      for (std::size_t i = items.offset; i < items.end();) {
        const std::size_t word = vertices[i] / word_bits;
        Word bits = 0;
        for (; i < items.end() && vertices[i] / word_bits == word; ++i) bits |= bit_of(vertices[i]);
        if (tasks == 1) {
          bitmap[word] |= bits;
        } else {
          std::atomic_ref(bitmap[word]).fetch_or(bits, std::memory_order_relaxed);
        }
      }
    });
  }

  void forget_changed(const AdvanceCall& call) {
    if (call.how == Reduction::first) return;
    if (call.changed->count + call.changed_ghosts->count > changed_.size() / 4)
      return void(std::ranges::fill(changed_, 0));
    for (const VertexList* list : {call.changed, call.changed_ghosts}) {
      for (std::size_t i = 0; i < list->count; ++i) changed_[list->items.data()[i] / word_bits] = 0;
    }
  }

  const LocalVertices& vertices_;
  int threads_;
  RowKernels rows_{threads_};
  Buffer<Word> members_{words_for(vertices_.all)};
  Buffer<Word> changed_{words_for(vertices_.all)};  // Empty between calls.
};

}  // namespace

std::unique_ptr<OperatorKernels> make_operator_kernels(const LocalVertices& vertices,
                                                       Resources resources) {
  return std::make_unique<CpuOperatorKernels>(vertices, resources.threads);
}

}  // namespace skerry::detail::cpu
