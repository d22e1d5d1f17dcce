// Triangular solves on the CPU. In `level` the threads meet after each level. In `sync-free` each
// has its own tasks, and starts one when its counter says that those it needs have ended.

#include "skerry/detail/solve_kernels.hpp"

#include <thread>

#include "cpu/cpu_device.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

// It is bound by memory, so a unit diagonal is not read.
template <bool IsUnit, class T>
void solve_rows(const TriangularRows& system, Extent rows, const T* b, T* x) {
  constexpr std::size_t ahead = 256;
  const LocalIndex* places = system.places.data();
  const LocalIndex* offsets = system.offsets.data();
  const LocalIndex* columns = system.columns.data();
  const T* values = as<T>(system.values.data());
  const T* pivots = as<T>(system.pivots.data());
  const bool divides = system.divides;
  // Most rows end with the unknown before their own, which need not go through memory.
  LocalIndex last_place = padding;
  T last{};
  for (std::size_t row = rows.offset, at = offsets[row]; row < rows.end(); ++row) {
    const std::size_t end = offsets[row + 1];
    T rest = b[places[row]];
    T other{};
    for (; at + 2 < end; at += 2) {
      prefetch(values + at + ahead);
      rest -= times(values[at], x[columns[at]]);
      other += times(values[at + 1], x[columns[at + 1]]);
    }
    rest -= other;
    if (at + 1 < end) {
      rest -= times(values[at], x[columns[at]]);
      ++at;
    }
    if (at < end) {
      if (columns[at] != last_place) [[unlikely]]
        last = x[columns[at]];
      rest -= times(values[at++], last);
    }
    if constexpr (!IsUnit) rest = divides ? rest / pivots[row] : times(rest, pivots[row]);
    x[last_place = places[row]] = last = rest;
  }
}

class CpuSolveKernels : public SolveKernels {
 public:
  CpuSolveKernels(const TriangularRows& system, Type type, int threads, SolveSchedule schedule)
      : system_(system), type_(type), threads_(threads), schedule_(std::move(schedule)) {}

  void load() final {}
  void unload() final {}

 protected:
  void run(std::size_t task, std::span<const SolveOperands> operands) const {
    with_type(type_, [&]<class T>(T) {
      if constexpr (!std::is_integral_v<T>) {
        const auto solve = system_.has_unit_diagonal ? solve_rows<true, T> : solve_rows<false, T>;
        for (const auto [b, x] : operands)
          solve(system_, schedule_.rows_of(task), as<T>(b->data()), as<T>(x->data()));
      }
    });
  }

  void run_alone(std::size_t batch, std::span<const SolveOperands> operands) const {
    const Extent tasks = schedule_.tasks_in_batch(batch);
    for (std::size_t task = tasks.offset; task < tasks.end(); ++task) run(task, operands);
  }

  const TriangularRows& system_;
  Type type_;
  int threads_;
  SolveSchedule schedule_;
};

class ByLevels final : public CpuSolveKernels {
 public:
  ByLevels(TriangularRows& system, Type type, int threads)
      : CpuSolveKernels(system, type, threads, schedule_by_levels(system, 256, 1024, threads)) {}

  void solve(std::size_t batch, std::span<const SolveOperands> operands) override {
    const std::size_t first = schedule_.batches[batch];
    const std::size_t end = schedule_.batches[batch + 1];
    if (threads_ == 1 || schedule_.tasks_in_batch(batch).count == end - first)
      return run_alone(batch, operands);
#pragma omp parallel num_threads(threads_)
    for (std::size_t phase = first; phase < end; ++phase) {
      const Extent tasks = schedule_.tasks_in_phase(phase);
#pragma omp for schedule(static)
      for (std::size_t task = 0; task < tasks.count; ++task) run(tasks.offset + task, operands);
    }
  }
};

class SyncFree final : public CpuSolveKernels {
 public:
  SyncFree(const TriangularRows& system, Type type, int threads)
      : CpuSolveKernels(system, type, threads, schedule_by_runs(system)),
        counters_(schedule_.task_count()) {
    const TaskLists predecessors = predecessors_of(system, schedule_, threads);
    for (std::size_t batch = 0; batch + 1 < schedule_.batches.size(); ++batch)
      deal_out(schedule_.tasks_in_batch(batch), predecessors);
    successors_ = awaited_.inverted();
  }

  void solve(std::size_t batch, std::span<const SolveOperands> operands) override {
    const int team = teams_[batch];
    if (team == 1) return run_alone(batch, operands);
    const Extent tasks = schedule_.tasks_in_batch(batch);
    parallel_team(team, [&](std::size_t member, std::size_t granted) {
      // A smaller team than was asked for shares the tasks of the missing threads.
      const auto present = static_cast<int>(granted);
      const auto own = static_cast<int>(member);
      for (std::size_t task = tasks.offset; task < tasks.end(); ++task) {
        if (owners_[task] != own && (present == team || owners_[task] % present != own)) continue;
        await(task);
        run(task, operands);
        for (const LocalIndex next : successors_.of(task))
          counters_[next].fetch_add(1, std::memory_order_release);
      }
    });
  }

 private:
  // In entries.
  static constexpr std::size_t hand_over = 400;
  static constexpr std::size_t team_start = 8000;

  void await(std::size_t task) {
    const std::size_t needed = awaited_.of(task).size();
    if (needed == 0) return;
    for (int tries = 0; counters_[task].load(std::memory_order_acquire) != needed; ++tries) {
      if (tries > 4096) std::this_thread::yield();
    }
    counters_[task].store(0, std::memory_order_relaxed);
  }

  // Each task goes to the thread that could start it first. Since a thread runs its tasks in order,
  // a task waits for at most one of each other thread.
  void deal_out(Extent tasks, const TaskLists& predecessors) {
    const std::size_t threads = to_size(threads_);
    std::vector<std::size_t> ends(tasks.count);
    std::vector<std::size_t> free_from(threads);
    std::vector<LocalIndex> latest(threads);           // Both count tasks from 1.
    std::vector<LocalIndex> known(threads * threads);  // What each thread has waited for.
    std::size_t total = 0;
    for (std::size_t task = tasks.offset; task < tasks.end(); ++task) {
      std::ranges::fill(latest, 0);
      for (const LocalIndex other : predecessors.of(task))
        latest[to_size(owners_[other])] = std::max(latest[to_size(owners_[other])], other + 1);
      const auto end_on = [&](std::size_t thread) {
        return latest[thread] == 0 ? 0 : ends[latest[thread] - 1 - tasks.offset];
      };
      std::size_t last = 0;
      for (std::size_t thread = 1; thread < threads; ++thread)
        last = end_on(thread) > end_on(last) ? thread : last;
      const auto idlest = to_size(std::ranges::min_element(free_from) - free_from.begin());
      const std::size_t there = std::max(free_from[idlest], end_on(last)) + hand_over;
      const std::size_t owner = there < free_from[last] ? idlest : last;

      for (std::size_t thread = 0; thread < threads; ++thread) {
        LocalIndex& seen = known[owner * threads + thread];
        if (thread != owner && latest[thread] > seen)
          awaited_.items.push_back((seen = latest[thread]) - 1);
      }
      awaited_.end_list();
      owners_.push_back(static_cast<int>(owner));
      const Extent rows = schedule_.rows_of(task);
      const std::size_t weight = system_.rows().part(rows).entries() + 2 * rows.count;
      ends[task - tasks.offset] = free_from[owner] = std::min(there, free_from[last]) + weight;
      total += weight;
    }
    const bool pays = 9 * (std::ranges::max(free_from) + team_start) < 8 * total;
    teams_.push_back(pays ? threads_ - static_cast<int>(std::ranges::count(free_from, 0)) : 1);
  }

  std::vector<std::atomic<LocalIndex>> counters_;
  std::vector<int> owners_;
  std::vector<int> teams_;  // By batch.
  TaskLists awaited_;
  TaskLists successors_;
};

}  // namespace

std::unique_ptr<SolveKernels> make_solve_kernels(TriangularRows& system, const SolveSetup& setup,
                                                 Resources resources) {
  if (setup.variant == SolveVariant::level)
    return std::make_unique<ByLevels>(system, setup.code.type, resources.threads);
  return std::make_unique<SyncFree>(system, setup.code.type, resources.threads);
}

}  // namespace skerry::detail::cpu
