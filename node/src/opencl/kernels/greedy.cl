// Colouring and independent sets; see the host's GreedyKernels.

#define OPEN 0x80000000u
#define TICKET 0
#define MADE 1
#define FIRST_OPEN 2

// Priorities come from a counting sort by the guessed priority, after which each key counts the
// smaller ones with the same guess.
#define KEY_PARAMETERS                                                                    \
  global const uint *by_class, uint count, global const uint *class_starts, uint classes, \
      global const long *indices, ulong salt

ulong key_of(uint i, KEY_PARAMETERS, uint* guess) {
  const ulong key = mix_bits(salt + (ulong)indices[by_class[i]]);
  const uint kind = last_at_most(class_starts, 0, classes, i);
  *guess =
      class_starts[kind] + mul_hi((uint)(key >> 32), class_starts[kind + 1] - class_starts[kind]);
  return key;
}

// Stage 0 counts, stage 1 sorts once the counts are scanned, and stage 2 gives out the priorities.
kernel void assign_priorities(KEY_PARAMETERS, uint stage, global uint* starts,
                              global uint* arrivals, global ulong* keys, global uint* order,
                              global uint* states) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  uint guess;
  const ulong key = key_of(i, by_class, count, class_starts, classes, indices, salt, &guess);
  if (stage == 0) {
    arrivals[i] = atomic_inc(&starts[guess]);
  } else if (stage == 1) {
    keys[starts[guess] + arrivals[i]] = key;
  } else {
    uint priority = starts[guess];
    for (uint at = starts[guess]; at < starts[guess + 1]; ++at) priority += keys[at] < key;
    order[priority] = by_class[i];
    states[by_class[i]] = OPEN + priority;
  }
}

#if WAITS
#define fresh_state load_on_device
#define publish_state store_on_device
#else
#define fresh_state peek
#define publish_state atomic_xchg
#endif

// A team of `lanes` serves each priority, and marks the colours that it meets in 64 bits for each
// lane. A lane reads again only the stretch in which it has met earlier neighbours that were open.
//
// If it WAITS, a group takes its priorities from a ticket counter, so that all it waits for have
// started. Otherwise a vertex that is held up is left for the next launch.
GROUP_KERNEL choose(PANEL_PARAMETERS, global const uint* order, uint first_priority, uint count,
                    uint lanes, uint own, global uint* states, global uint* counters) {
  local uint marks[2 * GROUP];
  local uint held[GROUP];
  local uint least[GROUP];
  local uint ticket;
  local uint goes_on;
  const uint id = get_local_id(0);
  if (id == 0) ticket = take_ticket(&counters[TICKET]);
  marks[2 * id] = marks[2 * id + 1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint lane = id & (lanes - 1);
  const uint team = id - lane;
  const uint item = ticket * (GROUP / lanes) + id / lanes;
  const uint priority = first_priority + item;
  const uint vertex = item < count ? order[priority] : NO_VERTEX;
  const uint row = vertex - first_row;
  bool is_open = vertex < own && row < height && peek(&states[vertex]) >= OPEN;
  const uint first = is_open ? offsets[row] + lane : 0;
  const uint end = is_open ? offsets[row + 1] : 0;
  uint from = first;
  uint to = end;
  uint first_color = 0;
  uint passes = 0;
  do {
    held[id] = 0;
    least[id] = UINT_MAX;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (id == 0) goes_on = 0;
    uint next_from = to;
    uint next_to = 0;
    for (uint at = from; is_open && at < to; at += lanes) {
      // A hub's members are likeliest to be among its last neighbours.
      const uint other = neighbors[COLORS ? at : end - 1 - (at - offsets[row])];
      const uint state = passes == 0 ? peek(&states[other]) : fresh_state(&states[other]);
      const uint color = state - first_color;
      if (color < (COLORS ? 64 * lanes : 1)) {
        atomic_or(&marks[2 * team + color / 32], bit_of(color));
        if (!COLORS) break;
      } else if (state - OPEN < priority) {
        next_from = min(next_from, at);
        next_to = at + 1;
        if (!WAITS) break;
      }
    }
    from = next_from;
    to = next_to;
    ++passes;
    if (from < to) atomic_or(&held[team], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    const bool is_beside_member = !COLORS && marks[2 * team] != 0;
    const bool is_ready = is_open && (held[team] == 0 || is_beside_member);
    const uint word = 2 * id + (marks[2 * id] == UINT_MAX);
    if (is_ready && marks[word] != UINT_MAX)
      atomic_min(&least[team], 32 * (word - 2 * team) + lowest_bit(~marks[word]));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_ready && least[team] != UINT_MAX) {
      if (lane == 0) publish_state(&states[vertex], first_color + least[team]);
      is_open = false;
    } else if (is_ready) {
      marks[2 * id] = marks[2 * id + 1] = 0;
      first_color += 64 * lanes;
      from = first;
      to = end;
    }
    is_open = is_open && (WAITS || is_ready);
    if (is_open && lane == 0) atomic_or(&goes_on, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (goes_on);
}

// Lists the choices that are new.
kernel void report(global const uint* order, uint first_priority, uint count, uint own,
                   global const uint* states, global uint* reported, global uint* counters,
                   global uint2* made) {
  const uint priority = first_priority + get_global_id(0);
  if (get_global_id(0) >= count || order[priority] >= own || reported[priority]) return;
  const uint vertex = order[priority];
  if (states[vertex] >= OPEN) {
    atomic_max(&counters[FIRST_OPEN], ~priority);
    return;
  }
  made[atomic_inc(&counters[MADE])] = (uint2)(vertex, states[vertex]);
  reported[priority] = 1;
}

kernel void hear(global const uint2* choices, uint count, global uint* states) {
  if (get_global_id(0) < count) states[choices[get_global_id(0)].x] = choices[get_global_id(0)].y;
}

kernel void finish_choices(global const uint* places, uint count, global const uint* states,
                           global uint* choices) {
  if (get_global_id(0) < count) choices[get_global_id(0)] = states[places[get_global_id(0)]];
}
