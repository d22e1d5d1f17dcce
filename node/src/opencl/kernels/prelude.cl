// Begins every program: bitmaps, wide sums, and the layouts of a block and of a panel.

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

// Bitmaps are the host's 64-bit words, read as 32-bit ones.
uint bit_of(uint i) {
  return 1u << (i & 31);
}

bool test_bit(global const uint* bitmap, uint i) {
  return (bitmap[i >> 5] & bit_of(i)) != 0;
}

// Sets a bit. True for the one work-item that changed it.
bool claim_bit(volatile global uint* bitmap, uint i) {
#ifndef ATOMIC_READS_ONLY
  // Bits are never cleared here, so a stale read is harmless. A race detector cannot know that.
  if ((bitmap[i >> 5] & bit_of(i)) != 0) return false;
#endif
  return (atomic_or(&bitmap[i >> 5], bit_of(i)) & bit_of(i)) == 0;
}

uint lowest_bit(uint word) {
  return 31 - clz(word & -word);
}

uint floor_power_of_two(uint x) {
  return 1u << (31 - clz(max(x, 1u)));
}

// A 64-bit sum kept by 32-bit atomics. It is whole once all adders have finished.
typedef struct {
  uint low;
  uint high;
} Sum;

#define DEFINE_ADD_TO(name, space)                                                     \
  void name(volatile space Sum* sum, ulong amount) {                                   \
    if (amount == 0) return;                                                           \
    const uint low = (uint)amount;                                                     \
    const uint high = (uint)(amount >> 32) + (atomic_add(&sum->low, low) + low < low); \
    if (high != 0) atomic_add(&sum->high, high);                                       \
  }
DEFINE_ADD_TO(add_to_local, local)
DEFINE_ADD_TO(add_to_global, global)

ulong value_of(Sum sum) {
  return upsample(sum.high, sum.low);
}

// The host's IndexSet.
typedef struct {
  global const ulong* members;
  global const uint* before;
} IndexSet;

bool contains(IndexSet set, uint i) {
  return (set.members[i >> 6] >> (i & 63) & 1) != 0;
}

uint slot_of(IndexSet set, uint i) {
  return set.before[i >> 6] + (uint)popcount(set.members[i >> 6] & (((ulong)1 << (i & 63)) - 1));
}

// The host's Shard.
typedef struct {
  global const uint* offsets;
  global const uint* entries;
  uint first_row;
  uint end_row;
  uint first_slot;
} Shard;

#define SHARD_PARAMETERS                                                                \
  global const uint *offsets, global const uint *entries, uint first_row, uint end_row, \
      uint first_slot
#define SHARD \
  { offsets, entries, first_row, end_row, first_slot }

bool covers(const Shard* shard, uint row) {
  return row >= shard->first_row && row < shard->end_row;
}

// Where a stored row's entries begin (x) and end (y).
uint2 bounds_of(const Shard* shard, uint slot) {
  return (uint2)(shard->offsets[slot - shard->first_slot],
                 shard->offsets[slot - shard->first_slot + 1]);
}

// The host's ResidentPanel: its columns are the neighbours, and its values the weights.
#ifndef Weight
#define Weight Value
#endif
#define PANEL_PARAMETERS                                                                  \
  global const uint *offsets, global const uint *neighbors, global const Weight *weights, \
      uint first_row, uint height, uint first_column
#define PANEL offsets, neighbors, weights, first_row, height, first_column

// The last of ascending[first, end) that is at most `value`, as the first must be.
uint last_at_most(global const uint* ascending, uint first, uint end, uint value) {
  for (uint left = end - first; left > 1; left -= left / 2) {
    if (ascending[first + left / 2] <= value) first += left / 2;
  }
  return first;
}

// All of a group call this. Returns the sum of the numbers of the work-items before this one, and
// leaves the sum of all in the last of `scratch`, which is as long as the group.
uint sum_before(uint own, local uint* scratch) {
  const uint id = get_local_id(0);
  uint sum = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint apart = 1;; apart *= 2) {
    scratch[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (apart == GROUP) return sum - own;
    if (id >= apart) sum += scratch[id - apart];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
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
