// Atomic sums that keep their digits. Each hub has a remainder, with what the rounding of its entry
// of y has lost so far. Only ordinary floats have hubs.

#define HUB_PARAMETERS \
  global const ulong *hub_members, global const uint *hubs_before, global float *remainders
#define HUBS hub_members, hubs_before, remainders

#ifdef FLOAT_SUM
// Returns what the rounding has lost, by Knuth's two-sum.
float add_with_remainder(global float* sum, float term) {
  volatile global Bits* word = (volatile global Bits*)sum;
  for (Bits old = first_guess(word), seen;; old = seen) {
    const float next = as_float(old) + term;
    if ((seen = SWAP(word, old, as_uint(next))) != old) continue;
    const float taken = next - as_float(old);
    return isfinite(next) ? (as_float(old) - (next - taken)) + (term - taken) : 0;
  }
}

// Each term takes the remainder along, which so stays small. Whoever displaces another's remainder
// with its own goes on with that.
void add_to_hub(global float* sum, float term, global float* remainder) {
  float lost = add_with_remainder(sum, term + atomic_xchg(remainder, 0.0f));
  while (lost != 0) {
    lost = atomic_xchg(remainder, lost);
    if (lost != 0) lost += atomic_xchg(remainder, 0.0f);
  }
}

kernel void settle_hubs(global const uint* hubs, uint count, global float* remainders,
                        global float* y) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  y[hubs[i]] += remainders[i];
  remainders[i] = 0;
}
#endif

void add_to_entry(global Value* y, uint i, Value term, HUB_PARAMETERS) {
#ifdef FLOAT_SUM
  const IndexSet hubs = {hub_members, hubs_before};
  if (remainders && contains(hubs, i)) {
    add_to_hub(&y[i], term, &remainders[slot_of(hubs, i)]);
    return;
  }
#endif
  add_atomically(&y[i], term);
}
