// Sorts the rows of a product into bins, and lays out the room for their columns.

enum { SORTED, SMALL_BITMAP, SMALL_HASH, LARGE_HASH, LARGE_BITMAP, BINS };

// The host's Totals.
typedef struct {
  Sum terms;
  Sum sum;
  uint listed[BINS];
} Totals;

uint bin_of(uint terms, uint window) {
  if (terms <= SHORT) return SORTED;
  const uint words = window / 32 + 1;
  if (words <= min((uint)SMALL_WORDS, 4 * terms) && terms <= 16 * SMALL_WORDS) return SMALL_BITMAP;
  if (terms <= SMALL_WORDS / 2) return SMALL_HASH;
  return terms <= LARGE_WORDS / 2 && words > LARGE_WORDS ? LARGE_HASH : LARGE_BITMAP;
}

// Each bin has a list as long as the rows. A row without terms is in none.
GROUP_KERNEL survey(global const uint* a_offsets, global const uint* a_columns,
                    global const uint* b_offsets, global const uint* b_columns, uint first_row,
                    uint rows, global uint4* surveys, global uint* lists, global uint* lengths,
                    global Totals* totals) {
  local uint counts[BINS];
  local Sum group_terms;
  const uint id = get_local_id(0);
  const uint i = get_global_id(0);
  if (id < BINS) counts[id] = 0;
  if (id == 0) group_terms.low = group_terms.high = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint least = 0xffffffffu;
  uint greatest = 0;
  uint terms = 0;
  if (i < rows) {
    for (uint k = a_offsets[first_row + i]; k < a_offsets[first_row + i + 1]; ++k) {
      const uint first = b_offsets[a_columns[k]];
      const uint end = b_offsets[a_columns[k] + 1];
      if (first == end) continue;
      terms += end - first;
      least = min(least, b_columns[first]);
      greatest = max(greatest, b_columns[end - 1]);
    }
    surveys[i] = (uint4)(least, greatest, terms, min(terms, greatest - least + 1));
    lengths[i] = 0;
  }
  const uint bin = bin_of(terms, greatest - least);
  const uint own = terms > 0 ? atomic_inc(&counts[bin]) : 0;
  add_to_local(&group_terms, terms);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < BINS && counts[id] > 0) counts[id] = atomic_add(&totals->listed[id], counts[id]);
  if (id == 0) add_to_global(&totals->terms, value_of(group_terms));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (terms > 0) lists[bin * rows + counts[bin] + own] = i;
}

// Copies the rows' numbers and one more for a scan, and sums them up.
GROUP_KERNEL sum_up(global const uint* numbers, uint rows, global uint* copies,
                    global Totals* totals) {
  local Sum sum;
  const uint i = get_global_id(0);
  if (get_local_id(0) == 0) sum.low = sum.high = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint number = i < rows ? numbers[i] : 0;
  if (i <= rows) copies[i] = number;
  add_to_local(&sum, number);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) add_to_global(&totals->sum, value_of(sum));
}

kernel void give_first_room(global const uint4* surveys, uint rows, uint most, global uint* rooms) {
  const uint i = get_global_id(0);
  if (i < rows) rooms[i] = min(surveys[i].w, most);
}

kernel void give_second_room(global const uint* lengths, uint rows, global const uint* first_starts,
                             global uint* rooms) {
  const uint i = get_global_id(0);
  if (i < rows) rooms[i] = lengths[i] > first_starts[i + 1] - first_starts[i] ? lengths[i] : 0;
}

// Moves each row from the room that held it to its place, with so many work-items.
kernel void pack_rows(global const uint* pool, global const uint* first_starts,
                      global const uint* second_starts, uint base, uint rows, uint lanes,
                      global const uint* offsets, global uint* columns) {
  const size_t i = get_global_id(0) / lanes;
  if (i >= rows) return;
  const bool has_grown = second_starts[i + 1] > second_starts[i];
  global const uint* row = pool + (has_grown ? base + second_starts[i] : first_starts[i]);
  for (uint k = get_global_id(0) % lanes; k < offsets[i + 1] - offsets[i]; k += lanes)
    columns[offsets[i] + k] = row[k];
}
