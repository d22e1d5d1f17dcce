// Element-wise kernels for the host's EXPRESSION, whose value AS_RESULT converts.

Result value_of_expression(OPERANDS, Operand s) {
  return AS_RESULT(EXPRESSION);
}

Result value_at(global const Value* a, global const Value* b, global const uint* places, Value s,
                uint i) {
  return value_of_expression(a[i], b == 0 ? a[i] : b[places == 0 ? i : places[i]], s);
}

kernel void evaluate(global const Value* a, global const Value* b, global const uint* places,
                     uint count, Value s, global Result* out) {
  const uint i = get_global_id(0);
  if (i < count) out[i] = value_at(a, b, places, s, i);
}

#ifdef SELECTS
GROUP_KERNEL select_entries(global const Value* a, global const Value* b, global const uint* places,
                            uint count, Value s, global uint* out_places, global Value* out_values,
                            global uint* length) {
  local uint counters[2];
  const uint i = get_global_id(0);
  const bool chosen = i < count && value_at(a, b, places, s, i);
  const uint to = reserve(chosen, length, counters);
  if (!chosen) return;
  out_places[to] = places == 0 ? i : places[i];
  out_values[to] = a[i];
}
#endif
