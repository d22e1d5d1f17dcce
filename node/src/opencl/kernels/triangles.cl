// Counts triangles by their corners; see the host's TriangleCall. A work-item takes a short row
// alone, and lists the others for groups, which hash them in local memory a chunk at a time.

#define SHORT 8
#define CHUNK 768
#define SLOTS 2048
#define LANES min(32, GROUP)

#define TRIANGLE_PARAMETERS                                                                        \
  global const uint *starts, global const uint *lengths, global const uint *neighbors,             \
      global const uint *weights, global const uint *other_starts,                                 \
      global const uint *other_lengths, global const uint *other_neighbors,                        \
      global const uint *other_weights, uint count, global uint *listed, global uint *list_length, \
      global Sum *triangles, global Sum *opposites

#define WEIGHT(array, at) (WEIGHTED ? array[at] : 0)
#define CREDIT(vertex, found, weight)                        \
  {                                                          \
    add_to_global(&triangles[vertex], found);                \
    if (WEIGHTED) add_to_global(&opposites[vertex], weight); \
  }

kernel void close_short(TRIANGLE_PARAMETERS) {
  const uint u = get_global_id(0);
  const uint length = u < count ? lengths[u] : 0;
  if (length > SHORT) listed[atomic_inc(list_length)] = u;
  if (length > SHORT || length < 2) return;
  const uint first = starts[u];
  uint row[SHORT];
  for (uint i = 0; i < SHORT; ++i) row[i] = i < length ? neighbors[first + i] : NO_VERTEX;
  uint found = 0;
  uint weight = 0;
  for (uint i = 0; i < length; ++i) {
    const uint v = neighbors[first + i];
    for (uint at = other_starts[v], end = at + other_lengths[v]; at < end; ++at) {
      const uint w = other_neighbors[at];
      uint place = SHORT;
      for (uint k = 0; k < SHORT; ++k) place = row[k] == w ? k : place;
      if (place == SHORT) continue;
      ++found;
      weight += WEIGHT(other_weights, at);
      CREDIT(v, 1, WEIGHT(weights, first + place))
      CREDIT(w, 1, WEIGHT(weights, first + i))
    }
  }
  CREDIT(u, found, weight)
}

uint first_slot(uint vertex, uint size) {
  return mul_hi(vertex * 0x9e3779b1u, size);
}

// Where a vertex is, or else a free slot.
uint find_slot(local const uint* keys, uint size, uint vertex) {
  uint at = first_slot(vertex, size);
  while (keys[at] != vertex && keys[at] != NO_VERTEX) at = (at + 1) & (size - 1);
  return at;
}

GROUP_KERNEL close_long(TRIANGLE_PARAMETERS) {
  local uint keys[SLOTS];
  local uint counts[SLOTS];
  local uint sums[WEIGHTED ? SLOTS : 1];
  local uchar sides[WEIGHTED ? SLOTS : 1];  // The weights of u's entries.
  local Sum own[2];
  const uint id = get_local_id(0);
  for (uint i = get_group_id(0); i < *list_length; i += get_num_groups(0)) {
    const uint u = listed[i];
    const uint first = starts[u];
    const uint end = first + lengths[u];
    for (uint chunk = first; chunk < end; chunk += CHUNK) {
      const uint size = min(floor_power_of_two(16 * (end - chunk)), (uint)SLOTS);
      if (id < 2) own[id].low = own[id].high = 0;
      for (uint at = id; at < size; at += GROUP) {
        keys[at] = NO_VERTEX;
        counts[at] = 0;
        if (WEIGHTED) sums[at] = 0;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint entry = chunk + id; entry < min(chunk + CHUNK, end); entry += GROUP) {
        uint at = first_slot(neighbors[entry], size);
        while (atomic_cmpxchg(&keys[at], NO_VERTEX, neighbors[entry]) != NO_VERTEX)
          at = (at + 1) & (size - 1);
        if (WEIGHTED) sides[at] = weights[entry];
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      ulong all_found = 0;
      ulong all_weight = 0;
      for (uint entry = first + id / LANES; entry < end; entry += GROUP / LANES) {
        const uint v = neighbors[entry];
        uint found = 0;
        uint weight = 0;
        for (uint k = other_starts[v] + id % LANES, last = other_starts[v] + other_lengths[v];
             k < last; k += LANES) {
          const uint at = find_slot(keys, size, other_neighbors[k]);
          if (keys[at] == NO_VERTEX) continue;
          ++found;
          atomic_inc(&counts[at]);
          if (!WEIGHTED) continue;
          all_weight += other_weights[k];
          weight += sides[at];
          atomic_add(&sums[at], weights[entry]);
        }
        if (found == 0) continue;
        all_found += found;
        const uint at = find_slot(keys, size, v);
        if (keys[at] == NO_VERTEX) {
          CREDIT(v, found, weight)
        } else {
          atomic_add(&counts[at], found);
          if (WEIGHTED) atomic_add(&sums[at], weight);
        }
      }
      add_to_local(&own[0], all_found);
      add_to_local(&own[1], all_weight);
      barrier(CLK_LOCAL_MEM_FENCE);

      if (id == 0) CREDIT(u, value_of(own[0]), value_of(own[1]))
      for (uint at = id; at < size; at += GROUP) {
        if (counts[at] > 0) CREDIT(keys[at], counts[at], sums[WEIGHTED ? at : 0])
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
}
