// What the kernels of a product of two matrices share. Row i of a launch is row first_row + i of A,
// and row i of the mask and of the result.

typedef struct {
  global const uint* offsets;
  global const uint* columns;
} Pattern;

// A bin's rows start at `first_listed` in the lists.
#define ROWS_PARAMETERS                                                                     \
  global const uint *a_offsets, global const uint *a_columns, global const uint *b_offsets, \
      global const uint *b_columns, uint first_row, global const uint4 *surveys,            \
      global const uint *lists, uint first_listed, uint listed

// A survey has a row's least and greatest column, its terms, and a bound on its entries.
#define LEAST x
#define GREATEST y
#define TERMS z
#define BOUND w

// The work-items of a group take a row of B in runs of so many.
uint lanes_for(uint terms, uint inner) {
  return min(floor_power_of_two(terms / max(inner, 1u) / 2), (uint)GROUP);
}

#define ABSENT 0xffffffffu

// Where a column stands among the ascending columns[first, end), or ABSENT.
uint position_in(global const uint* columns, uint first, uint end, uint column) {
  if (first == end) return ABSENT;
  const uint at = last_at_most(columns, first, end, column);
  return columns[at] == column ? at : ABSENT;
}

// Runs its body for this work-item's share of the terms of row i: entry k of A with entry `at` of
// B. Unless they are null, it may skip those off columns[first, end), which it looks up in a row of
// B that is far longer, as a hub's is.
#define FOR_SHARE_OF_TERMS(i, columns, first, end, k, at)                                        \
  for (uint k##_end = a_offsets[first_row + (i) + 1], k##_first = a_offsets[first_row + (i)],    \
            lanes = lanes_for(surveys[i].TERMS, k##_end - k##_first),                            \
            wanted_first = (columns) ? (first) : 0,                                              \
            wanted = (columns) ? (end)-wanted_first : ABSENT,                                    \
            k = k##_first + get_local_id(0) / lanes;                                             \
       k < k##_end; k += GROUP / lanes)                                                          \
    for (uint b_first = b_offsets[a_columns[k]], b_end = b_offsets[a_columns[k] + 1],            \
              searches = (b_end - b_first) / 16 > wanted, j = get_local_id(0) & (lanes - 1), at; \
         j < (searches ? wanted : b_end - b_first); j += lanes)                                  \
      if ((at = searches ? position_in(b_columns, b_first, b_end, (columns)[wanted_first + j])   \
                         : b_first + j) != ABSENT)

// A row of known columns, of which every `step`-th is in local memory.
typedef struct {
  global const uint* columns;
  local const uint* keys;
  uint first;
  uint end;
  uint step;
  uint count;
} KnownRow;

// All of a group call this. There is room for WORDS keys.
KnownRow load_row(global const uint* offsets, global const uint* columns, uint i,
                  local uint* keys) {
  KnownRow row = {columns, keys, offsets[i], offsets[i + 1], 1, 0};
  row.step = max((row.end - row.first + WORDS - 1) / WORDS, 1u);
  row.count = (row.end - row.first + row.step - 1) / row.step;
  for (uint k = get_local_id(0); k < row.count; k += GROUP)
    keys[k] = columns[row.first + k * row.step];
  barrier(CLK_LOCAL_MEM_FENCE);
  return row;
}

uint locate(const KnownRow* row, uint column) {
  if (row->count == 0) return ABSENT;
  uint key = 0;
  for (uint left = row->count; left > 1; left -= left / 2) {
    if (row->keys[key + left / 2] <= column) key += left / 2;
  }
  const uint first = row->first + key * row->step;
  if (row->step == 1) return row->keys[key] == column ? first : ABSENT;
  return position_in(row->columns, first, min(first + row->step, row->end), column);
}
