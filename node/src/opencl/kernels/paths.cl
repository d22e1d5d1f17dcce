// Shortest paths. A step goes over its ways twice: first to lower distances, and then, with those
// at rest, to make the start of a way that won the parent.
//
// A vertex's stamp is 0 unless it waits, and then the step that last lowered its distance.

#define WAITING 0
#define FRONTIER 1
#define NEAREST 2

typedef union {
  Value value;
  Bits bits;
} Distance;

// Buckets are told apart in single precision, whose bits order as integers do.
uint key_of(Value distance) {
  return as_uint(convert_float_rtn(distance > 0 ? distance : 0));
}

void note_waiting(Value distance, global uint* counters) {
  if (key_of(distance) < peek(&counters[NEAREST])) atomic_min(&counters[NEAREST], key_of(distance));
}

Value extended(Value distance, Value weight) {
  const Value sum = distance + weight;
  if (!ROUNDS_UP) return sum;
  const Value part = sum - distance;
  return (distance - (sum - part)) + (weight - part) > 0 ? nextafter(sum, (Value)INFINITY) : sum;
}

#define STATE_PARAMETERS                                                                    \
  global Value *distances, global uint *parents, global uint *stamps, global uint *waiting, \
      global uint *counters, uint step, uint names_parents
#define STATE distances, parents, stamps, waiting, counters, step, names_parents

void try_way(uint vertex, uint parent, Value distance, STATE_PARAMETERS) {
  if (names_parents) {
    if (distances[vertex] == distance && stamps[vertex] == step) poke(&parents[vertex], parent);
    return;
  }
  global Bits* word = (global Bits*)&distances[vertex];
  const Distance offered = {distance};
#ifdef ATOMIC_READS_ONLY
  Distance known = {INFINITY};
#else
  Distance known = {distances[vertex]};
#endif
  while (distance < known.value) {
    const Bits expected = known.bits;
    known.bits = SWAP(word, expected, offered.bits);
    if (known.bits != expected) continue;
    if (atomic_xchg(&stamps[vertex], step) == 0) waiting[atomic_inc(&counters[WAITING])] = vertex;
    note_waiting(distance, counters);
    return;
  }
}

kernel void clear_paths(global Value* distances, uint count) {
  if (get_global_id(0) < count) distances[get_global_id(0)] = INFINITY;
}

kernel void reset_counters(global uint* counters) {
  if (get_global_id(0) <= NEAREST)
    counters[get_global_id(0)] = get_global_id(0) == NEAREST ? UINT_MAX : 0;
}

kernel void offer(global const uint2* ways, global const Value* lengths, uint count,
                  STATE_PARAMETERS) {
  const uint i = get_global_id(0);
  if (i < count) try_way(ways[i].x, ways[i].y, lengths[i], STATE);
}

kernel void resume(global const uint2* ways, uint count, STATE_PARAMETERS) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint vertex = waiting[i] = ways[i].x;
  stamps[vertex] = step;
  note_waiting(distances[vertex], counters);
  if (i == 0) counters[WAITING] = count;
}

// Those that waited go into the frontier, or wait on.
GROUP_KERNEL select_frontier(global const uint* waited, uint count, uint last_key,
                             global uint2* ways, global Value* lengths, STATE_PARAMETERS) {
  local uint scratch[4];
  const bool has_vertex = get_global_id(0) < count;
  const uint vertex = has_vertex ? waited[get_global_id(0)] : 0;
  const Value distance = has_vertex ? distances[vertex] : 0;
  const bool is_due = has_vertex && key_of(distance) <= last_key;
  const uint due_at = reserve(is_due, &counters[FRONTIER], scratch);
  const uint later_at = reserve(has_vertex && !is_due, &counters[WAITING], scratch + 2);
  if (is_due) {
    ways[due_at] = (uint2)(vertex, parents[vertex]);
    lengths[due_at] = distance;
    stamps[vertex] = 0;
  } else if (has_vertex) {
    waiting[later_at] = vertex;
    note_waiting(distance, counters);
  }
}

kernel void finish_paths(global const uint* places, uint count, global const Value* distances,
                         global const uint* parents, global const long* labels,
                         global Value* tree_distances, global long* tree_parents) {
  const uint position = get_global_id(0);
  if (position >= count) return;
  const uint place = places[position];
  tree_distances[position] = distances[place];
  tree_parents[position] = distances[place] < INFINITY ? labels[parents[place]] : -1;
}

// A step pushes from the frontier, or else so many vertices are `pulling` if they lie beyond the
// cutoff. `lengths` is then a copy of the distances, which stays the same for both passes.
#define ADVANCE_PARAMETERS                                                                         \
  global const uint2 *ways, global const Value *lengths, Value weight, Value cutoff, uint pulling, \
      STATE_PARAMETERS

void visit(uint item, global const uint* neighbor, Value edge, ADVANCE_PARAMETERS) {
  if (pulling) {
    const Value through = lengths[*neighbor] + edge;
    if (through < lengths[item]) try_way(item, *neighbor, through, STATE);
  } else {
    const Value through = extended(lengths[item], edge);
    if (through < cutoff) try_way(*neighbor, ways[item].x, through, STATE);
  }
}

#define ITEMS (pulling ? pulling : peek(&counters[FRONTIER]))
#define VERTEX_OF(item) (!pulling ? ways[item].x : lengths[item] >= cutoff ? item : NO_VERTEX)
#define VISIT(item, neighbor, entry)                                                       \
  visit(item, &neighbor, weights ? weights[entry] : weight, ways, lengths, weight, cutoff, \
        pulling, STATE)
