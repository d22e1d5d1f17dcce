#include "skerry/detail/triangular.hpp"

#include <numeric>

namespace skerry::detail {
namespace {

// Ends a stretch of the items that `finer` lists.
void end_stretch(std::vector<LocalIndex>& list, const std::vector<LocalIndex>& finer) {
  list.push_back(static_cast<LocalIndex>(finer.size() - 1));
}

// By place, from 1. Each batch starts above all levels before it.
Buffer<LocalIndex> levels_of(const TriangularRows& system) {
  const Rows rows = system.rows();
  Buffer<LocalIndex> levels(system.width);
  LocalIndex highest = 0;
  for (std::size_t batch = 0; batch + 1 < system.batches.size(); ++batch) {
    const LocalIndex floor = highest;
    for (std::size_t row = system.batches[batch]; row < system.batches[batch + 1]; ++row) {
      LocalIndex below = floor;
      for (const LocalIndex column : rows.row(row)) below = std::max(below, levels[column]);
      highest = std::max(highest, levels[system.places[row]] = below + 1);
    }
  }
  return levels;
}

void sort_by_level(TriangularRows& system, const Buffer<LocalIndex>& levels) {
  const Rows rows = system.rows();
  Buffer<LocalIndex> next(rows.height() + std::size_t{2});
  for (const LocalIndex place : system.places) ++next[levels[place] + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  Buffer<LocalIndex> moved_to(rows.height());
  Buffer<LocalIndex> places(rows.height());
  Buffer<LocalIndex> offsets(system.offsets.size());
  for (std::size_t row = 0; row < rows.height(); ++row) {
    const LocalIndex to = moved_to[row] = next[levels[system.places[row]]]++;
    places[to] = system.places[row];
    offsets[to + 1] = rows.length(row);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  for (Buffer<LocalIndex>* items : {&system.columns, &system.sources}) {
    Buffer<LocalIndex> sorted(items->size());
    for (std::size_t row = 0; row < rows.height(); ++row) {
      std::copy_n(items->data() + rows.offsets[row], rows.length(row),
                  sorted.data() + offsets[moved_to[row]]);
    }
    *items = std::move(sorted);
  }
  system.places = std::move(places);
  system.offsets = std::move(offsets);
}

}  // namespace

SolveSchedule schedule_by_levels(TriangularRows& system, std::size_t rows, std::size_t entries) {
  const Buffer<LocalIndex> levels = levels_of(system);
  sort_by_level(system, levels);
  SolveSchedule schedule;
  for (std::size_t batch = 0; batch + 1 < system.batches.size(); ++batch) {
    const LocalIndex batch_end = system.batches[batch + 1];
    bool follows_thin_level = false;
    for (LocalIndex row = system.batches[batch]; row < batch_end;) {
      const LocalIndex level = levels[system.places[row]];
      const auto is_in_level = [&] {
        return row < batch_end && levels[system.places[row]] == level;
      };
      std::size_t steps = 0;
      for (; is_in_level(); ++steps) {
        const LocalIndex first = row++;
        while (is_in_level() && row - first < rows &&
               system.offsets[row + 1] - system.offsets[first] <= entries)
          ++row;
        schedule.steps.push_back(row);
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

TaskLists predecessors_of(const TriangularRows& system, const SolveSchedule& schedule) {
  Buffer<LocalIndex> solved_by(system.width);  // Both count tasks from 1.
  Buffer<LocalIndex> last_needed_by(schedule.task_count() + 1);
  TaskLists lists;
  for (std::size_t batch = 0; batch + 1 < schedule.batches.size(); ++batch) {
    const Extent tasks = schedule.tasks_in_batch(batch);
    for (auto task = static_cast<LocalIndex>(tasks.offset); task < tasks.end(); ++task) {
      const Extent rows = schedule.rows_of(task);
      for (std::size_t at = system.offsets[rows.offset]; at < system.offsets[rows.end()]; ++at) {
        const LocalIndex other = solved_by[system.columns[at]];
        if (other > tasks.offset && std::exchange(last_needed_by[other], task + 1) != task + 1)
          lists.items.push_back(other - 1);
      }
      lists.end_list();
      for (std::size_t row = rows.offset; row < rows.end(); ++row)
        solved_by[system.places[row]] = task + 1;
    }
  }
  return lists;
}

}  // namespace skerry::detail
