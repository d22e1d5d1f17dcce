// Transposition, which moves each value as an Item of the same size.

// Finds each entry's row, after two searches have told the group between which rows it lies.
GROUP_KERNEL label_entries(global const uint* offsets, uint height, uint entries,
                           global uint* rows) {
  local uint bounds[2];
  const uint first = get_group_id(0) * DEPTH * GROUP;
  if (get_local_id(0) < 2) {
    bounds[get_local_id(0)] =
        last_at_most(offsets, 0, height, first + get_local_id(0) * DEPTH * GROUP);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
  for (uint k = 0; k < DEPTH; ++k) {
    const uint at = first + k * GROUP + get_local_id(0);
    if (at < entries) rows[at] = last_at_most(offsets, bounds[0], bounds[1] + 1, at);
  }
}

// The variant `atomic`. A column's counter tells each entry its rank there, in any order. Sorting a
// column by the entries' numbers then sorts it by row.

kernel void count_columns(global const uint* columns, uint entries, global uint* counts,
                          global uint* ranks) {
  const uint at = get_global_id(0);
  if (at < entries) ranks[at] = atomic_inc(&counts[columns[at]]);
}

kernel void scatter_numbers(global const uint* columns, uint entries, global const uint* starts,
                            global const uint* ranks, global uint* numbers) {
  const uint at = get_global_id(0);
  if (at < entries) numbers[starts[columns[at]] + ranks[at]] = at;
}

// A bitonic network whose comparisons all point one way, so that any length works.
void sort_in_group(global uint* numbers, uint count) {
  for (uint size = 2; size / 2 < count; size *= 2) {
    for (uint apart = size / 2; apart > 0; apart /= 2) {
      for (uint pair = get_local_id(0);; pair += GROUP) {
        const uint low = 2 * pair - (pair & (apart - 1));
        if (low >= count) break;
        const uint high = low ^ (2 * apart == size ? size - 1 : apart);
        if (high >= count || numbers[low] < numbers[high]) continue;
        const uint larger = numbers[low];
        numbers[low] = numbers[high];
        numbers[high] = larger;
      }
      barrier(CLK_GLOBAL_MEM_FENCE);
    }
  }
}

kernel void list_long_columns(global const uint* starts, uint width, global uint* list,
                              global uint* length) {
  const uint column = get_global_id(0);
  if (column < width && starts[column + 1] - starts[column] > SHORT)
    list[atomic_inc(length)] = column;
}

GROUP_KERNEL sort_long_columns(global const uint* starts, global const uint* list,
                               global const uint* length, global uint* numbers) {
  for (uint i = get_group_id(0); i < *length; i += get_num_groups(0)) {
    sort_in_group(numbers + starts[list[i]], starts[list[i] + 1] - starts[list[i]]);
  }
}

// How many of numbers[begin, end) are less than `number`.
uint count_less(global const uint* restrict numbers, uint begin, uint end, uint number) {
  uint count = 0;
  for (; begin < end && begin % 4 != 0; ++begin) count += numbers[begin] < number;
#pragma unroll 2
  for (; begin + 4 <= end; begin += 4) {
    const uint4 some = ((global const uint4*)numbers)[begin / 4];
    count += (some.x < number) + (some.y < number) + (some.z < number) + (some.w < number);
  }
  for (; begin < end; ++begin) count += numbers[begin] < number;
  return count;
}

// In a short column, an entry finds its place by counting the smaller numbers.
kernel void move_entries(global const uint* restrict numbers, uint entries,
                         global const uint* restrict starts, global const uint* restrict columns,
                         global const uint* restrict rows, global const Item* restrict values,
                         global uint* restrict new_columns, global Item* restrict new_values) {
  uint to = get_global_id(0);
  if (to >= entries) return;
  const uint at = numbers[to];
  const uint row = rows[at];
  const Item value = values[at];
  const uint begin = starts[columns[at]];
  const uint end = starts[columns[at] + 1];
  if (end - begin <= SHORT) to = begin + count_less(numbers, begin, end, at);
  new_columns[to] = row;
  new_values[to] = value;
}

// The variant `scan`: a stable radix sort by column. In each pass the groups count the digits of
// their tiles, a scan tells where each tile's share of each digit goes, and the groups scatter.
// A warp is 32 work-items, and takes 32 * DEPTH consecutive entries.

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
  local ushort counts[WARPS * DIGITS];
  local uint scratch[GROUP];
  uint ranked[DEPTH];
  rank_digits(keys, entries, shift, mask, counts, scratch, ranked);
  for (uint digit = get_local_id(0); digit <= mask; digit += GROUP) {
    uint count = 0;
    for (uint warp = 0; warp < WARPS; ++warp) count += counts[warp * DIGITS + digit];
    shares[digit * get_num_groups(0) + get_group_id(0)] = count;
  }
}

// Each array is brought into its new order in local memory, so that neighbouring work-items write
// side by side. The next is read meanwhile.
GROUP_KERNEL scatter_digits(global const uint* restrict keys, uint entries, uint shift, uint mask,
                            global const uint* restrict shares, global const uint* restrict rows,
                            global const Item* restrict values, global uint* restrict new_keys,
                            global uint* restrict new_rows, global Item* restrict new_values) {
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
    staged.places[ranked[k]] = (uint2)(keys[at], rows[at]);
  }
  Item own_values[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k)
    own_values[k] = values[min(first + place_in_tile(k), entries - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);

  uint targets[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    const uint place = k * GROUP + get_local_id(0);
    const uint2 entry = staged.places[place];
    targets[k] = moves[entry.x >> shift & mask] + place;
    if (first + place >= entries) continue;
    new_keys[targets[k]] = entry.x;
    new_rows[targets[k]] = entry.y;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) staged.values[ranked[k]] = own_values[k];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    const uint place = k * GROUP + get_local_id(0);
    if (first + place < entries) new_values[targets[k]] = staged.values[place];
  }
}

kernel void find_starts(global const uint* keys, uint entries, uint width, global uint* starts) {
  const uint column = get_global_id(0);
  if (column > width) return;
  starts[column] =
      entries == 0 || keys[0] >= column ? 0 : last_at_most(keys, 0, entries, column - 1) + 1;
}
