// Products with a sparse vector. Terms are added to `sums`, and the work-item that is first to set
// a row's bit in `seen` lists it in `found`.

#define SUMS_PARAMETERS \
  global Value *sums, global uint *seen, global uint *found, global uint *found_count

// All of a group call this.
void note(bool has_term, uint row, SUMS_PARAMETERS, local uint* counters) {
  const bool is_new = has_term && claim_bit(seen, row);
  const uint to = reserve(is_new, found_count, counters);
  if (is_new) found[to] = row;
}

// One more than the entries of x, so that a scan leaves the total.
kernel void measure_rows(PANEL_PARAMETERS, global const uint* places, uint count,
                         global uint* lengths) {
  const uint i = get_global_id(0);
  if (i > count) return;
  const uint row = i < count ? places[i] - first_row : height;
  lengths[i] = row < height ? offsets[row + 1] - offsets[row] : 0;
}

// A work-item takes one term, so hubs are shared like any other rows.
GROUP_KERNEL push(PANEL_PARAMETERS, global const uint* places, global const Value* x, uint count,
                  global const uint* starts, SUMS_PARAMETERS) {
  local uint counters[2];
  const uint number = get_global_id(0);
  const bool has_term = number < starts[count];
  uint row = 0;
  if (has_term) {
    const uint i = last_at_most(starts, 0, count, number);
    const uint at = offsets[places[i] - first_row] + number - starts[i];
    row = first_column + neighbors[at];
    add_atomically(&sums[row], multiply(weights[at], x[i]));
  }
  note(has_term, row, sums, seen, found, found_count, counters);
}

GROUP_KERNEL add_entries(global const uint* places, global const Value* x, uint count,
                         SUMS_PARAMETERS) {
  local uint counters[2];
  const uint i = get_global_id(0);
  const uint row = i < count ? places[i] : 0;
  if (i < count) sums[row] = add(sums[row], x[i]);
  note(i < count, row, sums, seen, found, found_count, counters);
}

kernel void spread(global const uint* places, global const Value* x, uint count,
                   global Value* dense, global uint* present) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  dense[places[i]] = x[i];
  atomic_or(&present[places[i] >> 5], bit_of(places[i]));
}

GROUP_KERNEL pull(PANEL_PARAMETERS, global const Value* dense, global const uint* present,
                  global const uchar* mask, uint complement, SUMS_PARAMETERS) {
  local Value scratch[GROUP];
  local uint hit[GROUP / PULL_LANES];
  local uint counters[2];
  const uint i = get_global_id(0) / PULL_LANES;
  const uint lane = get_local_id(0) % PULL_LANES;
  const uint row = first_row + i;
  if (lane == 0) hit[get_local_id(0) / PULL_LANES] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  Total total = {ZERO};
  bool has_hit = false;
  if (i < height && allows(mask, complement, row)) {
    for (uint at = offsets[i] + lane; at < offsets[i + 1]; at += PULL_LANES) {
      const uint column = first_column + neighbors[at];
      if (!test_bit(present, column)) continue;
      add_to(&total, multiply(weights[at], dense[column]));
      has_hit = true;
    }
  }
  if (has_hit) atomic_or(&hit[get_local_id(0) / PULL_LANES], 1);
  const Value sum = sum_lanes(total.sum, PULL_LANES, scratch);
  const bool has_term = lane == 0 && hit[get_local_id(0) / PULL_LANES] != 0;
  if (has_term) sums[row] = add(sums[row], sum);
  note(has_term, row, sums, seen, found, found_count, counters);
}

// Moves the sums that the mask allows to y, and lets all rows rest. The second counter is y's.
GROUP_KERNEL collect(SUMS_PARAMETERS, global const uchar* mask, uint complement,
                     global uint* places, global Value* y) {
  local uint counters[2];
  const bool listed = get_global_id(0) < found_count[0];
  const uint row = listed ? found[get_global_id(0)] : 0;
  const bool kept = listed && allows(mask, complement, row);
  const uint to = reserve(kept, &found_count[1], counters);
  if (kept) {
    places[to] = row;
    y[to] = sums[row];
  }
  if (!listed) return;
  sums[row] = ZERO;
  atomic_and(&seen[row >> 5], ~bit_of(row));
}
