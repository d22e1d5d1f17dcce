// A step for each of some vertices; see the host's MapCall.
//
// TOTALS(X) calls X(number, type, reduction, identity) for each total. RESULT is where a step's
// result goes, if anywhere.

// A work-item's sum makes up for its rounding, by Kahan's method.
#define BEGIN(k, T, how, identity) T all_##k = identity, lost_##k = 0;
#define OPEN(k, T, how, identity) T total_##k = identity;
#define CLOSE(k, T, how, identity)                                        \
  {                                                                       \
    const T owed = total_##k + lost_##k;                                  \
    const T all = step_##how(all_##k, owed);                              \
    lost_##k = SUMS_##how && all - all == 0 ? owed - (all - all_##k) : 0; \
    all_##k = all;                                                        \
  }
#define SUMS_sum 1
#define SUMS_min 0
#define SUMS_max 0

#define END(k, T, how, identity)                                                      \
  for (uint apart = GROUP / 2; apart > 0; apart /= 2) {                               \
    ((local T*)scratch)[id] = all_##k;                                                \
    barrier(CLK_LOCAL_MEM_FENCE);                                                     \
    if (id < apart) all_##k = step_##how(all_##k, ((local T*)scratch)[id + apart]);   \
    barrier(CLK_LOCAL_MEM_FENCE);                                                     \
  }                                                                                   \
  if (id == 0) *(global T*)&parts[k * get_num_groups(0) + get_group_id(0)] = all_##k; \
  barrier(CLK_LOCAL_MEM_FENCE);

#if ROWS

kernel void map(PANEL_PARAMETERS STEP_PARAMETERS) {
  const uint row = get_global_id(0);
  if (row < height)
    row_step(first_row + row, neighbors + offsets[row],
             offsets[row + 1] - offsets[row] STEP_ARGUMENTS);
}

#else

// `length` counts on from launch to launch, and stood at `start` before this one.
GROUP_KERNEL map(global const uint* list, uint first, uint end, global const Value* values,
                 global Result* results, global uint* length, uint start,
                 global ulong* parts STEP_PARAMETERS) {
  local ulong scratch[GROUP];
  const uint id = get_local_id(0);
  TOTALS(BEGIN)
  for (uint base = first + get_group_id(0) * GROUP; base < end; base += get_global_size(0)) {
    const uint item = base + id;
    uint vertex = 0;
    bool keeps = false;
    if (item < end) {
      vertex = list ? list[item] : item;
      TOTALS(OPEN)
      RESULT vertex_step(vertex, values ? values[item] : 0 STEP_ARGUMENTS);
      TOTALS(CLOSE)
    }
#if KEEPS
    const uint at = reserve(keeps, length, (local uint*)scratch) - start;
    if (keeps) results[at] = vertex;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
#if !KEEPS
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  TOTALS(END)
}

#endif
