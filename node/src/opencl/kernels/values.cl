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
// By Smith's method, which squares no part.
Value quotient(Value a, Value b) {
  if (b.y == 0) return a / b.x;
  const bool turns = fabs(b.x) < fabs(b.y);
  const Value top = turns ? (Value)(a.y, -a.x) : a;
  const Value bottom = turns ? (Value)(b.y, -b.x) : b;
  const Value ratio = (Value)(1, -bottom.y / bottom.x);
  return times(top, ratio) / (bottom.x - bottom.y * ratio.y);
}
#elif defined(RECORD)
#define conjugate(a) (a)
#else
Value plus(Value a, Value b) {
#if defined(INTEGER)
  return (Value)((ulong)a + (ulong)b);
#elif defined(BOOLEAN)
  return a | b;
#else
  return a + b;
#endif
}
Value times(Value a, Value b) {
#if defined(INTEGER)
  return (Value)((ulong)a * (ulong)b);
#else
  return a * b;
#endif
}
Value conjugate(Value a) {
  return a;
}
#ifdef REAL
#define IS_NAN isnan
#else
#define IS_NAN(a) false
#endif
Value lesser(Value a, Value b) {
  return a < b || IS_NAN(a) ? a : b;
}
Value greater(Value a, Value b) {
  return a > b || IS_NAN(a) ? a : b;
}
#endif

// The host's MaskView.
bool allows(global const uchar* mask, uint complement, uint i) {
  return mask == 0 || mask[i] != complement;
}
