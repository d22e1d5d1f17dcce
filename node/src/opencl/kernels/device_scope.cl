// How work-groups that run at the same time pass data to each other. The fences and plain reads of
// OpenCL 1.2 hold only within a group, so a program that WAITS is compiled as OpenCL 2 or 3.
//
//   finish_writes      all of a group call it, so that any one of them can release the writes of
//   all release_to_device  goes before the operation that tells another group of those writes
//   await_count        spins until a counter has a value, resets it, and acquires what was released
//
// The others are relaxed atomic operations.

#if WAITS && PTX

// NVIDIA's OpenCL C has no scopes, and its assembly language has had them since Volta. Its atomics
// and volatile reads go past the group's own cache.
uint increment_on_device(global uint* word) {
  return atomic_inc(word);
}
void store_on_device(global uint* word, uint value) {
  atomic_xchg(word, value);
}
uint load_on_device(global uint* word) {
  return *(volatile global uint*)word;
}
void finish_writes(void) {
  barrier(CLK_GLOBAL_MEM_FENCE);
}
#if PTX >= 7
void release_to_device(void) {
  asm volatile("fence.acq_rel.gpu;" : : : "memory");
}
void await_count(global uint* counter, uint count) {
  for (uint seen = ~count; seen != count;) {
    asm volatile("atom.acquire.gpu.global.cas.b32 %0, [%1], %2, 0;"
                 : "=r"(seen)
                 : "l"(counter), "r"(count)
                 : "memory");
  }
}
#else
void release_to_device(void) {
  asm volatile("membar.gl;" : : : "memory");
}
void await_count(global uint* counter, uint count) {
  while (atomic_cmpxchg(counter, count, 0) != count) continue;
  asm volatile("membar.gl;" : : : "memory");
}
#endif

#elif WAITS

#define ATOMIC(word) (volatile global atomic_uint*)(word)
#define ON_DEVICE memory_order_relaxed, memory_scope_device

uint increment_on_device(global uint* word) {
  return atomic_fetch_add_explicit(ATOMIC(word), 1u, ON_DEVICE);
}
void store_on_device(global uint* word, uint value) {
  atomic_store_explicit(ATOMIC(word), value, ON_DEVICE);
}
uint load_on_device(global uint* word) {
  return atomic_load_explicit(ATOMIC(word), ON_DEVICE);
}
void finish_writes(void) {
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
}
void release_to_device(void) {
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
}
void await_count(global uint* counter, uint count) {
  while (load_on_device(counter) != count) continue;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
  store_on_device(counter, 0);
}

#endif

// One work-item asks which share of a launch its group takes. Groups that wait go in the order in
// which they start, so that all they wait for have started. The counter is left at 0.
uint take_ticket(global uint* counter) {
#if WAITS
  const uint ticket = increment_on_device(counter);
  if (ticket + 1 == get_num_groups(0)) store_on_device(counter, 0);
  return ticket;
#else
  return get_group_id(0);
#endif
}
