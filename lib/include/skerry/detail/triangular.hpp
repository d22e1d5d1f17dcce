#pragma once

#include <vector>

#include "skerry/detail/submatrix.hpp"

// One rank's part of a triangular system, and the schedules by which it is solved.
namespace skerry::detail {

/// Rows without their diagonal, each after those that it depends on. They come in batches, between
/// which other ranks' unknowns arrive.
struct TriangularRows {
  LocalIndex width = 0;
  Buffer<LocalIndex> places{};  ///< Of each row's own unknown.
  Buffer<LocalIndex> offsets{};
  Buffer<LocalIndex> columns{};
  Buffer<LocalIndex> sources{};        ///< Where each entry's value comes from.
  std::vector<LocalIndex> batches{0};  ///< The first row of each, and then the end.
  Buffer<std::byte> values{};
  /// Their reciprocals, unless one of those is out of range and so a row `divides`.
  Buffer<std::byte> pivots{};
  bool divides = false;
  bool has_unit_diagonal = false;

  Rows rows() const { return {offsets, columns.data(), width}; }
};

/// Gives each row's place in `levels` the next after the highest that it needs, and after `floor`.
/// Returns the highest that it has given.
LocalIndex assign_levels(const TriangularRows& system, Extent rows, LocalIndex floor,
                         LocalIndex* levels);

/// Each list has the first item of the kind before it for each of its own, and then the end.
struct SolveSchedule {
  std::vector<LocalIndex> steps{0};   ///< Consecutive rows.
  std::vector<LocalIndex> tasks{0};   ///< Steps that run one after the other.
  std::vector<LocalIndex> phases{0};  ///< Tasks.
  std::vector<LocalIndex> batches{0};

  std::size_t task_count() const { return tasks.size() - 1; }
  Extent rows_of(std::size_t task) const {
    return {steps[tasks[task]], steps[tasks[task + 1]] - steps[tasks[task]]};
  }
  Extent tasks_in_phase(std::size_t phase) const {
    return {phases[phase], phases[phase + 1] - phases[phase]};
  }
  Extent tasks_in_batch(std::size_t batch) const {
    return {phases[batches[batch]], phases[batches[batch + 1]] - phases[batches[batch]]};
  }
};

/// Sorts each batch by level, before it has values. A step has up to so many `rows` of one level,
/// and up to so many `entries` unless it is a single row. A phase is a level, with a task for each
/// step; but a run of levels that have one step each is a single task.
SolveSchedule schedule_by_levels(TriangularRows& system, std::size_t rows, std::size_t entries,
                                 int threads);

/// Keeps the order, and so the locality. A task is a step of rows that hang together, such as some
/// lines of a mesh, and a phase is a batch.
SolveSchedule schedule_by_runs(const TriangularRows& system);

/// A list of tasks for each task.
struct TaskLists {
  std::vector<LocalIndex> offsets{0};
  std::vector<LocalIndex> items{};

  std::span<const LocalIndex> of(std::size_t task) const {
    return {items.data() + offsets[task], items.data() + offsets[task + 1]};
  }
  void end_list() { offsets.push_back(static_cast<LocalIndex>(items.size())); }

  TaskLists inverted() const;
};

/// The other tasks of its batch whose unknowns each task needs.
TaskLists predecessors_of(const TriangularRows& system, const SolveSchedule& schedule, int threads);

}  // namespace skerry::detail
