// The edges from a frontier make their offers; see the host's AdvanceCall. advance.cl follows.

// `lengths` count on from launch to launch, and stood at `start` and `ghost_start` while the lists
// were empty. A vertex is in its list if its stamp is this `round`.
#define TARGET_PARAMETERS                                                                  \
  global Value *into, Value blank, uint own, global uint *stamps, uint round,              \
      global uint *changed, global uint *changed_ghosts, global uint *lengths, uint start, \
      uint ghost_start STEP_PARAMETERS
#define TARGET                                                              \
  into, blank, own, stamps, round, changed, changed_ghosts, lengths, start, \
      ghost_start STEP_ARGUMENTS

// A pull looks for the `members` of the frontier, or without them takes every edge. The rows have
// already `tried` so many entries.
#define ADVANCE_PARAMETERS                                                         \
  global const uint *frontier, uint count, global const uint *members, uint tried, \
      TARGET_PARAMETERS TERM_PARAMETERS
#define ADVANCE_ARGUMENTS frontier, count, members, tried, TARGET TERM_ARGUMENTS

#define ROW_OF(vertex) ((vertex) >> LANE_BITS)
#define IN_LANE_OF(vertex, row) ((row) << LANE_BITS | ((vertex) & ((1u << LANE_BITS) - 1)))

// Only an owner knows whether its vertex meets the condition.
bool is_open(uint vertex, TARGET_PARAMETERS) {
  if (FIRST && PEEK(&into[vertex]) != blank) return false;
  return vertex >= own || CONDITION(vertex);
}

void list_changed(uint vertex, TARGET_PARAMETERS) {
  if (vertex < own) {
    changed[atomic_inc(&lengths[0]) - start] = vertex;
  } else {
    changed_ghosts[atomic_inc(&lengths[1]) - ghost_start] = vertex;
  }
}

// Returns whether the vertex has taken the offer, as it does each of a sum.
bool combine(global Value* shared, Value value, Value blank) {
#if TAKE_sum
  return ATOMIC(add)(shared, value);
#elif TAKE_min
  return ATOMIC(min)(shared, value);
#elif TAKE_max
  return ATOMIC(max)(shared, value);
#elif TAKE_first
  return SWAP_IF(shared, blank, value) == blank;
#else
  for (Value old = PEEK(shared), seen;; old = seen) {
#if TAKE_bits
    const Value next = old | value;
    if (next == old) return false;
#else
    if (isnan(old)) return true;
    const Value next = fmax(old, value) + log1p(exp(-fabs(old - value)));
#endif
    if ((seen = SWAP_IF(shared, old, next)) == old) return true;
  }
#endif
}

void offer(uint vertex, Value value, TARGET_PARAMETERS) {
  if (!combine(&into[vertex], value, blank)) return;
  if (FIRST || (peek(&stamps[vertex]) != round && atomic_xchg(&stamps[vertex], round) != round))
    list_changed(vertex, TARGET);
}

kernel void accept(global const uint* vertices, global const Value* values, uint count,
                   TARGET_PARAMETERS) {
  const uint i = get_global_id(0);
  if (i < count && is_open(vertices[i], TARGET)) offer(vertices[i], values[i], TARGET);
}

kernel void mark_members(global const uint* frontier, uint count, global uint* members) {
  const uint i = get_global_id(0);
  if (i < count) atomic_or(&members[frontier[i] >> 5], bit_of(frontier[i]));
}

GROUP_KERNEL count_edges(PANEL_PARAMETERS, global const uint* frontier, uint count,
                         global Sum* edges) {
  local uint scratch[GROUP];
  const uint row =
      (get_global_id(0) < count ? ROW_OF(frontier[get_global_id(0)]) : NO_VERTEX) - first_row;
  sum_before(row < height ? offsets[row + 1] - offsets[row] : 0, scratch);
  if (get_local_id(0) == 0) add_to_global(edges, scratch[GROUP - 1]);
}

// Most rows get their first offer from one of their first entries, and need read no further.
kernel void pull_first(PANEL_PARAMETERS, ADVANCE_PARAMETERS) {
  const uint row = get_global_id(0);
  const uint to = first_row + row;
  if (row >= height || !is_open(to, TARGET)) return;
  for (uint at = offsets[row], end = min(at + tried, offsets[row + 1]); at < end; ++at) {
    if (members && !test_bit(members, neighbors[at])) continue;
    const Value value = term(neighbors[at], to, WEIGHT_AT(at), 0 TERM_ARGUMENTS);
    if (value == blank) continue;
    into[to] = value;
    list_changed(to, TARGET);
    return;
  }
}

void visit(uint item, uint neighbor, Weight weight, ADVANCE_PARAMETERS) {
  const uint from = frontier ? frontier[item] : IN_LANE_OF(item, neighbor);
  const uint to = frontier ? IN_LANE_OF(from, neighbor) : item;
  if (frontier ? !is_open(to, TARGET) : members && !test_bit(members, from)) return;
  const Value value = term(from, to, weight, 0 TERM_ARGUMENTS);
  if (value != blank) offer(to, value, TARGET);
}

#define ITEMS count
#define HAS_UNTRIED(row) ((row) < height && offsets[(row) + 1] - offsets[row] > tried)
#define VERTEX_OF(item)                                                                      \
  (frontier                                                         ? ROW_OF(frontier[item]) \
   : HAS_UNTRIED(ROW_OF(item) - first_row) && is_open(item, TARGET) ? ROW_OF(item)           \
                                                                    : NO_VERTEX)
#define VISIT(item, neighbor, entry) visit(item, neighbor, WEIGHT_AT(entry), ADVANCE_ARGUMENTS)
