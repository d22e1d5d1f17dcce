// The functions of skerry/semiring.hpp, for the type Value.

#if defined(COMPLEX)
Value plus(Value a, Value b) {
  return a + b;
}
Value times(Value a, Value b) {
  return (Value)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
Value conjugate(Value a) {
  return (Value)(a.x, -a.y);
}
#else
Value plus(Value a, Value b) {
#if defined(INTEGER)
  return as_long(as_ulong(a) + as_ulong(b));
#elif defined(BOOLEAN)
  return a | b;
#else
  return a + b;
#endif
}
Value times(Value a, Value b) {
#if defined(INTEGER)
  return as_long(as_ulong(a) * as_ulong(b));
#else
  return a * b;
#endif
}
Value conjugate(Value a) {
  return a;
}
Value lesser(Value a, Value b) {
  return a < b || a != a ? a : b;
}
Value greater(Value a, Value b) {
  return a > b || a != a ? a : b;
}
#endif

// The host's MaskView.
bool allows(global const uchar* mask, uint complement, uint i) {
  return mask == 0 || mask[i] != complement;
}

// All of a group call this. Each work-item that wants a place in a list gets one, for the price of
// one atomic operation on the list's length. `counters` has two items.
uint reserve(bool wanted, volatile global uint* length, volatile local uint* counters) {
  if (get_local_id(0) == 0) counters[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint own = wanted ? atomic_inc(&counters[0]) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) counters[1] = counters[0] == 0 ? 0 : atomic_add(length, counters[0]);
  barrier(CLK_LOCAL_MEM_FENCE);
  return counters[1] + own;
}
