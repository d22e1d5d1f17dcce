// Solves the tasks of the host's Schedule, a group to each. A step's rows are of one level, and its
// entries are spread over the group, DEPTH to a work-item.
//
// If it WAITS, a group takes its task from a ticket counter, so that all it waits for have started,
// and spins until their ends are counted. Otherwise a launch has tasks of one level.

// For a pivot so large or so small that it has no reciprocal.
Value over_pivot(Value a, Value b) {
#ifdef COMPLEX
  const Value size = fmax(fabs(b), fabs(b.yx));
  const Value unit = b / size;
  return times(a, conjugate(unit)) / (unit.x * unit.x + unit.y * unit.y) / size;
#else
  return a / b;
#endif
}

GROUP_KERNEL solve(global const uint* places, global const uint* offsets,
                   global const uint* columns, global const Value* values,
                   global const Value* pivots, uint divides, global const uint* steps,
                   global const uint* tasks, global const uint* needs,
                   global const uint* successor_offsets, global const uint* successors,
                   global uint* counters, uint first_task, global const Value* b,
                   volatile global Value* x) {
  local Value products[DEPTH * GROUP];
  local uint ticket;
  const uint id = get_local_id(0);
  // The ticket counter comes first. Each counter is left at 0.
  if (id == 0) ticket = take_ticket(counters);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint task = first_task + ticket;
  const uint first_successor = WAITS ? successor_offsets[task] + id : 0;
  const uint successors_end = WAITS ? successor_offsets[task + 1] : 0;
  const uint successor = first_successor < successors_end ? successors[first_successor] : 0;
  uint needed = WAITS && id == 0 ? needs[task] : 0;

  for (uint step = tasks[task], end_step = tasks[task + 1]; step < end_step; ++step) {
    // All that does not depend on x is fetched before the wait.
    const uint row = steps[step] + id;
    const bool has_row = row < steps[step + 1];
    const uint first = offsets[steps[step]];
    const uint end = offsets[steps[step + 1]];
    uint own_columns[DEPTH];
    Value own_values[DEPTH];
    for (uint k = 0; k < DEPTH; ++k) {
      const uint at = first + k * GROUP + id;
      own_columns[k] = at < end ? columns[at] : 0;
      own_values[k] = at < end ? values[at] : ZERO;
    }
    const uint place = has_row ? places[row] : 0;
    const uint row_first = has_row ? offsets[row] - first : 0;
    const uint row_end = has_row ? min(offsets[row + 1] - first, (uint)(DEPTH * GROUP)) : 0;
    const Value pivot = has_row ? pivots[row] : ZERO;
    Value rest = has_row ? b[place] : ZERO;

#if WAITS
    if (needed > 0) await_count(&counters[task + 1], needed);
    needed = 0;
#endif
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    Value factors[DEPTH];
    for (uint k = 0; k < DEPTH; ++k)
      factors[k] = first + k * GROUP + id < end ? x[own_columns[k]] : ZERO;
    for (uint k = 0; k < DEPTH; ++k) products[k * GROUP + id] = times(own_values[k], factors[k]);
    // Only a single long row goes on.
    for (uint at = first + DEPTH * GROUP + id; at < end; at += GROUP)
      products[id] += times(values[at], x[columns[at]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    // Eight at a time, so that the reads and most additions overlap.
    for (uint k = row_first; k < row_end; k += 8) {
      Value some[8];
      for (uint j = 0; j < 8; ++j) some[j] = k + j < row_end ? products[k + j] : ZERO;
      rest -=
          ((some[0] + some[1]) + (some[2] + some[3])) + ((some[4] + some[5]) + (some[6] + some[7]));
    }
    if (has_row) x[place] = divides ? over_pivot(rest, pivot) : times(rest, pivot);
  }
#if WAITS
  finish_writes();
  if (first_successor < successors_end) {
    release_to_device();
    increment_on_device(&counters[successor + 1]);
  }
  for (uint at = first_successor + GROUP; at < successors_end; at += GROUP)
    increment_on_device(&counters[successors[at] + 1]);
#endif
}
