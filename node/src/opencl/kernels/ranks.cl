// PageRank's plain iteration.

// The first cache is kept for the shares of the `hubs`, which come first. A row that has many lanes
// has its neighbours read in whole lines, so those need no cache either.
Value share_of(global const Value* shares, global const uint* entry, uint lanes, uint hubs) {
#if PTX
  const uint vertex = lanes >= 8 ? once_uint(entry) : *entry;
  union {
    Value value;
    ulong wide;
    uint narrow;
  } read;
  if (vertex < hubs) {
    read.value = shares[vertex];
  } else if (sizeof(Value) == 8) {
    asm("ld.global.cg.u64 %0, [%1];" : "=l"(read.wide) : "l"(shares + vertex));
  } else {
    asm("ld.global.cg.u32 %0, [%1];" : "=r"(read.narrow) : "l"(shares + vertex));
  }
  return read.value;
#else
  return shares[*entry];
#endif
}

// The edges have weights of so many WEIGHT_BYTES, or none.
Value weight_at(global const Value* weights, uint at, uint lanes) {
  if (WEIGHT_BYTES == 0) return 1;
  if (WEIGHT_BYTES == sizeof(Value)) return lanes >= 8 ? once(weights + at) : weights[at];
  global const uint* narrow = (global const uint*)weights + at;
  return as_float(lanes >= 8 ? once_uint(narrow) : *narrow);
}

Value sum_of(global const Value* restrict shares, global const uint* restrict neighbors,
             global const Value* restrict weights, uint at, uint end, uint lanes, uint hubs) {
#define TERM(k)                                                \
  (share_of(shares, &neighbors[at + k * lanes], lanes, hubs) * \
   weight_at(weights, at + k * lanes, lanes))
  Value sum = 0;
  for (; at + 3 * lanes < end; at += 4 * lanes) sum += (TERM(0) + TERM(1)) + (TERM(2) + TERM(3));
  for (; at < end; at += lanes) sum += TERM(0);
  return sum;
}

// A task has rows from x to y with z lanes to each, or else the entries from x to y of a long row,
// whose sum is part w.
GROUP_KERNEL add_up(PANEL_PARAMETERS, global const uint4* tasks, global const Value* shares,
                    uint hubs, global Value* sums, global Value* parts) {
  local Value scratch[GROUP];
  const uint id = get_local_id(0);
  const uint4 task = tasks[get_group_id(0)];
  const uint lanes = task.z > 0 ? task.z : GROUP;
  const uint lane = id & (lanes - 1);
  const uint row = task.x + (id >> lowest_bit(lanes));
  const uint first = task.z == 0 ? task.x : row < task.y ? offsets[row] : 0;
  const uint end = task.z == 0 ? task.y : row < task.y ? offsets[row + 1] : 0;
  const Value sum =
      sum_lanes(sum_of(shares, neighbors, weights, first + lane, end, lanes, hubs), lanes, scratch);
  if (lane > 0) return;
  if (task.z == 0) {
    parts[task.w] = sum;
  } else if (row < task.y) {
    sums[first_row + row] = sum;
  }
}

// A long row is its vertex x, with the parts from y to z.
kernel void join_parts(global const uint4* long_rows, uint count, global const Value* parts,
                       global Value* sums) {
  if (get_global_id(0) >= count) return;
  const uint4 row = long_rows[get_global_id(0)];
  Total total = {0};
  for (uint part = row.y; part < row.z; ++part) add_to(&total, parts[part]);
  sums[row.x] = total.sum;
}

kernel void start_ranks(global const Value* first_ranks, global const Value* fractions, uint count,
                        global Value* ranks, global Value* shares) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  ranks[i] = first_ranks[i];
  shares[i] = first_ranks[i] * fractions[i];
}

// A share of the old rank is `kept`. Leaves three totals for each group: of the ranks, of those of
// sinks, and of their changes.
GROUP_KERNEL update_ranks(global const Value* sums, global const Value* fractions,
                          global const Value* jumps, uint count, Value damping, Value jump,
                          Value kept, global Value* ranks, global Value* shares,
                          global Value* totals) {
  local Value scratch[GROUP];
  Total own[3] = {{0}};
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
    const Value rank = damping * sums[i] + (jumps ? jump * jumps[i] : jump) + kept * ranks[i];
    add_to(&own[0], rank);
    add_to(&own[1], fractions[i] == 0 ? rank : 0);
    add_to(&own[2], fabs(rank - ranks[i]));
    ranks[i] = rank;
    shares[i] = rank * fractions[i];
  }
  for (uint k = 0; k < 3; ++k) {
    const Value total = sum_lanes(own[k].sum, GROUP, scratch);
    if (get_local_id(0) == 0) totals[3 * get_group_id(0) + k] = total;
  }
}

kernel void finish_ranks(global const uint* places, uint count, global const Value* ranks,
                         Value scale, global Value* result) {
  if (get_global_id(0) < count) result[get_global_id(0)] = scale * ranks[places[get_global_id(0)]];
}
