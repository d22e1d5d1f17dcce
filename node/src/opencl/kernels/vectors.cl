// Element-wise kernels over a semiring.

kernel void gather(global const Value* from, global const uint* places, uint first, uint count,
                   global Value* to) {
  const uint i = first + get_global_id(0);
  if (get_global_id(0) < count) to[i] = from[places[i]];
}

kernel void scatter(global const Value* from, global const uint* places, uint first, uint count,
                    uint adds, global Value* to) {
  if (get_global_id(0) >= count) return;
  const uint i = first + get_global_id(0);
  to[places[i]] = adds ? add(to[places[i]], from[i]) : from[i];
}

kernel void blend(uint scales, Value alpha, uint keeps, Value beta, global const Value* x,
                  global const uchar* mask, uint complement, global Value* y, uint count) {
  const uint i = get_global_id(0);
  if (i >= count || !allows(mask, complement, i)) return;
  const Value term = scales ? multiply(alpha, x[i]) : x[i];
  y[i] = keeps ? add(term, multiply(beta, y[i])) : term;
}

// Leaves one sum for each group.
GROUP_KERNEL reduce(global const Value* a, global const Value* b, global const uint* places,
                    uint count, global Value* sums) {
  local Value scratch[GROUP];
  Total total = {ZERO};
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
    add_to(&total, b == 0 ? a[i] : multiply(conjugate(a[i]), b[places == 0 ? i : places[i]]));
  }
  const Value sum = sum_lanes(total.sum, GROUP, scratch);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

#ifdef INTEGER
// Leaves, for each group, the "or" of the sizes of the values other than the zero.
GROUP_KERNEL bound_sizes(global const Value* a, uint count, global ulong* bounds) {
  local ulong scratch[GROUP];
  ulong bits = 0;
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
    if (a[i] != ZERO) bits |= abs(a[i]);
  }
  scratch[get_local_id(0)] = bits;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  for (uint id = 1; id < GROUP; ++id) bits |= scratch[id];
  bounds[get_group_id(0)] = bits;
}
#endif
