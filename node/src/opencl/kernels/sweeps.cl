// The steps of Bellman-Ford that follow a min-plus product.

#define LONG_ROW 64

// The first of every `step`-th entry from `at` on whose term is the sum, or else `end`.
uint find_term(global const uint* neighbors, global const Value* weights,
               global const Value* distances, Value sum, uint at, uint end, uint step) {
  while (at < end && multiply(weights ? weights[at] : 1, distances[neighbors[at]]) != sum)
    at += step;
  return min(at, end);
}

// A work-item searches a short row, and the whole group each long one.
GROUP_KERNEL find_witnesses(PANEL_PARAMETERS, uint targets, global const Value* distances,
                            global const Value* sums, global Value* offers, global uint2* witnesses,
                            uint round) {
  local uint long_rows[GROUP];
  local uint found[GROUP];
  local uint long_count;
  const uint id = get_local_id(0);
  const uint row = get_global_id(0);
  const uint target = first_row + row;
  const bool falls = row < height && target < targets && sums[target] < offers[target];
  const uint begin = falls ? offsets[row] : 0;
  const uint end = falls ? offsets[row + 1] : 0;
  const bool is_long = end - begin >= LONG_ROW;
  if (id == 0) long_count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_long) long_rows[atomic_inc(&long_count)] = id;
  found[id] = falls && !is_long
                  ? find_term(neighbors, weights, distances, sums[target], begin, end, 1)
                  : end;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = 0; i < long_count; ++i) {
    const uint other = row - id + long_rows[i];
    atomic_min(&found[long_rows[i]],
               find_term(neighbors, weights, distances, sums[first_row + other],
                         offsets[other] + id, offsets[other + 1], GROUP));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!falls) return;
  offers[target] = sums[target];
  witnesses[target] = (uint2)(neighbors[min(found[id], end - 1)], round);
}

kernel void accept_sums(global const Value* sums, uint count, global Value* distances,
                        global uint* fell) {
  const uint i = get_global_id(0);
  if (i >= count || !(sums[i] < distances[i])) return;
  distances[i] = sums[i];
  poke(fell, 1);
}
