// The functions of a step, under the names that the host's StepProgram gives them.

#define OF_BOTH(x, y, choice)       \
  ({                                \
    const __auto_type step_x = (x); \
    const __auto_type step_y = (y); \
    choice ? step_y : step_x;       \
  })
#define step_sum(x, y) ((x) + (y))
#define step_min(x, y) OF_BOTH(x, y, step_y < step_x)
#define step_max(x, y) OF_BOTH(x, y, step_x < step_y)
#define step_abs(x)                 \
  ({                                \
    const __auto_type step_x = (x); \
    step_x < 0 ? -step_x : step_x;  \
  })
#define step_scramble mix_bits
#define peek_uchar(shared) (*(volatile global bool*)(shared))
#define poke_uchar(shared, value) (peek_uchar(shared) = (value))

// Halves the path as it goes.
uint step_find_root(global uint* parents, uint vertex) {
  while (true) {
    const uint parent = peek(&parents[vertex]);
    const uint grandparent = peek(&parents[parent]);
    if (grandparent == parent) return parent;
    poke(&parents[vertex], grandparent);
    vertex = grandparent;
  }
}

// A read may be stale, so a lost swap goes on from what it has seen. A parent need only be less
// than its child, and searching for the root again would cost more than it saves.
void step_unite(global uint* parents, uint a, uint b) {
  a = step_find_root(parents, a);
  b = step_find_root(parents, b);
  while (a != b) {
    const uint higher = max(a, b);
    b = min(a, b);
    const uint seen = atomic_cmpxchg(&parents[higher], higher, b);
    if (seen == higher) return;
    a = seen;
  }
}

// A race detector cannot know that a stale value does no harm.
#ifdef ATOMIC_READS_ONLY
#define READ_SHARED(Bits, swap) swap((global Bits*)shared, 0, 0)
#else
#define READ_SHARED(Bits, swap) (*(global const Bits*)shared)
#endif

// Stores `next` for as long as the `old` value gives way to it.
#define SWAP_WHILE(T, Bits, swap, gives_way, next)                                              \
  for (Bits seen = READ_SHARED(Bits, swap);;) {                                                 \
    const T old = as_##T(seen);                                                                 \
    if (!(gives_way)) return false;                                                             \
    if ((seen = swap((global Bits*)shared, as_##Bits(old), as_##Bits(next))) == as_##Bits(old)) \
      return true;                                                                              \
  }

#define ADD_WORDS(T, Bits, swap) atomic_add(shared, value)
#define ADD_BY_SWAPS(T, Bits, swap) SWAP_WHILE(T, Bits, swap, true, old + value)
#if PTX
#define ADD_WIDE_REALS(T, Bits, swap) \
  asm volatile("red.global.add.f64 [%0], %1;" : : "l"(shared), "d"(value))
#else
#define ADD_WIDE_REALS ADD_BY_SWAPS
#endif

// Many that swap at once would each fail many times, so integers of 32 bits have instructions of
// their own.
#define ORDER_WORDS(T, Bits, swap, beats, instruction) \
  return value beats peek_##T(shared) && value beats instruction(shared, value);
#define ORDER_BY_SWAPS(T, Bits, swap, beats, instruction) \
  SWAP_WHILE(T, Bits, swap, value beats old, value)

#if PTX
#define PTX_atomic_min "atom.global.min.u64 %0, [%1], %2;"
#define PTX_atomic_max "atom.global.max.u64 %0, [%1], %2;"
#define ORDER_WIDE_WORDS(T, Bits, swap, beats, instruction)              \
  if (!(value beats peek_##T(shared))) return false;                     \
  T old;                                                                 \
  asm volatile(PTX_##instruction : "=l"(old) : "l"(shared), "l"(value)); \
  return value beats old;
#else
#define ORDER_WIDE_WORDS ORDER_BY_SWAPS
#endif

// Those that return a bool say whether this call has stored its value.
#define DEFINE_ATOMICS(T, Bits, swap, add, order)                                            \
  T peek_##T(global const T* shared) {                                                       \
    return as_##T(READ_SHARED(Bits, swap));                                                  \
  }                                                                                          \
  bool poke_##T(global T* shared, T value) {                                                 \
    SWAP_WHILE(T, Bits, swap, true, value)                                                   \
  }                                                                                          \
  bool atomic_min_##T(global T* shared, T value) {                                           \
    order(T, Bits, swap, <, atomic_min)                                                      \
  }                                                                                          \
  bool atomic_max_##T(global T* shared, T value){                                            \
      order(T, Bits, swap, >, atomic_max)} T swap_if_##T(global T* shared, T old, T value) { \
    return as_##T(swap((global Bits*)shared, as_##Bits(old), as_##Bits(value)));             \
  }                                                                                          \
  bool atomic_add_##T(global T* shared, T value) {                                           \
    add(T, Bits, swap);                                                                      \
    return true;                                                                             \
  }

#if PTX
// Only a hub's value is likely to be wanted again while it is in the first cache.
uint read_far_4(global const void* from, bool is_hub) {
  if (is_hub) return *(global const uint*)from;
  uint word;
  asm("ld.global.cg.u32 %0, [%1];" : "=r"(word) : "l"(from));
  return word;
}

ulong read_far_8(global const void* from, bool is_hub) {
  if (is_hub) return *(global const ulong*)from;
  ulong word;
  asm("ld.global.cg.u64 %0, [%1];" : "=l"(word) : "l"(from));
  return word;
}
#endif
