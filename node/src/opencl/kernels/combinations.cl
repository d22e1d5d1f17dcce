// The host's Combination, with up to four terms and four inner products. Absent vectors are null,
// and come last.

#define TERM(k) Value constant##k, uint over##k, uint under##k, global const Value *x##k
#define COEFFICIENT(k) coefficient(constant##k, table[over##k], table[under##k])

Value coefficient(Value factor, Value over, Value under) {
#ifdef COMPLEX
  return under.x == 0 && under.y == 0 ? (Value)(0) : times(factor, quotient(over, under));
#else
  return under == 0 ? 0 : factor * (over / under);
#endif
}

// Leaves a sum for each of the `products` and each group.
GROUP_KERNEL combine(global Value* y, uint count, global const Value* table, TERM(0), TERM(1),
                     TERM(2), TERM(3), global const Value* weights, global const Value* w0,
                     global const Value* w1, global const Value* w2, global const Value* w3,
                     uint products, global Value* sums) {
  local Value scratch[4][GROUP];
  const Value c0 = COEFFICIENT(0);
  const Value c1 = COEFFICIENT(1);
  const Value c2 = COEFFICIENT(2);
  const Value c3 = COEFFICIENT(3);
  Total totals[4] = {{ZERO}, {ZERO}, {ZERO}, {ZERO}};
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
    Value value = x0 != 0 ? times(c0, x0[i]) : y[i];
    if (x1 != 0) value += times(c1, x1[i]);
    if (x2 != 0) value += times(c2, x2[i]);
    if (x3 != 0) value += times(c3, x3[i]);
    if (weights != 0) value = times(weights[i], value);
    if (x0 != 0) y[i] = value;
    if (w0 != 0) add_to(&totals[0], times(conjugate(w0 == y ? value : w0[i]), value));
    if (w1 != 0) add_to(&totals[1], times(conjugate(w1[i]), value));
    if (w2 != 0) add_to(&totals[2], times(conjugate(w2[i]), value));
    if (w3 != 0) add_to(&totals[3], times(conjugate(w3[i]), value));
  }

  // One tree for all four, since PoCL loops forever on barriers under a condition.
  const uint id = get_local_id(0);
  scratch[0][id] = totals[0].sum;
  scratch[1][id] = totals[1].sum;
  scratch[2][id] = totals[2].sum;
  scratch[3][id] = totals[3].sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint apart = GROUP / 2; apart > 0; apart /= 2) {
    for (uint k = 0; id < apart && k < products; ++k) scratch[k][id] += scratch[k][id + apart];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint k = id; k < products; k += GROUP)
    sums[k * get_num_groups(0) + get_group_id(0)] = scratch[k][0];
}

// The same for up to two terms and one product, in few enough registers to fill a GPU. A `rider`
// gets a multiple of the old y.
GROUP_KERNEL combine_few(global Value* y, uint count, global const Value* table, TERM(0), TERM(1),
                         global const Value* weights, global const Value* w, Value constant2,
                         uint over2, uint under2, global Value* rider, global Value* sums) {
  local Value scratch[GROUP];
  const Value c0 = COEFFICIENT(0);
  const Value c1 = COEFFICIENT(1);
  const Value c2 = COEFFICIENT(2);
  Total total = {ZERO};
  for (uint at = get_global_id(0); at < count; at += get_global_size(0)) {
    const Value first = x0 != 0 ? x0[at] : y[at];
    const Value second = x1 != 0 ? x1[at] : ZERO;
    const Value weight = weights != 0 ? weights[at] : ZERO;
    const Value other = w != 0 && w != y ? w[at] : ZERO;
    const Value ridden = rider != 0 ? rider[at] : ZERO;
    Value value = x0 != 0 ? times(c0, first) : first;
    if (x1 != 0) value += times(c1, second);
    if (weights != 0) value = times(weight, value);
    if (x0 != 0) y[at] = value;
    if (rider != 0) rider[at] = ridden + times(c2, first);
    if (w != 0) add_to(&total, times(conjugate(w == y ? value : other), value));
  }
  const Value sum = sum_lanes(total.sum, w != 0 ? GROUP : 1, scratch);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

// A group for each inner product.
GROUP_KERNEL enter_sums(global const Value* sums, uint count, uint first, global Value* table) {
  local Value scratch[GROUP];
  Value own = ZERO;
  for (uint i = get_local_id(0); i < count; i += GROUP) own += sums[get_group_id(0) * count + i];
  const Value sum = sum_lanes(own, GROUP, scratch);
  if (get_local_id(0) == 0) table[first + get_group_id(0)] = sum;
}
