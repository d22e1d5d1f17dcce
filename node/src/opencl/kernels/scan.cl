// Replaces numbers by the sum of those before them, in tiles of SCAN_DEPTH for each work-item.

GROUP_KERNEL sum_tiles(global const uint* numbers, uint count, global uint* sums) {
  local uint scratch[GROUP];
  uint sum = 0;
  for (uint k = 0; k < SCAN_DEPTH; ++k) {
    const uint i = (get_group_id(0) * SCAN_DEPTH + k) * GROUP + get_local_id(0);
    if (i < count) sum += numbers[i];
  }
  sum_before(sum, scratch);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = scratch[GROUP - 1];
}

// `before` has what comes before each tile, or is null for a single one.
GROUP_KERNEL scan_tiles(global uint* numbers, uint count, global const uint* before) {
  local uint scratch[GROUP];
  const uint first = get_global_id(0) * SCAN_DEPTH;
  uint own[SCAN_DEPTH];
  uint sum = 0;
  for (uint k = 0; k < SCAN_DEPTH; ++k) {
    own[k] = sum;
    if (first + k < count) sum += numbers[first + k];
  }
  const uint start = sum_before(sum, scratch) + (before == 0 ? 0 : before[get_group_id(0)]);
  for (uint k = 0; k < SCAN_DEPTH; ++k) {
    if (first + k < count) numbers[first + k] = start + own[k];
  }
}

kernel void zero(global uint* numbers, uint count) {
  if (get_global_id(0) < count) numbers[get_global_id(0)] = 0;
}
