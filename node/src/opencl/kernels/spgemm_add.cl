// Adds the terms of a product to rows whose columns are known, and drops those that have no place.

#define ADD_PARAMETERS                                                         \
  ROWS_PARAMETERS, global const Value *a_values, global const Value *b_values, \
      global const uint *offsets, global const uint *columns, global Value *values

#define TERM(k, at) (a_values == 0 ? b_values[at] : multiply(a_values[k], b_values[at]))

kernel void add_short_rows(ADD_PARAMETERS) {
  if (get_global_id(0) >= listed) return;
  const uint i = lists[first_listed + get_global_id(0)];
  for (uint k = a_offsets[first_row + i]; k < a_offsets[first_row + i + 1]; ++k) {
    for (uint at = b_offsets[a_columns[k]]; at < b_offsets[a_columns[k] + 1]; ++at) {
      const uint to = position_in(columns, offsets[i], offsets[i + 1], b_columns[at]);
      if (to != ABSENT) values[to] = add(values[to], TERM(k, at));
    }
  }
}

GROUP_KERNEL add_rows(ADD_PARAMETERS) {
  local uint keys[WORDS];
  const uint i = lists[first_listed + get_group_id(0)];
  const KnownRow row = load_row(offsets, columns, i, keys);
  FOR_SHARE_OF_TERMS(i, columns, row.first, row.end, k, at) {
    const uint to = locate(&row, b_columns[at]);
    if (to != ABSENT) add_atomically(&values[to], TERM(k, at));
  }
}
