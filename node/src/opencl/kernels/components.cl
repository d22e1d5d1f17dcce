// A union-find in which a parent never has a higher number than its child.

// Halves the path as it goes.
uint root_of(global uint* parents, uint vertex) {
  while (true) {
    const uint parent = peek(&parents[vertex]);
    const uint grandparent = peek(&parents[parent]);
    if (grandparent == parent) return parent;
    poke(&parents[vertex], grandparent);
    vertex = grandparent;
  }
}

// A read may be stale, so the search goes on from what the swap has seen.
void link(global uint* parents, uint a, uint b) {
  a = root_of(parents, a);
  b = root_of(parents, b);
  while (a != b) {
    const uint higher = max(a, b);
    b = min(a, b);
    const uint seen = atomic_cmpxchg(&parents[higher], higher, b);
    if (seen == higher) return;
    a = root_of(parents, seen);
  }
}

kernel void take_first_neighbors(PANEL_PARAMETERS, global uint* parents) {
  const uint row = get_global_id(0);
  if (row >= height) return;
  const uint vertex = first_row + row;
  parents[vertex] = offsets[row] < offsets[row + 1] ? min(vertex, neighbors[offsets[row]]) : vertex;
}

kernel void link_sample(PANEL_PARAMETERS, global uint* parents) {
  const uint row = get_global_id(0);
  if (row >= height) return;
  const uint vertex = first_row + row;
  const uint first = offsets[row];
  for (uint at = first; at < min(first + SAMPLED_EDGES, offsets[row + 1]); ++at) {
    if (at > first || neighbors[at] > vertex) link(parents, vertex, neighbors[at]);
  }
}

// One group finds the set that most of a sample lie in.
GROUP_KERNEL find_largest(global uint* parents, uint own, global uint* largest) {
  local uint sampled[GROUP];
  local uint best;
  const uint id = get_local_id(0);
  sampled[id] = root_of(parents, mix_bits(id) % own);
  if (id == 0) best = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint votes = 0;
  for (uint other = 0; other < GROUP; ++other) votes += sampled[other] == sampled[id];
  atomic_max(&best, votes * GROUP + id);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id == 0) *largest = sampled[best % GROUP];
}

// `firsts` are the least positions in the sets.
kernel void find_roots(global uint* parents, global const uint* positions, uint own, uint all,
                       global uint* roots, global uint* firsts) {
  const uint vertex = get_global_id(0);
  if (vertex >= all) return;
  const uint root = roots[vertex] = root_of(parents, vertex);
  if (vertex < own && positions[vertex] < peek(&firsts[root]))
    atomic_min(&firsts[root], positions[vertex]);
}

kernel void name_roots(global const uint* roots, global const uint* firsts,
                       global const uint* places, global const long* indices, uint own, uint all,
                       global long* names) {
  const uint vertex = get_global_id(0);
  if (vertex < all && roots[vertex] == vertex)
    names[vertex] = indices[vertex < own ? places[firsts[vertex]] : vertex];
}

kernel void finish_components(global const uint* places, uint count, global const uint* roots,
                              global const long* names, global long* components) {
  if (get_global_id(0) < count)
    components[get_global_id(0)] = names[roots[places[get_global_id(0)]]];
}

#define ADVANCE_PARAMETERS global uint *parents, uint targets, global const uint *skipped
#define ITEMS targets
#define VERTEX_OF(item) (skipped && root_of(parents, item) == *skipped ? NO_VERTEX : item)
#define VISIT(item, neighbor, entry) link(parents, item, neighbor)
