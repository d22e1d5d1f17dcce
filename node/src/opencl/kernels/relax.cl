// A Relaxation. A round goes over its requests twice: first to lower distances, and then, with
// those at rest, to take the parent from a request that has won.
//
// A vertex's stamp is 0 unless it waits, and then the round that last lowered its distance.

#define WAITING 0
#define FRONTIER 1
#define NEAREST 2

// Buckets are told apart in single precision, whose bits order as integers do.
uint key_of(Value distance) {
  return as_uint(convert_float_rtn(distance > 0 ? distance : 0));
}

void note_waiting(Value distance, global uint* counters) {
  if (key_of(distance) < peek(&counters[NEAREST])) atomic_min(&counters[NEAREST], key_of(distance));
}

#define STATE_PARAMETERS                                                                    \
  global Value *distances, global uint *parents, global uint *stamps, global uint *waiting, \
      global uint *counters, uint round, uint names_parents
#define STATE distances, parents, stamps, waiting, counters, round, names_parents

void request(uint vertex, uint parent, Value distance, STATE_PARAMETERS) {
  if (names_parents) {
    if (distances[vertex] == distance && stamps[vertex] == round) poke(&parents[vertex], parent);
    return;
  }
  if (!ATOMIC(min)(&distances[vertex], distance)) return;
  if (atomic_xchg(&stamps[vertex], round) == 0) waiting[atomic_inc(&counters[WAITING])] = vertex;
  note_waiting(distance, counters);
}

kernel void clear_distances(global Value* distances, uint count) {
  if (get_global_id(0) < count) distances[get_global_id(0)] = INFINITY;
}

kernel void reset_counters(global uint* counters) {
  if (get_global_id(0) <= NEAREST)
    counters[get_global_id(0)] = get_global_id(0) == NEAREST ? UINT_MAX : 0;
}

kernel void offer(global const uint2* requests, global const Value* lengths, uint count,
                  STATE_PARAMETERS) {
  const uint i = get_global_id(0);
  if (i < count) request(requests[i].x, requests[i].y, lengths[i], STATE);
}

kernel void resume(global const uint2* requests, uint count, STATE_PARAMETERS) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint vertex = waiting[i] = requests[i].x;
  stamps[vertex] = round;
  note_waiting(distances[vertex], counters);
  if (i == 0) counters[WAITING] = count;
}

// Those that waited go into the frontier, or wait on.
GROUP_KERNEL select_frontier(global const uint* waited, uint count, uint last_key,
                             global uint2* requests, global Value* lengths, STATE_PARAMETERS) {
  local uint scratch[4];
  const bool has_vertex = get_global_id(0) < count;
  const uint vertex = has_vertex ? waited[get_global_id(0)] : 0;
  const Value distance = has_vertex ? distances[vertex] : 0;
  const bool is_due = has_vertex && key_of(distance) <= last_key;
  const uint due_at = reserve(is_due, &counters[FRONTIER], scratch);
  const uint later_at = reserve(has_vertex && !is_due, &counters[WAITING], scratch + 2);
  if (is_due) {
    requests[due_at] = (uint2)(vertex, parents[vertex]);
    lengths[due_at] = distance;
    stamps[vertex] = 0;
  } else if (has_vertex) {
    waiting[later_at] = vertex;
    note_waiting(distance, counters);
  }
}

// A round pushes from the frontier, or else so many vertices are `pulling` if they lie beyond the
// cutoff. `lengths` is then a copy of the distances, which stays the same for both passes.
#define ADVANCE_PARAMETERS                                                               \
  global const uint2 *requests, global const Value *lengths, Value cutoff, uint pulling, \
      STATE_PARAMETERS TERM_PARAMETERS

void visit(uint item, global const uint* neighbor, Weight weight, ADVANCE_PARAMETERS) {
  if (pulling) {
    const Value through = term(*neighbor, item, weight, lengths[*neighbor] TERM_ARGUMENTS);
    if (through < lengths[item]) request(item, *neighbor, through, STATE);
  } else {
    const Value through = term(requests[item].x, *neighbor, weight, lengths[item] TERM_ARGUMENTS);
    if (through < cutoff) request(*neighbor, requests[item].x, through, STATE);
  }
}

#define ITEMS (pulling ? pulling : peek(&counters[FRONTIER]))
#define VERTEX_OF(item) (!pulling ? requests[item].x : lengths[item] >= cutoff ? item : NO_VERTEX)
#define VISIT(item, neighbor, entry) \
  visit(item, &neighbor, WEIGHT_AT(entry), requests, lengths, cutoff, pulling, STATE TERM_ARGUMENTS)
