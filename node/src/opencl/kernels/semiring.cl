// A semiring's operations, from the host's ZERO, ADD and MULTIPLY.

Value add(Value a, Value b) {
  return ADD;
}

Value multiply(Value a, Value b) {
  return MULTIPLY;
}

// A running sum of many terms. Ordinary floats would lose digits, so each term makes up for the
// rounding of the one before, by Kahan's method.
typedef struct {
  Value sum;
  Value lost;
} Total;

void add_to(Total* total, Value term) {
#ifdef FLOAT_SUM
  const Value owed = term + total->lost;
  const Value sum = total->sum + owed;
  total->lost = isfinite(sum) ? owed - (sum - total->sum) : 0;
  total->sum = sum;
#else
  total->sum = add(total->sum, term);
#endif
}

// All of a group call this. The first of each run of `lanes` work-items, a power of two, gets their
// sum.
Value sum_lanes(Value own, uint lanes, local Value* scratch) {
  const uint id = get_local_id(0);
  for (uint apart = lanes / 2; apart > 0; apart /= 2) {
    scratch[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((id & (lanes - 1)) < apart) own = add(own, scratch[id + apart]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return own;
}

kernel void clear(global Value* y, uint first, uint count) {
  if (get_global_id(0) < count) y[first + get_global_id(0)] = ZERO;
}
