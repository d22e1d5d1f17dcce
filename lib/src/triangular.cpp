#include "skerry/detail/triangular.hpp"

#include <numeric>

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

// Ends a stretch of the items that `finer` lists.
void end_stretch(std::vector<LocalIndex>& list, const std::vector<LocalIndex>& finer) {
  list.push_back(static_cast<LocalIndex>(finer.size() - 1));
}

// Returns the first row of each level, from 0, and then the end. Each part needs a counter for
// each.
std::vector<LocalIndex> sort_by_level(TriangularRows& system, const Buffer<LocalIndex>& levels,
                                      std::size_t highest, int threads) {
  const Rows rows = system.rows();
  const int parts = threads_for(rows.height() * std::size_t{1024} / (highest + 1024), threads);
  std::vector<Buffer<LocalIndex>> next(to_size(parts));
  for (Buffer<LocalIndex>& part : next) part = Buffer<LocalIndex>(highest + 1);
  const auto for_each_row = [&](auto visit) {
    parallel_shares(parts, rows.height(),
                    [&](std::size_t part, std::size_t begin, std::size_t end) {
                      for (std::size_t row = begin; row < end; ++row)
                        visit(row, next[part][levels[system.places[row]]]++);
                    });
  };
  for_each_row([](std::size_t, LocalIndex) {});
  std::vector<LocalIndex> starts(highest + 2);
  for (std::size_t level = 0; level <= highest; ++level) {
    LocalIndex& end = starts[level + 1] = starts[level];
    for (Buffer<LocalIndex>& part : next) end += std::exchange(part[level], end);
  }
  Buffer<LocalIndex> moved_to(rows.height());
  Buffer<LocalIndex> places(rows.height());
  Buffer<LocalIndex> offsets(system.offsets.size());
  for_each_row([&](std::size_t row, LocalIndex to) {
    places[moved_to[row] = to] = system.places[row];
    offsets[to + 1] = rows.length(row);
  });
  parallel_partial_sum(threads, offsets);
  Buffer<LocalIndex> columns(system.columns.size());
  Buffer<LocalIndex> sources(system.sources.size());
  parallel_for(threads, rows.height(), [&](std::size_t row) {
    for (LocalIndex from = rows.offsets[row], to = offsets[moved_to[row]];
         from < rows.offsets[row + 1]; ++from, ++to) {
      columns[to] = system.columns[from];
      sources[to] = system.sources[from];
    }
  });
  system.columns = std::move(columns);
  system.sources = std::move(sources);
  system.places = std::move(places);
  system.offsets = std::move(offsets);
  return starts;
}

}  // namespace

LocalIndex assign_levels(const TriangularRows& system, Extent rows, LocalIndex floor,
                         LocalIndex* levels) {
  const Rows all = system.rows();
  LocalIndex highest = floor;
  for (std::size_t row = rows.offset; row < rows.end(); ++row) {
    LocalIndex below = floor;
    for (const LocalIndex column : all.row(row)) {
      asm("");  // Vectors would gather, and wait for the store before.
      below = std::max(below, levels[column]);
    }
    highest = std::max(highest, levels[system.places[row]] = below + 1);
  }
  return highest;
}

// Each batch starts above all levels before it.
SolveSchedule schedule_by_levels(TriangularRows& system, std::size_t rows, std::size_t entries,
                                 int threads) {
  Buffer<LocalIndex> levels(system.width);
  std::vector<LocalIndex> floors{0};
  for (std::size_t batch = 0; batch + 1 < system.batches.size(); ++batch) {
    const LocalIndex first = system.batches[batch];
    floors.push_back(assign_levels(system, {first, system.batches[batch + 1] - first},
                                   floors.back(), levels.data()));
  }
  const std::vector<LocalIndex> starts = sort_by_level(system, levels, floors.back(), threads);
  const LocalIndex* offsets = system.offsets.data();
  SolveSchedule schedule;
  for (std::size_t batch = 0; batch + 1 < floors.size(); ++batch) {
    bool follows_thin_level = false;
    for (std::size_t level = floors[batch] + 1; level <= floors[batch + 1]; ++level) {
      std::size_t steps = 0;
      for (std::size_t row = starts[level]; row < starts[level + 1]; ++steps) {
        const std::size_t last = std::min<std::size_t>(row + rows, starts[level + 1]);
        row = to_size(
            std::upper_bound(offsets + row + 2, offsets + last + 1, offsets[row] + entries) -
            offsets - 1);
        schedule.steps.push_back(static_cast<LocalIndex>(row));
        end_stretch(schedule.tasks, schedule.steps);
      }
      if (std::exchange(follows_thin_level, steps == 1) && steps == 1) {
        schedule.tasks.erase(schedule.tasks.end() - 2);
      } else {
        end_stretch(schedule.phases, schedule.tasks);
      }
    }
    end_stretch(schedule.batches, schedule.phases);
  }
  return schedule;
}

// A task that held the end of one plane of a mesh and the start of the next would make all threads
// wait. So a task ends where a row needs nothing of it, and a long one rather where a line ends.
SolveSchedule schedule_by_runs(const TriangularRows& system) {
  constexpr std::size_t row_weight = 2;
  constexpr std::size_t least = 64;
  constexpr std::size_t enough = 2048;
  const Rows rows = system.rows();
  Buffer<LocalIndex> solved_by(system.width);  // The row after it.
  SolveSchedule schedule;
  const auto end_task = [&](LocalIndex row) {
    schedule.steps.push_back(row);
    end_stretch(schedule.tasks, schedule.steps);
  };
  for (std::size_t batch = 0; batch + 1 < system.batches.size(); ++batch) {
    std::size_t weight = 0;
    for (LocalIndex row = system.batches[batch]; row < system.batches[batch + 1]; ++row) {
      LocalIndex latest = 0;
      for (const LocalIndex column : rows.row(row)) latest = std::max(latest, solved_by[column]);
      const std::size_t bound = latest <= schedule.steps.back() ? least
                                : latest < row                  ? enough
                                                                : 2 * enough;
      if (weight >= bound) {
        end_task(row);
        weight = 0;
      }
      weight += rows.length(row) + row_weight;
      solved_by[system.places[row]] = row + 1;
    }
    if (weight > 0) end_task(system.batches[batch + 1]);
    end_stretch(schedule.phases, schedule.tasks);
    end_stretch(schedule.batches, schedule.phases);
  }
  return schedule;
}

TaskLists TaskLists::inverted() const {
  TaskLists result{std::vector<LocalIndex>(offsets.size()), std::vector<LocalIndex>(items.size())};
  for (const LocalIndex item : items) ++result.offsets[item + 1];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  std::vector<LocalIndex> next = result.offsets;
  for (LocalIndex task = 0; task + 1 < offsets.size(); ++task) {
    for (const LocalIndex item : of(task)) result.items[next[item]++] = task;
  }
  return result;
}

TaskLists predecessors_of(const TriangularRows& system, const SolveSchedule& schedule,
                          int threads) {
  const std::size_t tasks = schedule.task_count();
  const int parts = threads_for(system.columns.size(), threads);
  Buffer<LocalIndex> solved_by(system.width);  // Both count tasks from 1.
  parallel_shares(parts, tasks, [&](std::size_t, std::size_t begin, std::size_t end) {
    for (std::size_t task = begin; task < end; ++task) {
      const Extent rows = schedule.rows_of(task);
      for (std::size_t row = rows.offset; row < rows.end(); ++row)
        solved_by[system.places[row]] = static_cast<LocalIndex>(task + 1);
    }
  });
  std::vector<TaskLists> shares(to_size(parts));
  parallel_shares(parts, tasks, [&](std::size_t part, std::size_t begin, std::size_t end) {
    Buffer<LocalIndex> last_needed_by(tasks + 1);
    TaskLists lists;
    std::size_t batch = 0;
    for (auto task = static_cast<LocalIndex>(begin); task < end; ++task) {
      while (schedule.tasks_in_batch(batch).end() <= task) ++batch;
      const std::size_t earlier = schedule.tasks_in_batch(batch).offset;
      const Extent rows = schedule.rows_of(task);
      last_needed_by[task + 1] = task + 1;
      for (std::size_t at = system.offsets[rows.offset]; at < system.offsets[rows.end()]; ++at) {
        const LocalIndex other = solved_by[system.columns[at]];
        if (last_needed_by[other] == task + 1) continue;
        last_needed_by[other] = task + 1;
        if (other > earlier) lists.items.push_back(other - 1);
      }
      lists.end_list();
    }
    shares[part] = std::move(lists);
  });
  TaskLists all;
  for (const TaskLists& share : shares) {
    const LocalIndex before = all.offsets.back();
    for (const LocalIndex end : std::span(share.offsets).subspan(1))
      all.offsets.push_back(before + end);
    all.items.insert(all.items.end(), share.items.begin(), share.items.end());
  }
  return all;
}

}  // namespace skerry::detail
