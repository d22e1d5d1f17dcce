// Searches from many sources; see the host's BatchKernels. An item is a vertex of a batch, and has
// a work-item for each lane. A round marks the neighbours of the items that wait, lets those pull,
// and only then stores what they have found. So no distance needs an atomic.

#define WAITS 1u
#define FELL 2u
#define DUE 4u
#define WAITING_ITEMS 0
#define DUE_ITEMS 1

#define FOR_EACH_LANE(at, items) \
  for (uint at = get_global_id(0), end = LANES * (items); at < end; at += get_global_size(0))

kernel void clear_batches(uint items, global Value* distances, global uint* parents,
                          global uint* marks) {
  FOR_EACH_LANE(at, items) {
    distances[at] = INFINITY;
    if (parents) parents[at] = NO_VERTEX;
    if (at < items) marks[at] = 0;
  }
}

kernel void place_sources(global const uint* sources, uint batches, uint all,
                          global Value* distances, global uint* marks) {
  FOR_EACH_LANE(at, batches) {
    if (sources[at] == NO_VERTEX) continue;
    const uint item = at / LANES * all + sources[at];
    distances[item * LANES + at % LANES] = 0;
    marks[item] = WAITS | FELL;
  }
}

kernel void reset_count(global uint* counts, uint which) {
  if (get_global_id(0) == 0) counts[which] = 0;
}

kernel void list_waiting(global const uint* marks, uint items, global uint* waiting,
                         global uint* counts) {
  const uint item = get_global_id(0);
  if (item < items && (marks[item] & WAITS)) waiting[atomic_inc(&counts[WAITING_ITEMS])] = item;
}

kernel void mark_neighbors(PANEL_PARAMETERS, global const uint* waiting, uint count, uint all,
                           global uint* marks, global uint* due, global uint* counts) {
  FOR_EACH_LANE(at, count) {
    const uint item = waiting[at / LANES];
    const uint row = item % all - first_row;
    if (row >= height) continue;
    if (at % LANES == 0) atomic_and(&marks[item], ~WAITS);
    for (uint edge = offsets[row] + at % LANES; edge < offsets[row + 1]; edge += LANES) {
      const uint other = item - item % all + neighbors[edge];
      if (!(peek(&marks[other]) & DUE) && !(atomic_or(&marks[other], DUE) & DUE))
        due[atomic_inc(&counts[DUE_ITEMS])] = other;
    }
  }
}

kernel void pull(PANEL_PARAMETERS, global const uint* due, global const uint* counts, uint all,
                 global const Value* distances, global Value* found, global uint* finders) {
  FOR_EACH_LANE(at, counts[DUE_ITEMS]) {
    const uint item = due[at / LANES];
    const uint row = item % all - first_row;
    if (row >= height) continue;
    global const Value* lane = distances + (item - item % all) * LANES + at % LANES;
    Value least = INFINITY;
    uint finder = 0;
    for (uint edge = offsets[row]; edge < offsets[row + 1]; ++edge) {
      const Value through = lane[neighbors[edge] * LANES] + weights[edge];
      finder = through < least ? neighbors[edge] : finder;
      least = fmin(least, through);
    }
    found[at] = least;
    if (finders) finders[at] = finder;
  }
}

kernel void store_found(global const uint* due, global const Value* found,
                        global const uint* finders, global const long* indices,
                        global Value* distances, global uint* parents, global uint* marks,
                        global uint* waiting, global uint* counts) {
  FOR_EACH_LANE(at, peek(&counts[DUE_ITEMS])) {
    const uint item = due[at / LANES];
    const uint lane = item * LANES + at % LANES;
    if (at % LANES == 0) atomic_and(&marks[item], ~DUE);
    if (found[at] >= distances[lane]) continue;
    distances[lane] = found[at];
    if (parents) parents[lane] = indices[finders[at]];
    if (!(atomic_or(&marks[item], WAITS | FELL) & WAITS))
      waiting[atomic_inc(&counts[WAITING_ITEMS])] = item;
  }
}
