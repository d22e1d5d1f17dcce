// Levels that one work-group runs one after another, with barriers where there would be launches,
// and levels on a stencil.

// A level as the group sees it: its frontier is [begin, end) of the queue.
typedef struct {
  uint begin;
  uint end;
  uint edges;
  int depth;  // Of the vertices that it will find.
} Level;

// What the group gathers during a level.
typedef struct {
  uint queued;
  uint edges;
} Next;

#define LEVEL_PARAMETERS uint begin, uint end, uint edges, uint thin_edges, int last_depth

bool is_thin(const Level* level, uint thin_edges, int last_depth) {
  return level->begin < level->end && level->edges <= thin_edges && level->depth <= last_depth;
}

void open_level(const Level* level, local Next* next) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    next->queued = level->end;
    next->edges = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

void enqueue(const Search* search, const Level* level, local Next* next, uint place, Label parent) {
  search->parents[place] = parent;
  if (search->with_levels) search->levels[place] = level->depth;
  search->queue[atomic_inc(&next->queued)] = place;
}

void close_level(Level* level, Tally* tally, uint queued, uint edges) {
  tally->examined += level->edges;
  tally->found_edges += edges;
  level->begin = level->end;
  level->end = queued;
  level->edges = edges;
  ++level->depth;
}

void report(global Counters* counters, const Level* level, Tally tally, uint first_found) {
  if (get_local_id(0) != 0) return;
  add_to_global(&counters->found_edges, tally.found_edges);
  add_to_global(&counters->examined, tally.examined);
  counters->found += level->end - first_found;
  counters->queued += level->end - first_found;
  counters->frontier_begin = level->begin;
  counters->frontier_edges = level->edges;
  counters->depth = level->depth - 1;
}

// All of one group call this.
void push_levels_alone(const Search* search, const Shard* shard, local Next* next, Level* level,
                       Tally* tally, uint thin_edges, int last_depth) {
  while (is_thin(level, thin_edges, last_depth)) {
    open_level(level, next);
    const uint count = level->end - level->begin;
    const uint lanes = min((uint)GROUP, floor_power_of_two(max((uint)GROUP, level->edges) / count));
    uint found_edges = 0;
    for (uint i = level->begin + get_local_id(0) / lanes; i < level->end; i += GROUP / lanes) {
      const uint place = search->queue[i];
      if (!contains(search->columns, place)) continue;
      const uint slot = slot_of(search->columns, place);
      const uint2 bounds = bounds_of(shard, slot);
      for (uint edge = bounds.x + get_local_id(0) % lanes; edge < bounds.y; edge += lanes) {
        const uint row = shard->entries[edge];
        if (!claim_bit(search->visited, row)) continue;
        found_edges += search->degrees[row];
        enqueue(search, level, next, row, search->labels[slot]);
      }
    }
    if (found_edges > 0) atomic_add(&next->edges, found_edges);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    close_level(level, tally, next->queued, next->edges);
  }
}

// The vertex that a step of the stencil leads to, if it is new. No other vertex takes the same
// step to it, so its parent alone can mark it as visited, with no atomics.
uint step_from(const Search* search, global const uint* masks, uint source, uint number, int step) {
  if ((masks[source] >> number & 1) == 0) return ELSEWHERE;
  return search->parents[source + step] == UNREACHED ? source + step : ELSEWHERE;
}

kernel void step_thin_levels(SEARCH_PARAMETERS, global const uint* masks, global const int* steps,
                             uint step_count, LEVEL_PARAMETERS) {
  const Search search = SEARCH;
  local Next next;
  Level level = {begin, end, edges, depth};
  Tally tally = {0, 0};
  while (is_thin(&level, thin_edges, last_depth)) {
    open_level(&level, &next);
    for (uint number = 0; number < step_count; ++number) {
      for (uint i = level.begin + get_local_id(0); i < level.end; i += get_local_size(0)) {
        const uint target = step_from(&search, masks, queue[i], number, steps[number]);
        if (target != ELSEWHERE) enqueue(&search, &level, &next, target, queue[i]);
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    close_level(&level, &tally, next.queued, (next.queued - level.end) * step_count);
  }
  report(counters, &level, tally, end);
}

GROUP_KERNEL take_step(SEARCH_PARAMETERS, global const uint* masks, uint number, int step,
                       uint first, uint count) {
  const Search search = SEARCH;
  local Stage stage;
  open_stage(&stage);
  Tally tally = {0, 0};
  if (get_global_id(0) < count) {
    const uint source = queue[first + get_global_id(0)];
    const uint target = step_from(&search, masks, source, number, step);
    tally.examined = masks[source] >> number & 1;
    if (target != ELSEWHERE) record(&search, &stage, &tally, target, source);
  }
  close_stage(&search, &stage, tally);
}
