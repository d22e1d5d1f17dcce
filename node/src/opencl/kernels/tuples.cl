// From the host's tuples to a block. A tuple is the low words of its row and its column, and then
// the high bits of both.

// `greatest` has a word for each of the three.
GROUP_KERNEL find_greatest(global const uint* tuples, uint count, global uint* greatest) {
  local uint group_greatest[3];
  if (get_local_id(0) < 3) group_greatest[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint3 own = 0;
  for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
    own = max(own, vload3(i, tuples));
  atomic_max(&group_greatest[0], own.x);
  atomic_max(&group_greatest[1], own.y);
  atomic_max(&group_greatest[2], own.z);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) < 3) atomic_max(&greatest[get_local_id(0)], group_greatest[get_local_id(0)]);
}

kernel void count_ends(global const uint* tuples, uint count, uint counts_rows, uint counts_columns,
                       global uint* degrees) {
  const ulong i = get_global_id(0);
  if (i >= count) return;
  if (counts_rows) atomic_inc(&degrees[tuples[3 * i]]);
  if (counts_columns) atomic_inc(&degrees[tuples[3 * i + 1]]);
}

// A mirror image follows its entry. That of a loop goes into the row `beyond` all others.
kernel void locate(global const uint* tuples, uint count, uint is_transposed, uint is_mirrored,
                   global const uint* row_places, global const uint* column_places, uint beyond,
                   global const Item* values, global const Item* mirrored_values, global uint* rows,
                   global uint* columns, global Item* entry_values) {
  const ulong i = get_global_id(0);
  if (i >= count) return;
  uint row = tuples[3 * i + is_transposed];
  uint column = tuples[3 * i + 1 - is_transposed];
  if (row_places) row = row_places[row];
  if (column_places) column = column_places[column];
  const uint at = i << is_mirrored;
  rows[at] = row;
  columns[at] = column;
  if (values) entry_values[at] = values[i];
  if (!is_mirrored) return;
  rows[at + 1] = row == column ? beyond : column;
  columns[at + 1] = row;
  if (values) entry_values[at + 1] = mirrored_values[i];
}

// Of sorted entries and their end. `within` gets how many come before the row beyond.
kernel void mark_distinct(global const uint* rows, global const uint* columns, uint entries,
                          uint beyond, global uint* marks, global uint* within) {
  const uint at = get_global_id(0);
  if (at > entries) return;
  const uint row = at < entries ? rows[at] : beyond;
  const bool begins_row = at == 0 || rows[at - 1] != row;
  marks[at] = row != beyond && (begins_row || columns[at - 1] != columns[at]);
  if (row == beyond && begins_row) *within = at;
}

// `before` is the scan of those marks. `starts` goes by row, and is set only for the stored ones.
kernel void keep_distinct(global const uint* rows, global const uint* columns,
                          global const Item* values, uint within, global const uint* before,
                          global uint* stored, global uint* starts, global uint* kept_columns,
                          global Item* kept_values, global uint* repeat_places,
                          global Item* repeat_values) {
  const uint at = get_global_id(0);
  if (at >= within) return;
  const uint place = before[at];
  if (before[at + 1] == place) {
    if (!values) return;
    repeat_places[at - place] = place - 1;
    repeat_values[at - place] = values[at];
    return;
  }
  kept_columns[place] = columns[at];
  if (values) kept_values[place] = values[at];
  const uint row = rows[at];
  if (at > 0 && rows[at - 1] == row) return;
  starts[row] = place;
  atomic_or(&stored[row >> 5], bit_of(row));
}
