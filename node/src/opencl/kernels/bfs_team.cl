// Thin levels on a single rank, one after another in one launch. A team takes a level in one step,
// and in a second one the runs that it has cut from long rows. The thinnest levels are not worth a
// meeting, so its first group takes those alone.

#if WAITS

#define ALONE_EDGES GROUP
#define LONGEST_SHARED 512  // Longer rows are cut into runs.
#define BATCH 4             // Edges that a work-item has under way at once.
#define KEPT (8 * GROUP)

// What the team gathers during a step. It goes round three of these: one is being read, one
// filled, and one cleared.
typedef struct {
  uint queued;
  uint edges;
  uint runs;
  uint begin;  // These two are of levels that one group has taken alone.
  int depth;
} Gains;

// A group's part of a step. Its rows lie back to back.
typedef struct {
  uint rows_and_edges;
  uint found;
  uint found_edges;
  uint first_queued;
  uint starts[GROUP];
  uint shifts[GROUP];  // From there to the entries.
  Label parents[GROUP];
  uint places[KEPT];
} Part;

#define EDGE_BITS 21

// One atomic sum gives a row both its number and its start, so the starts ascend without a scan.
void take_row(local Part* part, uint2 bounds, Label parent) {
  const uint before = atomic_add(&part->rows_and_edges, (1u << EDGE_BITS) + bounds.y - bounds.x);
  const uint number = before >> EDGE_BITS;
  const uint start = before - (number << EDGE_BITS);
  part->starts[number] = start;
  part->shifts[number] = bounds.x - start;
  part->parents[number] = parent;
}

void take_vertex(const Search* search, const Shard* shard, local Part* part, global Gains* gains,
                 global Run* runs, uint place) {
  const uint slot = slot_of(search->columns, place);
  if (!contains(search->columns, place)) return;
  const uint2 bounds = bounds_of(shard, slot);
  if (bounds.y - bounds.x <= LONGEST_SHARED) {
    take_row(part, bounds, search->labels[slot]);
    return;
  }
  uint next = atomic_add(&gains->runs, (bounds.y - bounds.x + RUN - 1) / RUN);
  for (uint begin = bounds.x; begin < bounds.y; begin += RUN) {
    const Run run = {begin, min(bounds.y, begin + RUN), slot};
    runs[next++] = run;
  }
}

// Looking at a bit first saves most atomics, but makes a work-item wait twice.
void push_part(const Search* search, const Shard* shard, local Part* part, global Gains* gains,
               uint end, int depth, bool looks_first) {
  const uint count = part->rows_and_edges >> EDGE_BITS;
  const uint edges = part->rows_and_edges - (count << EDGE_BITS);
  for (uint first = get_local_id(0); first < edges; first += BATCH * GROUP) {
    uint numbers[BATCH];
    uint rows[BATCH];
    uint words[BATCH];
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) {
      const uint edge = first + k * GROUP;
      uint number = 0;
      for (uint left = edge < edges ? count : 0; left > 1; left -= left / 2)
        number += part->starts[number + left / 2] <= edge ? left / 2 : 0;
      numbers[k] = number;
      rows[k] = edge < edges ? shard->entries[part->shifts[number] + edge] : ELSEWHERE;
    }
#pragma unroll
    for (uint k = 0; k < BATCH; ++k)
      words[k] = rows[k] == ELSEWHERE ? ~0u : looks_first ? search->visited[rows[k] >> 5] : 0;
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) {
      if ((words[k] & bit_of(rows[k])) == 0)
        words[k] = atomic_or(&search->visited[rows[k] >> 5], bit_of(rows[k]));
    }
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) {
      if ((words[k] & bit_of(rows[k])) != 0) continue;
      search->parents[rows[k]] = part->parents[numbers[k]];
      if (search->with_levels) search->levels[rows[k]] = depth;
      const uint at = atomic_inc(&part->found);
      if (at < KEPT) {
        part->places[at] = rows[k];
      } else {
        search->queue[end + atomic_inc(&gains->queued)] = rows[k];
        atomic_add(&part->found_edges, search->degrees[rows[k]]);
      }
    }
  }
}

// All of a group call this. It queues what it has found after `end`.
void queue_part(const Search* search, local Part* part, global Gains* gains, uint end) {
  const uint id = get_local_id(0);
  const uint kept = min(part->found, (uint)KEPT);
  if (id == GROUP - 1 && kept > 0) part->first_queued = end + atomic_add(&gains->queued, kept);
  uint edges = 0;
  for (uint i = id; i < kept; i += GROUP) edges += search->degrees[part->places[i]];
  if (edges > 0) atomic_add(&part->found_edges, edges);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = id; i < kept; i += GROUP) search->queue[part->first_queued + i] = part->places[i];
  if (id != 0) return;
  if (part->found_edges > 0) atomic_add(&gains->edges, part->found_edges);
  part->rows_and_edges = part->found = part->found_edges = 0;
}

GROUP_KERNEL push_thin_levels(TEAM_PARAMETERS, SEARCH_PARAMETERS, SHARD_PARAMETERS,
                              global Run* runs, LEVEL_PARAMETERS) {
  const Search search = SEARCH;
  const Shard shard = SHARD;
  local uint scratch[2];
  local Next next;
  local Part part;
  const uint id = get_local_id(0);
  if (id == 0) part.rows_and_edges = part.found = part.found_edges = 0;
  Team team = join_team(team_words, next_team_words, scratch);
  Level level = {begin, team.rank < team.size ? end : begin, edges, depth};
  Tally tally = {0, 0};
  Gains so_far = {0};  // In this level.
  for (uint step = 0; is_thin(&level, thin_edges, last_depth); step = (step + 1) % 3) {
    global Gains* gains = (global Gains*)notes_of(&team) + step;
    if (leads(&team)) ((global Gains*)notes_of(&team))[(step + 1) % 3] = (Gains){0};

    const bool is_alone = level.edges <= ALONE_EDGES && level.end - level.begin <= GROUP;
    push_levels_alone(&search, &shard, &next, &level, &tally,
                      is_alone && team.rank == 0 ? min((uint)ALONE_EDGES, thin_edges) : 0,
                      is_alone && team.rank == 0 ? last_depth : 0);
    if (is_alone && leads(&team))
      *gains = (Gains){level.end, level.edges, 0, level.begin, level.depth};

    // Neighbours in the queue have rows of like length, so they go to different groups.
    const uint count = is_alone ? 0 : so_far.runs > 0 ? so_far.runs : level.end - level.begin;
    const uint queued = level.end + so_far.queued;
    for (uint base = team.rank; base < count; base += team.size * GROUP) {
      const uint i = base + id * team.size;
      if (i < count && so_far.runs > 0) {
        take_row(&part, (uint2)(runs[i].begin, runs[i].end), labels[runs[i].slot]);
      } else if (i < count) {
        take_vertex(&search, &shard, &part, gains, runs, queue[level.begin + i]);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      push_part(&search, &shard, &part, gains, queued, level.depth,
                level.edges > team.size * GROUP);
      barrier(CLK_LOCAL_MEM_FENCE);
      queue_part(&search, &part, gains, queued);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    meet(&team, true);

    const Gains gained = *gains;
    if (is_alone) {
      level = (Level){gained.begin, gained.queued, gained.edges, gained.depth};
    } else if (gained.runs > 0) {
      so_far = gained;
    } else {
      close_level(&level, &tally, queued + gained.queued, so_far.edges + gained.edges);
      so_far = (Gains){0};
    }
  }
  if (team.rank == 0) report(counters, &level, tally, end);
}

#else

GROUP_KERNEL push_thin_levels(TEAM_PARAMETERS, SEARCH_PARAMETERS, SHARD_PARAMETERS,
                              global Run* runs, LEVEL_PARAMETERS) {
  const Search search = SEARCH;
  const Shard shard = SHARD;
  local Next next;
  Level level = {begin, end, edges, depth};
  Tally tally = {0, 0};
  push_levels_alone(&search, &shard, &next, &level, &tally, thin_edges, last_depth);
  report(counters, &level, tally, end);
}

#endif
