// A Relaxation. A round selects a frontier among the vertices that wait, and goes over its edges
// twice: first to lower distances, and then, with those at rest, to take the parent from a request
// that has won.
//
// A vertex's stamp is 0 unless it waits, and then the round that last lowered its distance. One
// that must wait for long is PARKED, and so off the list that each round goes through.

#define PARKED 0xffffffffu
#define NO_KEY 0xffffffffu

// The host's Counters. The first are of one round.
#define WAITING 0
#define FRONTIER 1
#define REPEATS 2  // Those of the frontier that have been in one before.
#define NEAREST 3
#define LAST_KEY 4
#define TALLIES 5  // Two of advance.cl's, in a team.
#define ROUNDS 7   // Of a team's launch.
#define BUCKETS 8  // These two are the Window's.
#define PASSES 9
#define NEAREST_PARKED 10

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
  note_waiting(distance, counters);
  const uint stamp = atomic_xchg(&stamps[vertex], round);
  if (stamp == 0 || stamp == PARKED) waiting[atomic_inc(&counters[WAITING])] = vertex;
}

kernel void clear_distances(global Value* distances, uint count) {
  if (get_global_id(0) < count) distances[get_global_id(0)] = INFINITY;
}

void clear_round(global uint* counters) {
  counters[WAITING] = counters[FRONTIER] = counters[REPEATS] = 0;
  counters[TALLIES] = counters[TALLIES + 1] = 0;
  counters[NEAREST] = NO_KEY;
}

kernel void forget_waiting(global uint* stamps, global uchar* has_been_relaxed, uint count,
                           global uint* counters) {
  const uint vertex = get_global_id(0);
  if (vertex < count) stamps[vertex] = has_been_relaxed[vertex] = 0;
  if (vertex > 0) return;
  clear_round(counters);
  counters[BUCKETS] = as_uint(1.0f);
  counters[PASSES] = as_uint(0.0f);
  counters[NEAREST_PARKED] = NO_KEY;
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

kernel void unpark(uint count, STATE_PARAMETERS) {
  const uint vertex = get_global_id(0);
  if (vertex == 0) counters[NEAREST_PARKED] = NO_KEY;
  if (vertex >= count || stamps[vertex] != PARKED) return;
  stamps[vertex] = round;
  waiting[atomic_inc(&counters[WAITING])] = vertex;
  note_waiting(distances[vertex], counters);
}

// How many buckets a round takes at once, and how often the search has been through the graph.
typedef float2 Window;
#define BUCKETS_OF(window) (window).x
#define PASSES_OF(window) (window).y

Window window_in(global const uint* counters) {
  return (Window)(as_float(counters[BUCKETS]), as_float(counters[PASSES]));
}

void keep_window(Window window, global uint* counters) {
  counters[BUCKETS] = as_uint(BUCKETS_OF(window));
  counters[PASSES] = as_uint(PASSES_OF(window));
}

// After a round with so many `edges`. Buckets too small to fill the device go several at a time. A
// search that explodes has no time to take many, but one that stays thin does. One that does its
// work again and again has buckets that are far too wide.
Window window_after(Window last, uint edges, uint frontier, uint repeats, float per_edge) {
  const float buckets = BUCKETS_OF(last);
  const bool is_light = edges <= FILLING / 16;
  float next = buckets;
  if (frontier == 0) return last;
  if (!is_light && PASSES_OF(last) > 4 && repeats > frontier - frontier / 8) {
    next = max(buckets / 4, 1e-30f);
  } else if (buckets < 1) {
    next = min(1.1f * buckets, 1.0f);
  } else if (edges > 4 * FILLING) {
    next = clamp(buckets / 4, 1.0f, 32.0f);
  } else if (buckets >= 32) {
    next = clamp(buckets * (is_light ? 1.05f : 0.9f), 32.0f, 4096.0f);
  } else if (edges < FILLING) {
    next = min(2 * buckets, 32.0f);
  }
  return (Window)(next, PASSES_OF(last) + edges * per_edge);
}

// A `width` of 0 takes all that wait.
uint last_key_from(uint nearest, float width, float buckets) {
  if (width == 0) return NO_KEY;
  const float unit = max(width * min(buckets, 1.0f), FLT_MIN);
  const float end = (floor(as_float(nearest) / unit) + max(buckets, 1.0f)) * unit;
  return max(nearest, as_uint(min(end, as_float(nearest) + width * buckets)));
}

kernel void open_round(global uint* counters, uint edges, uint nearest, float width,
                       float per_edge) {
  if (get_global_id(0) > 0) return;
  const Window window =
      window_after(window_in(counters), edges, counters[FRONTIER], counters[REPEATS], per_edge);
  clear_round(counters);
  keep_window(window, counters);
  counters[LAST_KEY] = last_key_from(nearest, width, BUCKETS_OF(window));
}

#define SELECT_PARAMETERS                                                                        \
  global const uint *waited, uint count, global uchar *has_been_relaxed, global uint2 *requests, \
      global Value *lengths

// All of a group call this, for the vertices that have `waited` from `first` up to `count`. Each
// goes into the frontier, or waits on. `sums` has five items, which are the first counters'.
void select_among(uint first, uint last_key, bool parks, local uint* sums,
                  global uint* nearest_parked, SELECT_PARAMETERS, STATE_PARAMETERS) {
  const uint id = get_local_id(0);
  if (id < 5) sums[id] = id < NEAREST ? 0 : NO_KEY;
  barrier(CLK_LOCAL_MEM_FENCE);
  const bool has_vertex = first + id < count;
  const uint vertex = has_vertex ? waited[first + id] : 0;
  const Value distance = has_vertex ? distances[vertex] : 0;
  const bool is_due = has_vertex && key_of(distance) <= last_key;
  const bool is_parked = has_vertex && !is_due && parks && distance > 8 * as_float(last_key);
  uint at = 0;
  if (has_vertex && !is_parked) at = atomic_inc(&sums[is_due ? FRONTIER : WAITING]);
  if (has_vertex && !is_due) atomic_min(&sums[NEAREST + is_parked], key_of(distance));
  if (is_due && has_been_relaxed[vertex]) atomic_inc(&sums[REPEATS]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < NEAREST && sums[id] > 0) sums[id] = atomic_add(&counters[id], sums[id]);
  if (id >= NEAREST && id < 5 && sums[id] != NO_KEY)
    atomic_min(id == NEAREST ? &counters[NEAREST] : nearest_parked, sums[id]);
  const uint parent = is_due ? parents[vertex] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_due) {
    requests[sums[FRONTIER] + at] = (uint2)(vertex, parent);
    lengths[sums[FRONTIER] + at] = distance;
    stamps[vertex] = 0;
    has_been_relaxed[vertex] = 1;
  } else if (is_parked) {
    stamps[vertex] = PARKED;
  } else if (has_vertex) {
    waiting[sums[WAITING] + at] = vertex;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Fetching the parked ones back takes a pass over all vertices, so a short list keeps them.
bool is_long(uint waiting) {
  return waiting > FILLING / 16;
}

GROUP_KERNEL select_frontier(SELECT_PARAMETERS, STATE_PARAMETERS) {
  local uint sums[5];
  select_among(get_group_id(0) * GROUP, counters[LAST_KEY], is_long(count), sums,
               &counters[NEAREST_PARKED], waited, count, has_been_relaxed, requests, lengths,
               STATE);
}

// A round pushes from the frontier, or else so many vertices are `pulling` if they lie beyond the
// cutoff. `lengths` is then a copy of the distances, which stays the same for both passes.
#define ADVANCE_PARAMETERS                                                               \
  global const uint2 *requests, global const Value *lengths, Value cutoff, uint pulling, \
      STATE_PARAMETERS TERM_PARAMETERS
#define ADVANCE_ARGUMENTS requests, lengths, cutoff, pulling, STATE TERM_ARGUMENTS

void visit(uint item, global const uint* neighbor, Weight weight, ADVANCE_PARAMETERS) {
  if (pulling) {
    const Value through = term(*neighbor, item, weight, lengths[*neighbor] TERM_ARGUMENTS);
    if (through < lengths[item]) request(item, *neighbor, through, STATE);
  } else {
    const Value through = term(requests[item].x, *neighbor, weight, lengths[item] TERM_ARGUMENTS);
    if (through < cutoff) request(*neighbor, requests[item].x, through, STATE);
  }
}

#define ITEMS (pulling ? pulling : counters[FRONTIER])
#define VERTEX_OF(item) (!pulling ? requests[item].x : lengths[item] >= cutoff ? item : NO_VERTEX)
#define VISIT(item, neighbor, entry) visit(item, &neighbor, WEIGHT_AT(entry), ADVANCE_ARGUMENTS)
