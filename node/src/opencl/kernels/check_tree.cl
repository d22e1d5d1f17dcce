// Graph500's rules for a search tree, against the tuples. It shares no code with a search.
//
// Each kernel may raise the flag WRONG. A vertex is witnessed by a tuple that joins it to its
// parent, and needs no witness if it is the source or has not been reached.

#define WRONG 0
#define TRAVERSED 1
#define FAR 0xfffffffeu

void require(bool holds, global uint* tallies) {
  if (!holds) atomic_or(&tallies[WRONG], 1);
}

// All of a group call this.
void count_traversed(uint own, global uint* tallies, local uint* sum) {
  if (get_local_id(0) == 0) *sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(sum, own);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(&tallies[TRAVERSED], *sum);
}

kernel void require_witnesses(global const long* parents, uint count, uint source,
                              global const uint* witnessed, global uint* tallies) {
  const uint v = get_global_id(0);
  if (v < count) require(v == source || parents[v] == -1 || test_bit(witnessed, v), tallies);
}

// Levels that rise by one from each parent leave no room for a cycle. A node is a level and a
// parent.
kernel void check_levels(global const long* parents, global const long* levels, uint count,
                         uint source, global uint2* nodes, global uint* tallies) {
  const uint v = get_global_id(0);
  if (v >= count) return;
  const long parent = parents[v];
  const long level = levels[v];
  require(v == source    ? parent == v && level == 0
          : parent == -1 ? level == -1
                         : parent >= 0 && parent < count && level > 0 && level <= count &&
                               levels[parent] == level - 1,
          tallies);
  nodes[v] = (uint2)(level < 0 ? FAR : (uint)level, (uint)parent);
}

void follow(uint u, uint2 from, uint v, uint2 to, global uint* witnessed, global uint* tallies) {
  require(to.x <= from.x + 1, tallies);
  if (to.y == u) atomic_or(&witnessed[v >> 5], bit_of(v));
}

GROUP_KERNEL check_edges(global const uint* tuples, uint count, uint is_undirected,
                         global const uint2* nodes, global uint* witnessed, global uint* tallies) {
  local uint sum;
  uint traversed = 0;
  for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) {
    const uint u = tuples[3 * i];
    const uint v = tuples[3 * i + 1];
    const uint2 from = nodes[u];
    const uint2 to = nodes[v];
    if (u == v) continue;
    traversed += from.x != FAR;
    follow(u, from, v, to, witnessed, tallies);
    if (is_undirected) follow(v, to, u, from, witnessed, tallies);
  }
  count_traversed(traversed, tallies, &sum);
}
