// Microbenchmarks over an array of zeros. Each stores what it has read only if that is not 0, so
// that the reads cannot be dropped.

uint scatter(uint i) {
  i *= 0x9e3779b1;
  i = (i ^ i >> 15) * 0x85ebca6b;
  return i ^ i >> 16;
}

GROUP_KERNEL stream(global uint4* zeros, uint count) {
  uint4 sum = 0;
  const uint first = get_group_id(0) * GROUP * BATCH + get_local_id(0);
  for (uint k = 0; k < BATCH; ++k) sum += zeros[min(first + k * GROUP, count - 1)];
  if (any(sum != 0)) zeros[0] = sum;
}

GROUP_KERNEL chase(global uint* zeros, uint mask, uint first, uint count) {
  if (get_global_id(0) != 0) return;
  uint last_read = 0;
  for (uint i = 0; i < count; ++i) last_read = zeros[(scatter(first + i) & mask) + last_read];
  if (last_read != 0) zeros[0] = last_read;
}

GROUP_KERNEL gather(global uint* zeros, uint mask, uint first) {
  uint sum = 0;
  for (uint k = 0; k < BATCH; ++k) {
    sum += zeros[scatter(first + get_global_id(0) * BATCH + k) & mask];
  }
  if (sum != 0) zeros[0] = sum;
}

GROUP_KERNEL update(global uint* zeros, uint mask, uint first) {
  uint last_read = 0;
  for (uint k = 0; k < BATCH; ++k) {
    last_read = atomic_add(&zeros[scatter(first + get_global_id(0) * BATCH + k) & mask], last_read);
  }
}

GROUP_KERNEL nothing(global uint* zeros) {}
