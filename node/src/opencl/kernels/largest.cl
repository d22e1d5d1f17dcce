// Flags the largest entries of each row. A work-item goes through one row, with a heap of the best
// so far that has the worst of those on top. The heap lies at the row's own offset.

typedef struct {
  global const uint* columns;
  global const Value* values;
  global const long* keys;
  global const ulong* keys_members;
  global const uint* keys_before;
} Contest;

bool beats(const Contest* contest, uint first, uint second) {
  const Value a = contest->values[first];
  const Value b = contest->values[second];
  if (IS_NAN(a) != IS_NAN(b)) return IS_NAN(a);
  if (a < b || a > b) return a > b;
  return KEY_IN(contest->keys, contest->columns[first]) <
         KEY_IN(contest->keys, contest->columns[second]);
}

void sink(const Contest* contest, global uint* heap, uint count, uint place, uint entry) {
  for (uint child; (child = 2 * place + 1) < count; place = child) {
    if (child + 1 < count && beats(contest, heap[child], heap[child + 1])) ++child;
    if (beats(contest, heap[child], entry)) break;
    heap[place] = heap[child];
  }
  heap[place] = entry;
}

kernel void flag_largest(STRIP_PARAMETERS(a, Value), SIDE_PARAMETERS(keys, const long), uint count,
                         global uint* heaps, global uint* flags) {
  const uint row = get_global_id(0);
  if (row == a_height) flags[a_entries] = 0;
  if (row >= a_height) return;
  const uint begin = a_offsets[row];
  const uint end = a_offsets[row + 1];
  for (uint at = begin; at < end; ++at) flags[at] = end - begin <= count;
  if (end - begin <= count || count == 0) return;

  const Contest contest = {a_columns, a_values, keys, keys_members, keys_before};
  global uint* heap = heaps + begin;
  for (uint place = count; place-- > 0;) sink(&contest, heap, count, place, begin + place);
  for (uint at = begin + count; at < end; ++at) {
    if (beats(&contest, at, heap[0])) sink(&contest, heap, count, 0, at);
  }
  for (uint place = 0; place < count; ++place) flags[heap[place]] = 1;
}
