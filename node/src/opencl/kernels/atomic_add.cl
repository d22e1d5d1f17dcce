// Adds to a value that other work-items add to as well, by swapping its Bits with SWAP. The two
// parts of a complex value are added one after the other.

typedef union {
  Value value;
  Bits bits[sizeof(Value) > sizeof(Bits) ? 2 : 1];
} Parts;

Bits first_guess(volatile global Bits* word) {
#ifdef ATOMIC_READS_ONLY
  return 0;
#else
  return *word;
#endif
}

void add_atomically(global Value* sum, Value term) {
#if PTX && defined(PLAIN_REAL_SUM)
  asm volatile("red.global.add.f64 [%0], %1;" : : "l"(sum), "d"(term));
#elif defined(BOOLEAN)
  const uint shift = 8 * ((size_t)sum & 3);
  volatile global Bits* word = (volatile global Bits*)(sum - shift / 8);
  for (Bits old = first_guess(word), seen;; old = seen) {
    const Bits next = (old & ~(255u << shift)) | (Bits)add((Value)(old >> shift), term) << shift;
    if ((seen = SWAP(word, old, next)) == old) return;
  }
#else
  for (uint part = 0; part < sizeof(Value) / sizeof(Bits); ++part) {
    volatile global Bits* word = (volatile global Bits*)sum + part;
    Parts parts = {ZERO};
    for (Bits old = first_guess(word), seen;; old = seen) {
      parts.bits[part] = old;
      parts.value = add(parts.value, term);
      if ((seen = SWAP(word, old, parts.bits[part])) == old) break;
    }
  }
#endif
}
