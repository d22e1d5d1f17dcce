// The rules for shortest paths, as the host's check_sssp has them. check_tree.cl comes before.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

// The source and the vertices that have not been reached are their own ancestors.
kernel void check_distances(global const long* parents, global const double* distances, uint count,
                            uint source, global uint* ancestors, global uint* tallies) {
  const uint v = get_global_id(0);
  if (v >= count) return;
  const long parent = parents[v];
  const bool has_parent = parent >= 0 && parent < count;
  require(v == source    ? parent == v && distances[v] == 0
          : parent == -1 ? distances[v] == INFINITY
                         : has_parent && isfinite(distances[v]),
          tallies);
  ancestors[v] = has_parent ? parent : v;
}

// Each vertex sees twice as far up the tree. At last those that have been reached see the source.
kernel void climb(global const long* parents, uint count, uint source, uint is_last,
                  global const uint* ancestors, global uint* farther, global uint* tallies) {
  const uint v = get_global_id(0);
  if (v >= count) return;
  farther[v] = ancestors[ancestors[v]];
  if (is_last) require(parents[v] == -1 || farther[v] == source, tallies);
}

#define PATH_PARAMETERS                                                                     \
  global const long *parents, global const double *distances, double epsilon, double least, \
      global uint *witnessed, global uint *tallies
#define PATH_ARGUMENTS parents, distances, epsilon, least, witnessed, tallies

void follow_weighted(uint u, uint v, double weight, PATH_PARAMETERS) {
  if (distances[u] == INFINITY || weight == INFINITY) return;
  const double through = distances[u] + weight;
  const double rounding = 2 * epsilon * fabs(distances[u]) + 2 * epsilon * fabs(weight) + least;
  require(distances[v] < INFINITY && distances[v] <= through + rounding, tallies);
  if (distances[v] >= through - rounding && parents[v] == u)
    atomic_or(&witnessed[v >> 5], bit_of(v));
}

GROUP_KERNEL check_weighted_edges(global const uint* tuples, uint count, uint is_undirected,
                                  global const double* weights, PATH_PARAMETERS) {
  local uint sum;
  uint traversed = 0;
  for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) {
    const uint u = tuples[3 * i];
    const uint v = tuples[3 * i + 1];
    const double weight = weights ? weights[i] : 1;
    traversed += u != v && distances[u] != INFINITY;
    follow_weighted(u, v, weight, PATH_ARGUMENTS);
    if (is_undirected) follow_weighted(v, u, weight, PATH_ARGUMENTS);
  }
  count_traversed(traversed, tallies, &sum);
}
