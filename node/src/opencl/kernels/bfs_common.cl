// What the kernels of a search share: its state, and how a work-group records what it finds.
// The host's bfs_kernels.hpp says what each array and each kernel means.

typedef LABEL Label;

#define UNREACHED (-1)
#define ELSEWHERE 0xffffffffu

typedef struct {
  uint row;
  Label parent;
} Discovery;

typedef struct {
  Sum found_edges;
  Sum examined;
  Sum settled_edges;
  uint settled;
  uint found;
  uint queued;
  uint frontier_begin;
  uint frontier_edges;
  int depth;
} Counters;

typedef struct {
  global uint* visited;
  global Label* parents;
  global int* levels;
  global uint* queue;
  global Discovery* outbox;
  global uint* posted;
  global Counters* counters;
  global const uint* degrees;
  global const Label* labels;
  IndexSet rows;
  IndexSet columns;
  uint row_shift;
  uint places;
  uint first_own_row;
  uint with_levels;
  int depth;
  uint listed;
} Search;

#define SEARCH_PARAMETERS                                                                      \
  global uint *visited, global Label *parents, global int *levels, global uint *queue,         \
      global Discovery *outbox, global uint *posted, global Counters *counters,                \
      global const uint *degrees, global const Label *labels, global const ulong *row_members, \
      global const uint *rows_before, global const ulong *column_members,                      \
      global const uint *columns_before, uint row_shift, uint places, uint first_own_row,      \
      uint with_levels, int depth, uint listed
#define SEARCH                                                                           \
  {                                                                                      \
    visited, parents, levels, queue, outbox, posted, counters, degrees, labels,          \
        {row_members, rows_before}, {column_members, columns_before}, row_shift, places, \
        first_own_row, with_levels, depth, listed                                        \
  }

Label label_of(const Search* search, uint column) {
  return search->labels[slot_of(search->columns, column)];
}

// Gives a newly visited row its parent, here or through the outbox. True if the row is our own.
bool adopt(const Search* search, uint row, Label parent) {
  const uint piece = row >> search->row_shift;
  const uint first_row = piece << search->row_shift;
  if (first_row != search->first_own_row) {
    const uint slot = search->rows.before[first_row >> 6] + atomic_inc(&search->posted[piece]);
    // A rank whose device has failed sends empty bitmaps, after which rows are offered again.
    if (slot >= search->rows.before[(first_row + search->places) >> 6]) return false;
    search->outbox[slot].row = row;
    search->outbox[slot].parent = parent;
    return false;
  }
  search->parents[row - first_row] = parent;
  if (search->with_levels) search->levels[row - first_row] = search->depth;
  return true;
}

// One work-item's counts.
typedef struct {
  ulong found_edges;
  ulong examined;
} Tally;

// One work-group's, with the places that it will queue. They reach the shared counters in one step.
#define STAGED (2 * GROUP)
typedef struct {
  Sum found_edges;
  Sum examined;
  uint found;
  uint first_queued;
  uint places[STAGED];
} Stage;

void open_stage(local Stage* stage) {
  if (get_local_id(0) == 0) {
    stage->found_edges.low = stage->found_edges.high = 0;
    stage->examined.low = stage->examined.high = 0;
    stage->found = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

void record(const Search* search, local Stage* stage, Tally* tally, uint row, Label parent) {
  if (!adopt(search, row, parent) || !search->listed) return;
  const uint place = row - search->first_own_row;
  tally->found_edges += search->degrees[place];
  const uint i = atomic_inc(&stage->found);
  if (i < STAGED) {
    stage->places[i] = place;
  } else {
    search->queue[atomic_inc(&search->counters->queued)] = place;
  }
}

// Adds the group's counts to the search's.
void close_counts(global Counters* counters, local Stage* stage, Tally tally) {
  add_to_local(&stage->found_edges, tally.found_edges);
  add_to_local(&stage->examined, tally.examined);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    add_to_global(&counters->found_edges, value_of(stage->found_edges));
    add_to_global(&counters->examined, value_of(stage->examined));
    if (stage->found > 0) atomic_add(&counters->found, stage->found);
  }
}

void close_stage(const Search* search, local Stage* stage, Tally tally) {
  close_counts(search->counters, stage, tally);
  const uint staged = min(stage->found, (uint)STAGED);
  if (get_local_id(0) == 0 && staged > 0) {
    stage->first_queued = atomic_add(&search->counters->queued, staged);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < staged; i += GROUP) {
    search->queue[stage->first_queued + i] = stage->places[i];
  }
}
