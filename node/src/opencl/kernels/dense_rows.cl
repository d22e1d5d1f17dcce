// Products of a strip with a dense matrix, which need no preparation. A row of x is some `lanes`
// of PACK values each, and neighbouring work-items take neighbouring lanes.
//
// Entries are cut into tiles. A row that is longer than a tile leaves each tile that starts within
// it to other work-items, and adds up their sums.

typedef struct __attribute__((aligned(PACK * VALUE_BYTES))) {
  Value at[PACK];
} Pack;

#define TERMS_PARAMETERS \
  STRIP_PARAMETERS(a, Value), SIDE_PARAMETERS(x, const Pack), uint lanes, uint tile

void set_zero(Pack* sum) {
  for (uint w = 0; w < PACK; ++w) sum->at[w] = ZERO;
}

// Adds every `step`-th term from `begin` on.
void add_terms(global const uint* restrict columns, global const Value* restrict values,
               global const Pack* restrict x, global const ulong* x_members,
               global const uint* x_before, uint lanes, uint lane, uint begin, uint end, uint step,
               Pack* sum) {
#pragma unroll 4
  for (uint at = begin; at < end; at += step) {
    const Value value = values[at];
#if SUMS
    sum->at[0] = add(sum->at[0], value);
#else
#if NUMBERED
    const Pack factors = x[(size_t)NUMBER_IN(x, columns[at]) * lanes + lane];
#else
    const Pack factors = x[(size_t)columns[at] * lanes + lane];
#endif
    for (uint w = 0; w < PACK; ++w) sum->at[w] = add(sum->at[w], multiply(value, factors.at[w]));
#endif
  }
}

#define ADD_TERMS(lane, begin, end, step, sum) \
  add_terms(a_columns, a_values, x, x_members, x_before, lanes, lane, begin, end, step, sum)

// Where each tile's share of a long row ends, or where the tile starts if it has none.
kernel void find_tile_ends(STRIP_PARAMETERS(a, Value), uint tile, uint tiles, global uint* ends) {
  const uint t = get_global_id(0);
  if (t >= tiles) return;
  const uint row = ROW_OF(a, t * tile);
  const bool is_long = a_offsets[row + 1] - a_offsets[row] > tile;
  ends[t] = is_long ? min(a_offsets[row + 1], (t + 1) * tile) : t * tile;
}

kernel void multiply_tiles(TERMS_PARAMETERS, uint tiles, global const uint* restrict ends,
                           global Pack* restrict tile_sums) {
  const uint t = get_global_id(0) / lanes;
  if (t >= tiles || ends[t] == t * tile) return;
  Pack sum;
  set_zero(&sum);
  ADD_TERMS(get_global_id(0) % lanes, t * tile, ends[t], 1, &sum);
  tile_sums[get_global_id(0)] = sum;
}

// With a single lane, some `ways` of work-items share a row, a power of two. Rows from `y_height`
// on have no place in y, unless it has numbers.
GROUP_KERNEL multiply_rows(TERMS_PARAMETERS, global const Pack* restrict tile_sums, uint ways,
                           SIDE_PARAMETERS(y, Pack), uint y_height) {
  const uint i = get_global_id(0) / (lanes * ways);
  const uint lane = get_global_id(0) % lanes;
  const uint way = get_local_id(0) & (ways - 1);
  const uint begin = a_offsets[min(i, a_height)];
  const uint end = a_offsets[min(i + 1, a_height)];
  const uint first_tile = (begin + tile - 1) / tile;
  const bool is_long = end - begin > tile;
  Pack sum;
  set_zero(&sum);
  ADD_TERMS(lane, begin + way, is_long ? first_tile * tile : end, ways, &sum);
  if (is_long) {
    const uint end_tile = (end + tile - 1) / tile;
    Total totals[PACK];
    for (uint w = 0; w < PACK; ++w) totals[w] = (Total){sum.at[w]};
#pragma unroll 8
    for (uint t = first_tile + way; t < end_tile; t += ways) {
      const Pack part = tile_sums[t * lanes + lane];
      for (uint w = 0; w < PACK; ++w) add_to(&totals[w], part.at[w]);
    }
    for (uint w = 0; w < PACK; ++w) sum.at[w] = totals[w].sum;
  }
#if PACK == 1
  local Value scratch[GROUP];
  sum.at[0] = sum_lanes(sum.at[0], ways, scratch);
#endif
  const uint row = a_first_row + i;
  if (i < a_height && way == 0 && (y_members != 0 ? begin < end : row < y_height))
    y[(size_t)NUMBER_IN(y, row) * lanes + lane] = sum;
}
