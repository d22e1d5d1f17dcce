// Reduces a term over the edges of each row; see the host's ReduceCall.

// A row that has many lanes is read in whole lines, which need no cache.
Weight weight_at(global const Weight* weights, uint at, uint lanes) {
  if (!WEIGHTED) return 1;
  if (lanes < 8) return weights[at];
  union {
    Weight weight;
    uint narrow;
    ulong wide;
  } read;
  if (sizeof(Weight) == 4) {
    read.narrow = once_uint((global const uint*)weights + at);
  } else {
    read.wide = once_ulong((global const ulong*)weights + at);
  }
  return read.weight;
}

Value reduce_entries(global const uint* restrict neighbors, global const Weight* restrict weights,
                     uint to, uint at, uint end, uint lanes, uint hubs TERM_PARAMETERS) {
#define FROM(entry) (lanes >= 8 ? once_uint(&neighbors[entry]) : neighbors[entry])
#define TERM(k) \
  term(FROM(at + k * lanes), to, weight_at(weights, at + k * lanes, lanes), hubs TERM_ARGUMENTS)
  Value all = ZERO;
  for (; at + 3 * lanes < end; at += 4 * lanes)
    all = add(all, add(add(TERM(0), TERM(1)), add(TERM(2), TERM(3))));
  for (; at < end; at += lanes) all = add(all, TERM(0));
  return all;
}

// A task has the rows from x to y, with z lanes to each. If z has the bit PART, the rest of it is a
// long row, and the task has its entries from x to y, which are part w.
GROUP_KERNEL reduce_rows(PANEL_PARAMETERS, global const uint4* tasks, uint hubs, global Value* sums,
                         global Value* parts TERM_PARAMETERS) {
  local Value scratch[GROUP];
  const uint id = get_local_id(0);
  const uint4 task = tasks[get_group_id(0)];
  const bool is_part = task.z >= PART;
  const uint lanes = is_part ? GROUP : task.z;
  const uint lane = id & (lanes - 1);
  const uint row = is_part ? task.z - PART : task.x + (id >> lowest_bit(lanes));
  const uint first = is_part ? task.x : row < task.y ? offsets[row] : 0;
  const uint end = is_part ? task.y : row < task.y ? offsets[row + 1] : 0;
  const Value own = reduce_entries(neighbors, weights, first_row + row, first + lane, end, lanes,
                                   hubs TERM_ARGUMENTS);
  const Value all = sum_lanes(own, lanes, scratch);
  if (lane > 0) return;
  if (is_part) {
    parts[task.w] = all;
  } else if (row < task.y) {
    sums[first_row + row] = all;
  }
}

// A long row is its vertex x, with the parts from y to z.
kernel void join_parts(global const uint4* long_rows, uint count, global const Value* parts,
                       global Value* sums) {
  if (get_global_id(0) >= count) return;
  const uint4 row = long_rows[get_global_id(0)];
  Total total = {ZERO};
  for (uint part = row.y; part < row.z; ++part) add_to(&total, parts[part]);
  sums[row.x] = total.sum;
}
