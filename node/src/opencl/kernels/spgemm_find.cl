// Finds the columns in rows of a product, by one method for each bin. A group has WORDS words of
// local memory for its row.

// Each kernel leaves a row's length in `lengths`. With `starts`, it also writes as many of the
// columns as fit between the row's start and the next, from `base` on; a row without room is left
// out.
#define FIND_PARAMETERS                                                              \
  ROWS_PARAMETERS, global const uint *mask_offsets, global const uint *mask_columns, \
      uint complement, global uint *lengths, global const uint *starts, uint base,   \
      global uint *found

#define IS_WANTED(i, column)                                                               \
  (mask_offsets == 0 || (position_in(mask_columns, mask_offsets[i], mask_offsets[(i) + 1], \
                                     column) == ABSENT) == complement)

#define FOR_SHARE_OF_MASKED_TERMS(i, k, at)                                                       \
  FOR_SHARE_OF_TERMS(i, complement ? 0 : mask_columns, mask_offsets[i], mask_offsets[(i) + 1], k, \
                     at)

uint room_of(global const uint* starts, uint i) {
  return starts == 0 ? 0 : starts[i + 1] - starts[i];
}

// A work-item sorts a short row by insertion.
kernel void find_by_sorting(FIND_PARAMETERS) {
  if (get_global_id(0) >= listed) return;
  const uint i = lists[first_listed + get_global_id(0)];
  const uint room = room_of(starts, i);
  if (starts != 0 && room == 0) return;
  uint sorted[SHORT];
  uint count = 0;
  for (uint k = a_offsets[first_row + i]; k < a_offsets[first_row + i + 1]; ++k) {
    for (uint at = b_offsets[a_columns[k]]; at < b_offsets[a_columns[k] + 1]; ++at) {
      const uint column = b_columns[at];
      uint to = count;
      while (to > 0 && sorted[to - 1] > column) --to;
      if ((to > 0 && sorted[to - 1] == column) || !IS_WANTED(i, column)) continue;
      for (uint from = count++; from > to; --from) sorted[from] = sorted[from - 1];
      sorted[to] = column;
    }
  }
  lengths[i] = count;
  for (uint k = 0; k < min(count, room); ++k) found[base + starts[i] + k] = sorted[k];
}

// For up to WORDS / 2 terms. The new columns are listed, and then sorted by a bitonic network.
GROUP_KERNEL find_by_hashing(FIND_PARAMETERS) {
  local uint table[WORDS];
  local uint list[WORDS / 2];
  local uint count;
  const uint id = get_local_id(0);
  const uint i = lists[first_listed + get_group_id(0)];
  const uint room = room_of(starts, i);
  const bool is_left_out = starts != 0 && room == 0;
  const uint size = is_left_out ? 0 : 2 * floor_power_of_two(2 * surveys[i].TERMS - 1);
  for (uint k = id; k < size; k += GROUP) table[k] = ABSENT;
  for (uint k = id; k < size / 2; k += GROUP) list[k] = ABSENT;
  if (id == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!is_left_out) {
    FOR_SHARE_OF_MASKED_TERMS(i, k, at) {
      const uint column = b_columns[at];
      if (!IS_WANTED(i, column)) continue;
      uint slot = mul_hi(column * 0x9e3779b9u, size);
      uint seen;
      while ((seen = atomic_cmpxchg(&table[slot], ABSENT, column)) != ABSENT && seen != column)
        slot = (slot + 1) & (size - 1);
      if (seen == ABSENT) list[atomic_inc(&count)] = column;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint length = count;
  const uint written = length <= room ? length : 0;
  const uint padded = written < 2 ? 1 : floor_power_of_two(2 * written - 1);
  for (uint run = 2, apart = 1; run <= padded;) {
    for (uint pair = id; pair < padded / 2; pair += GROUP) {
      const uint low = 2 * pair - (pair & (apart - 1));
      const uint a = list[low];
      const uint b = list[low + apart];
      if ((a > b) == ((low & run) == 0)) {
        list[low] = b;
        list[low + apart] = a;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    apart = apart > 1 ? apart / 2 : (run *= 2) / 2;
  }
  for (uint k = id; k < written; k += GROUP) found[base + starts[i] + k] = list[k];
  if (id == 0 && !is_left_out) lengths[i] = length;
}

// For any row, in windows of 32 × WORDS columns.
GROUP_KERNEL find_by_bitmap(FIND_PARAMETERS) {
  local uint bits[WORDS];
  local uint scratch[GROUP];
  local uint next_window;
  const uint id = get_local_id(0);
  const uint i = lists[first_listed + get_group_id(0)];
  const uint room = room_of(starts, i);
  const bool is_left_out = starts != 0 && room == 0;
  uint length = 0;
  for (uint least = is_left_out ? ABSENT : surveys[i].LEAST; least != ABSENT;) {
    const uint words = min((surveys[i].GREATEST - least) / 32 + 1, (uint)WORDS);
    for (uint k = id; k < words; k += GROUP) bits[k] = 0;
    if (id == 0) next_window = ABSENT;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint beyond = ABSENT;
    FOR_SHARE_OF_MASKED_TERMS(i, k, at) {
      const uint column = b_columns[at];
      if (column < least || !IS_WANTED(i, column)) continue;
      if ((column - least) / 32 < words) {
        atomic_or(&bits[(column - least) / 32], bit_of(column - least));
      } else {
        beyond = min(beyond, column);
      }
    }
    if (beyond != ABSENT) atomic_min(&next_window, beyond);
    barrier(CLK_LOCAL_MEM_FENCE);

    // An odd share keeps the work-items on different banks.
    const uint share = (words + GROUP - 1) / GROUP | 1;
    const uint end = min((id + 1) * share, words);
    uint own = 0;
    for (uint k = id * share; k < end; ++k) own += popcount(bits[k]);
    uint to = length + sum_before(own, scratch);
    for (uint k = id * share; k < end && to < room; ++k) {
      for (uint word = bits[k]; word != 0 && to < room; word &= word - 1)
        found[base + starts[i] + to++] = least + 32 * k + lowest_bit(word);
    }
    length += scratch[GROUP - 1];
    least = next_window;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (id == 0 && !is_left_out) lengths[i] = length;
}

// Leaves in `counts` how many of each row's terms fall on the mask.
GROUP_KERNEL count_terms(ROWS_PARAMETERS, global const uint* mask_offsets,
                         global const uint* mask_columns, global uint* counts) {
  local uint keys[WORDS];
  local uint scratch[GROUP];
  const uint i = lists[first_listed + get_group_id(0)];
  const KnownRow mask = load_row(mask_offsets, mask_columns, i, keys);
  uint own = 0;
  FOR_SHARE_OF_TERMS(i, mask_columns, mask.first, mask.end, k, at)
  own += locate(&mask, b_columns[at]) != ABSENT;
  sum_before(own, scratch);
  if (get_local_id(0) == 0) counts[i] = scratch[GROUP - 1];
}
