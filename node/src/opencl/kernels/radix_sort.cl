// A stable radix sort, which moves each value, if it has VALUES, as an Item of the same size. In
// each pass the groups count the digits of their tiles, a scan tells where each tile's share of
// each digit goes, and the groups scatter. A warp is 32 work-items, and takes 32 * DEPTH
// consecutive entries.

#define DIGITS 256
#define WARPS (GROUP / 32)

void meet_warp(void) {
#if PTX
  asm volatile("bar.warp.sync -1;" ::: "memory");
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// All of a group call this. Returns the lanes of the warp that have the same digit.
uint peers_of(uint digit, local uint* scratch) {
#if PTX
  uint peers = ~0u;
#pragma unroll
  for (uint bit = 1; bit < DIGITS; bit *= 2) {
    uint votes;
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; "
        "}"
        : "=r"(votes)
        : "r"(digit & bit));
    peers &= votes;
  }
#else
  scratch[get_local_id(0)] = digit;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint peers = 0;
  for (uint lane = 0; lane < 32; ++lane)
    peers |= (uint)(scratch[get_local_id(0) / 32 * 32 + lane] == digit) << lane;
#endif
  return peers;
}

uint place_in_tile(uint k) {
  return (get_local_id(0) / 32 * DEPTH + k) * 32 + get_local_id(0) % 32;
}

// Counts each warp's digits. Each of `ranked` becomes an entry's digit, and above that how many of
// the warp's earlier entries have it. Past the entries comes the last digit.
void rank_digits(global const uint* restrict keys, uint entries, uint shift, uint mask,
                 local ushort* counts, local uint* scratch, uint* ranked) {
  for (uint i = get_local_id(0); i < WARPS * DIGITS; i += GROUP) counts[i] = 0;
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    const uint at = get_group_id(0) * DEPTH * GROUP + place_in_tile(k);
    ranked[k] = at < entries ? keys[at] >> shift & mask : mask;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    local ushort* count = &counts[get_local_id(0) / 32 * DIGITS + ranked[k]];
    const uint peers = peers_of(ranked[k], scratch);
    const uint earlier = peers & (bit_of(get_local_id(0)) - 1);
    const uint before = *count;
    meet_warp();
    if (earlier == 0) *count = before + popcount(peers);
    meet_warp();
    ranked[k] += (before + popcount(earlier)) * DIGITS;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// `shares` goes by digit, and then by tile.
GROUP_KERNEL count_digits(global const uint* restrict keys, uint entries, uint shift, uint mask,
                          global uint* shares) {
  local uint counts[DIGITS];
  for (uint digit = get_local_id(0); digit < DIGITS; digit += GROUP) counts[digit] = 0;
  uint digits[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    const uint at = (get_group_id(0) * DEPTH + k) * GROUP + get_local_id(0);
    digits[k] = at < entries ? keys[at] >> shift & mask : mask;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) atomic_inc(&counts[digits[k]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint digit = get_local_id(0); digit <= mask; digit += GROUP)
    shares[digit * get_num_groups(0) + get_group_id(0)] = counts[digit];
}

// Each array is brought into its new order in local memory, so that neighbouring work-items write
// side by side. The next is read meanwhile.
GROUP_KERNEL scatter_digits(global const uint* restrict keys, uint entries, uint shift, uint mask,
                            global const uint* restrict shares,
                            global const uint* restrict companions,
                            global const Item* restrict values, global uint* restrict new_keys,
                            global uint* restrict new_companions,
                            global Item* restrict new_values) {
  local ushort counts[WARPS * DIGITS];
  local uint scratch[GROUP];
  local uint moves[DIGITS];
  local union {
    uint2 places[DEPTH * GROUP];
    Item values[DEPTH * GROUP];
  } staged;
  const uint first = get_group_id(0) * DEPTH * GROUP;
  uint ranked[DEPTH];
  rank_digits(keys, entries, shift, mask, counts, scratch, ranked);

  const uint first_digit = get_local_id(0) * (DIGITS / GROUP);
  uint own = 0;
  for (uint digit = first_digit; digit < first_digit + DIGITS / GROUP; ++digit) {
    for (uint warp = 0; warp < WARPS; ++warp) own += counts[warp * DIGITS + digit];
  }
  uint next = sum_before(own, scratch);
  for (uint digit = first_digit; digit < first_digit + DIGITS / GROUP && digit <= mask; ++digit) {
    moves[digit] = shares[digit * get_num_groups(0) + get_group_id(0)] - next;
    for (uint warp = 0; warp < WARPS; ++warp) {
      const uint count = counts[warp * DIGITS + digit];
      counts[warp * DIGITS + digit] = next;
      next += count;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    ranked[k] = counts[get_local_id(0) / 32 * DIGITS + ranked[k] % DIGITS] + ranked[k] / DIGITS;
  }

#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    const uint at = min(first + place_in_tile(k), entries - 1);
    staged.places[ranked[k]] = (uint2)(keys[at], companions[at]);
  }
#if VALUES
  Item own_values[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k)
    own_values[k] = values[min(first + place_in_tile(k), entries - 1)];
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

  uint targets[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    const uint place = k * GROUP + get_local_id(0);
    const uint2 entry = staged.places[place];
    targets[k] = moves[entry.x >> shift & mask] + place;
    if (first + place >= entries) continue;
    new_keys[targets[k]] = entry.x;
    new_companions[targets[k]] = entry.y;
  }
#if VALUES
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) staged.values[ranked[k]] = own_values[k];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    const uint place = k * GROUP + get_local_id(0);
    if (first + place < entries) new_values[targets[k]] = staged.values[place];
  }
#endif
}
