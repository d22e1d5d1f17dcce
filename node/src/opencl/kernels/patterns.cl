// Makes strips of the entries of others, and moves each value as an Item of the same size. A
// work-item has one entry. Flags have one more, so that their sums `before` each end with the
// total.

kernel void mark_rows(STRIP_PARAMETERS(a, Item), global uint* bitmap) {
  const uint i = get_global_id(0);
  if (i < a_height && a_offsets[i] < a_offsets[i + 1]) claim_bit(bitmap, a_first_row + i);
}

kernel void mark_columns(STRIP_PARAMETERS(a, Item), global uint* bitmap) {
  if (get_global_id(0) < a_entries) claim_bit(bitmap, a_columns[get_global_id(0)]);
}

kernel void flag_band(STRIP_PARAMETERS(a, Item), SIDE_PARAMETERS(row_keys, const long),
                      SIDE_PARAMETERS(column_keys, const long), long least, long most,
                      uint complement, global uint* flags) {
  const uint at = get_global_id(0);
  if (at == a_entries) flags[at] = 0;
  if (at >= a_entries) return;
  const uint row = a_first_row + ROW_OF(a, at);
  const long offset = KEY_IN(column_keys, a_columns[at]) - KEY_IN(row_keys, row);
  flags[at] = (offset >= least && offset <= most) != complement;
}

// Looks each entry of A up in B, which has the same rows. Its place is that of the first entry
// there that does not come before it. Columns ascend by their low `shift` bits, and then by the
// rest.
kernel void locate(STRIP_PARAMETERS(a, Item), STRIP_PARAMETERS(b, Item), uint shift,
                   uint flags_found, global uint* places, global uint* flags) {
  const uint at = get_global_id(0);
  if (at == a_entries && flags != 0) flags[at] = 0;
  if (at >= a_entries) return;
  const uint row = ROW_OF(a, at);
  const uint column = a_columns[at];
  const uint end = b_offsets[row + 1];
  uint place = b_offsets[row];
  for (uint high = end; place < high;) {
    const uint middle = (place + high) / 2;
    if (rotate(b_columns[middle], 32 - shift) < rotate(column, 32 - shift)) {
      place = middle + 1;
    } else {
      high = middle;
    }
  }
  const bool is_found = place < end && b_columns[place] == column;
  places[at] = place | (is_found ? FOUND : 0);
  if (flags != 0) flags[at] = is_found == flags_found;
}

// Moves the flagged entries together. With `places`, they go between all those of another strip.
kernel void keep_flagged(STRIP_PARAMETERS(a, Item), global const uint* restrict before,
                         global const uint* restrict places, global uint* restrict columns,
                         global Item* restrict values) {
  const uint at = get_global_id(0);
  if (at >= a_entries || before[at] == before[at + 1]) return;
  const uint to = before[at] + (places == 0 ? 0 : places[at]);
  columns[to] = a_columns[at];
  values[to] = a_values[at];
}

// Moves that other strip's entries apart.
kernel void make_way(STRIP_PARAMETERS(a, Item), global const uint* restrict before,
                     global const uint* restrict places, global uint* restrict columns,
                     global Item* restrict values) {
  const uint at = get_global_id(0);
  if (at >= a_entries) return;
  const uint to = at + before[places[at] & ~FOUND];
  columns[to] = a_columns[at];
  values[to] = a_values[at];
}

kernel void new_offsets(STRIP_PARAMETERS(a, Item), global const uint* before,
                        global const uint* other_offsets, global uint* offsets) {
  const uint i = get_global_id(0);
  if (i <= a_height)
    offsets[i] = before[a_offsets[i]] + (other_offsets == 0 ? 0 : other_offsets[i]);
}

// `count` entries, in the rows from `skipped` on.
kernel void lay_diagonal(uint height, uint skipped, uint count, uint first_column,
                         global uint* offsets, global uint* columns) {
  const uint i = get_global_id(0);
  if (i <= height) offsets[i] = min(sub_sat(i, skipped), count);
  if (i < count) columns[i] = first_column + i;
}

kernel void copy_apart(global const Item* from, ulong first_read, ulong read_step, global Item* to,
                       ulong first_written, ulong written_step, ulong count) {
  const size_t i = get_global_id(0);
  if (i < count) to[first_written + i * written_step] = from[first_read + i * read_step];
}
