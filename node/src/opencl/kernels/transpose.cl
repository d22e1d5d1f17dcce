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
  // Of four entries that follow each other, most need no search.
  for (uint k = 0; k < DEPTH / 4; ++k) {
    const uint at = first + 4 * (k * GROUP + get_local_id(0));
    if (at >= entries) return;
    uint own[4];
    uint row = last_at_most(offsets, bounds[0], bounds[1] + 1, at);
    for (uint i = 0; i < 4; ++i) {
      if (row < bounds[1] && offsets[row + 1] <= at + i) ++row;
      if (row < bounds[1] && offsets[row + 1] <= at + i)
        row = last_at_most(offsets, row, bounds[1] + 1, at + i);
      own[i] = row;
    }
    ((global uint4*)rows)[at / 4] = (uint4)(own[0], own[1], own[2], own[3]);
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

// The variant `scan` is a radix sort by column, whose keys this goes through.
kernel void find_starts(global const uint* keys, uint entries, uint width, global uint* starts) {
  const uint column = get_global_id(0);
  if (column > width) return;
  starts[column] =
      entries == 0 || keys[0] >= column ? 0 : last_at_most(keys, 0, entries, column - 1) + 1;
}

// The variant `mirror`, for every `step`-th entry. A symmetric pattern is its own transpose's.
kernel void fetch_mirror_images(global const uint* restrict offsets,
                                global const uint* restrict columns,
                                global const uint* restrict rows,
                                global const Item* restrict values, uint entries, uint step,
                                global uint* restrict new_columns, global Item* restrict new_values,
                                global uint* lacks_any) {
  const size_t at = get_global_id(0) * step;
  if (at >= entries) return;
  const uint row = rows[at];
  const uint column = columns[at];
  const uint begin = offsets[column];
  const uint end = offsets[column + 1];
  const uint image = last_at_most(columns, begin, end, row);
  if (begin == end || columns[image] != row) {
    claim_bit(lacks_any, 0);
    return;
  }
  new_columns[at] = column;
  new_values[at] = values[image];
}
