// How work-groups that run at the same time pass data to each other. The fences and plain reads of
// OpenCL 1.2 hold only within a group, so a program that WAITS is compiled as OpenCL 2 or 3.
//
// - All of a group call `finish_writes`, so that any one of them can release the writes of all.
// - `release_to_device` goes before the operation that tells another group of those writes.
// - `await_count` spins until a counter has a value, resets it, and acquires what was released.
// - `arrive_and_await` releases, adds 1 to a counter, spins until that has passed a value, and
//   acquires.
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
void arrive_and_await(global uint* counter, uint count) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(counter) : "memory");
  for (uint seen = count - 1; (int)(seen - count) < 0;)
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
}
#else
void release_to_device(void) {
  asm volatile("membar.gl;" : : : "memory");
}
void await_count(global uint* counter, uint count) {
  while (atomic_cmpxchg(counter, count, 0) != count) continue;
  release_to_device();
}
void arrive_and_await(global uint* counter, uint count) {
  release_to_device();
  increment_on_device(counter);
  while ((int)(load_on_device(counter) - count) < 0) continue;
  release_to_device();
}
#endif

#elif WAITS

#define AS_ATOMIC(word) (volatile global atomic_uint*)(word)
#define ON_DEVICE memory_order_relaxed, memory_scope_device

uint increment_on_device(global uint* word) {
  return atomic_fetch_add_explicit(AS_ATOMIC(word), 1u, ON_DEVICE);
}
void store_on_device(global uint* word, uint value) {
  atomic_store_explicit(AS_ATOMIC(word), value, ON_DEVICE);
}
uint load_on_device(global uint* word) {
  return atomic_load_explicit(AS_ATOMIC(word), ON_DEVICE);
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
void arrive_and_await(global uint* counter, uint count) {
  release_to_device();
  increment_on_device(counter);
  while ((int)(load_on_device(counter) - count) < 0) continue;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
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
