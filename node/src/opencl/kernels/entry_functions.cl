// The host's EntryFunction on a strip, after expression.cl. A work-item has one entry.

#define FUNCTION_PARAMETERS \
  STRIP_PARAMETERS(a, Value), Value s, SIDE_PARAMETERS(second, const Value), uint by_row

#define EVALUATE_AT(at, result)                                              \
  uint number = at;                                                          \
  if (second != 0) {                                                         \
    const uint index = by_row ? a_first_row + ROW_OF(a, at) : a_columns[at]; \
    number = NUMBER_IN(second, index);                                       \
  }                                                                          \
  result = value_of_expression(a_values[at], (second != 0 ? second : a_values)[number], s)

kernel void apply_to_entries(FUNCTION_PARAMETERS, global Result* out) {
  const uint at = get_global_id(0);
  if (at >= a_entries) return;
  EVALUATE_AT(at, out[at]);
}

#ifdef SELECTS
kernel void flag_entries(FUNCTION_PARAMETERS, global uint* flags) {
  const uint at = get_global_id(0);
  if (at == a_entries) flags[at] = 0;
  if (at >= a_entries) return;
  EVALUATE_AT(at, flags[at]);
}
#endif

// For the entries that `locate` has found, at the places where they have been put.
kernel void combine_found(STRIP_PARAMETERS(a, Value), global const Value* b_values, Value s,
                          global const uint* places, global const uint* before, uint has_made_way,
                          global Result* out) {
  const uint at = get_global_id(0);
  if (at >= a_entries || (places[at] & FOUND) == 0) return;
  const uint place = places[at] & ~FOUND;
  out[has_made_way ? at + before[place] : before[at]] =
      value_of_expression(a_values[at], b_values[place], s);
}
