// What the kernels of the graph algorithms share.

// These read and write a word that other work-items use at the same time, where a stale value does
// no harm. A race detector cannot know that.
uint peek(global uint* word) {
#ifdef ATOMIC_READS_ONLY
  return atomic_or(word, 0);
#else
  return *word;
#endif
}

void poke(global uint* word, uint value) {
#ifdef ATOMIC_READS_ONLY
  atomic_xchg(word, value);
#else
  *word = value;
#endif
}

// The host's mix.
ulong mix_bits(ulong x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ul;
  x = (x ^ x >> 27) * 0x94d049bb133111ebul;
  return x ^ x >> 31;
}

kernel void fill_words(global uint* words, uint count, uint value) {
  if (get_global_id(0) < count) words[get_global_id(0)] = value;
}
