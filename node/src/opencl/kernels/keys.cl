// Adds up weights by key; see the host's KeyCall. A work-item takes a short item alone, and lists
// the others for groups, each of which has a hash table in global memory.

#define NO_KEY 0xffffffffu

// Items of up to MEDIUM entries are listed from the front of `listed`, and the others from its
// back.
#define ITEM_PARAMETERS                                                                         \
  global const uint *starts, global const uint *lengths, global const uint *neighbors,          \
      global const Value *weights, uint count, global uint2 *listed, global uint *list_lengths, \
      RESULT_PARAMETERS TERM_PARAMETERS

#if MERGES
#define RESULT_PARAMETERS                                                                   \
  global const uint *members, global const uint *member_starts, global uint *merged_starts, \
      global uint *merged_lengths, global uint *merged_neighbors, global Value *merged_weights
#define FIRST_MEMBER(item) member_starts[item]
#define LENGTH_OF(item) merged_lengths[item]
#else
#define RESULT_PARAMETERS global const uint *members, global uint *best SCORE_PARAMETERS
#define FIRST_MEMBER(item) (item)
#define LENGTH_OF(item) lengths[members[item]]

#define COMPETE(key, its_score)                                        \
  {                                                                    \
    const Score offered = (its_score);                                 \
    if (offered > highest || (offered == highest && (key) < leader)) { \
      highest = offered;                                               \
      leader = (key);                                                  \
    }                                                                  \
  }
#endif

kernel void sum_short(ITEM_PARAMETERS) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const uint length = LENGTH_OF(item);
  if (length > SHORT) {
    const uint at =
        length <= MEDIUM ? atomic_inc(&list_lengths[0]) : count - 1 - atomic_inc(&list_lengths[1]);
    listed[at] = (uint2)(item, length);
    return;
  }
  uint keys[SHORT];
  Value sums[SHORT];
  uint found = 0;
  for (uint m = FIRST_MEMBER(item); m < FIRST_MEMBER(item + 1); ++m) {
    const uint to = members[m];
    for (uint at = starts[to], end = at + lengths[to]; at < end; ++at) {
      const uint key = term(neighbors[at], to, 0, 0 TERM_ARGUMENTS);
      if (key == NO_KEY) continue;
      uint k = 0;
      while (k < found && keys[k] != key) ++k;
      keys[k] = key;
      sums[k] = (k < found ? sums[k] : 0) + (weights ? weights[at] : 1);
      found += k == found;
    }
  }
#if MERGES
  merged_lengths[item] = found;
  for (uint k = 0; k < found; ++k) {
    merged_neighbors[merged_starts[item] + k] = keys[k];
    merged_weights[merged_starts[item] + k] = sums[k];
  }
#else
  const uint vertex = members[item];
  uint leader = best[vertex];
  Score highest = score(vertex, leader, 0 SCORE_ARGUMENTS);
  for (uint k = 0; k < found; ++k) COMPETE(keys[k], score(vertex, keys[k], sums[k] SCORE_ARGUMENTS))
  best[vertex] = leader;
#endif
}

// A free one is all zeros.
typedef struct {
  uint key_and_one;
  Sum sum;
} Slot;

void add_by_key(volatile global Slot* table, uint size, uint key, Value weight) {
  for (uint at = mul_hi(key * 0x9e3779b1u, size);; at = (at + 1) & (size - 1)) {
    const uint seen = atomic_cmpxchg(&table[at].key_and_one, 0, key + 1);
    if (seen != 0 && seen != key + 1) continue;
    if (sizeof(Value) == 4) {
      atomic_add(&table[at].sum.low, (uint)weight);
    } else {
      add_to_global(&table[at].sum, weight);
    }
    return;
  }
}

// For the items that have over `least` entries and up to `most`. No table is ever two thirds full.
kernel void sum_long(uint least, uint most, uint keys, global Slot* tables, uint capacity,
                     ITEM_PARAMETERS) {
#if MERGES
  local uint written;
#else
  local Score scores[LARGEST_GROUP];
  local uint leaders[LARGEST_GROUP];
#endif
  const uint id = get_local_id(0);
  const uint team = get_local_size(0);
  volatile global Slot* table = tables + (size_t)capacity * get_group_id(0);
  const uint items = list_lengths[most > MEDIUM];
  for (uint i = get_group_id(0); i < items; i += get_num_groups(0)) {
    const uint2 entry = listed[most > MEDIUM ? count - 1 - i : i];
    if (entry.y <= least || entry.y > most) continue;
    const uint item = entry.x;
    const uint size = floor_power_of_two(3 * min(entry.y, keys));
    const uint end_member = FIRST_MEMBER(item + 1);
    const uint lanes = max(team / floor_power_of_two(end_member - FIRST_MEMBER(item)),
                           min(team, entry.y > 64 * (end_member - FIRST_MEMBER(item)) ? 32u : 8u));
    for (uint m = FIRST_MEMBER(item) + id / lanes; m < end_member; m += team / lanes) {
      const uint to = members[m];
      // Most entries of a settled row have one key, which then takes few atomics.
      uint held = NO_KEY;
      Value sum = 0;
      for (uint at = starts[to] + id % lanes, end = starts[to] + lengths[to]; at < end;
           at += lanes) {
        const uint key = term(neighbors[at], to, 0, 0 TERM_ARGUMENTS);
        if (key == NO_KEY) continue;
        if (key != held && held != NO_KEY) add_by_key(table, size, held, sum);
        sum = (key == held ? sum : 0) + (weights ? weights[at] : 1);
        held = key;
      }
      if (held != NO_KEY) add_by_key(table, size, held, sum);
    }
#if MERGES
    if (id == 0) written = 0;
#else
    const uint vertex = members[item];
    uint leader = best[vertex];
    Score highest = score(vertex, leader, 0 SCORE_ARGUMENTS);
#endif
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (uint at = id; at < size; at += team) {
      const uint key = table[at].key_and_one - 1;
      if (key == NO_KEY) continue;
      const Value sum = (Value)upsample(table[at].sum.high, table[at].sum.low);
      table[at].key_and_one = 0;
      table[at].sum.low = 0;
      table[at].sum.high = 0;
#if MERGES
      const uint place = merged_starts[item] + atomic_inc(&written);
      merged_neighbors[place] = key;
      merged_weights[place] = sum;
#else
      COMPETE(key, score(vertex, key, sum SCORE_ARGUMENTS))
#endif
    }
#if MERGES
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0) merged_lengths[item] = written;
#else
    for (uint apart = team / 2; apart > 0; apart /= 2) {
      if (id >= apart && id < 2 * apart) {
        scores[id] = highest;
        leaders[id] = leader;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < apart) COMPETE(leaders[id + apart], scores[id + apart])
    }
    if (id == 0) best[vertex] = leader;
#endif
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
