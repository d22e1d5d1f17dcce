// The top-down step. A few work-items take each frontier vertex. Those with many edges cut them
// into runs instead, which a second launch deals over the whole device.

typedef struct {
  uint begin;
  uint end;
  uint slot;
} Run;

void push_edges(const Search* search, local Stage* stage, Tally* tally, global const uint* rows,
                uint begin, uint end, uint stride, Label parent) {
  for (uint edge = begin; edge < end; edge += stride) {
    ++tally->examined;
    const uint row = rows[edge];
    if (claim_bit(search->visited, row)) record(search, stage, tally, row, parent);
  }
}

uint first_edge_from(global const uint* rows, uint2 edges, uint place_mask, uint first_place) {
  while (edges.x < edges.y) {
    const uint middle = edges.x + (edges.y - edges.x) / 2;
    if ((rows[middle] & place_mask) < first_place) {
      edges.x = middle + 1;
    } else {
      edges.y = middle;
    }
  }
  return edges.x;
}

// Launches alternate between the two `run_counts`, so that each can clear the next one's.
GROUP_KERNEL push_columns(SEARCH_PARAMETERS, SHARD_PARAMETERS, global const uint* list, uint first,
                          uint count, uint lanes, uint first_place, global Run* runs,
                          global uint* run_counts, uint parity) {
  const Search search = SEARCH;
  const Shard shard = SHARD;
  local Stage stage;
  local uint first_runs[GROUP];
  open_stage(&stage);
  if (get_global_id(0) == 0) run_counts[parity ^ 1] = 0;

  const uint team = get_local_id(0) / lanes;
  const uint lane = get_local_id(0) % lanes;
  const uint i = get_group_id(0) * (GROUP / lanes) + team;
  uint2 edges = 0;
  uint slot = 0;
  if (i < count && covers(&shard, list[first + i]) && contains(search.columns, list[first + i])) {
    slot = slot_of(search.columns, list[first + i]);
    edges = bounds_of(&shard, slot);
    if (first_place > 0) {
      edges.x = first_edge_from(entries, edges, (1u << row_shift) - 1, first_place);
    }
  }
  const uint length = edges.y - edges.x;
  const uint run_count = length > max((uint)SHORT_ROW, 4 * lanes) ? (length + RUN - 1) / RUN : 0;
  if (run_count > 0 && lane == 0) first_runs[team] = atomic_add(&run_counts[parity], run_count);
  barrier(CLK_LOCAL_MEM_FENCE);

  Tally tally = {0, 0};
  for (uint r = lane; r < run_count; r += lanes) {
    const Run run = {edges.x + r * RUN, min(edges.y, edges.x + (r + 1) * RUN), slot};
    runs[first_runs[team] + r] = run;
  }
  if (run_count == 0 && length > 0) {
    push_edges(&search, &stage, &tally, entries, edges.x + lane, edges.y, lanes, labels[slot]);
  }
  close_stage(&search, &stage, tally);
}

GROUP_KERNEL push_runs(SEARCH_PARAMETERS, global const uint* rows, global const Run* runs,
                       global const uint* run_counts, uint parity) {
  const Search search = SEARCH;
  local Stage stage;
  open_stage(&stage);
  const uint lanes = min(GROUP, 32);
  const uint count = run_counts[parity];
  Tally tally = {0, 0};
  for (uint r = get_global_id(0) / lanes; r < count; r += get_global_size(0) / lanes) {
    const Run run = runs[r];
    push_edges(&search, &stage, &tally, rows, run.begin + get_local_id(0) % lanes, run.end, lanes,
               labels[run.slot]);
  }
  close_stage(&search, &stage, tally);
}

GROUP_KERNEL accept(SEARCH_PARAMETERS, global const Discovery* inbox, uint first, uint count,
                    global const uint* settled, uint first_own_column, uint keep_smallest) {
  const Search search = SEARCH;
  local Stage stage;
  open_stage(&stage);
  Tally tally = {0, 0};
  if (get_global_id(0) < count) {
    const uint row = inbox[first + get_global_id(0)].row;
    const Label parent = inbox[first + get_global_id(0)].parent;
    const uint place = row - first_own_row;
    if (claim_bit(visited, row)) {
      record(&search, &stage, &tally, row, parent);
    } else if (keep_smallest && place < places && !test_bit(settled, first_own_column + place)) {
      parents[place] = min(parents[place], parent);
    }
  }
  close_stage(&search, &stage, tally);
}

// `lanes` work-items share each row, which comes from the queue if `own` and else from the outbox.
GROUP_KERNEL minimize_parents(SEARCH_PARAMETERS, SHARD_PARAMETERS, global const uint* settled,
                              uint own, uint first, uint count, uint lanes) {
  const Search search = SEARCH;
  const Shard shard = SHARD;
  local Stage stage;
  local Label smallest[GROUP];
  open_stage(&stage);

  const uint lane = get_local_id(0) % lanes;
  const uint i = get_group_id(0) * (GROUP / lanes) + get_local_id(0) / lanes;
  const uint row = i >= count ? ELSEWHERE
                   : own      ? first_own_row + queue[first + i]
                              : outbox[first + i].row;
  global Label* parent = 0;
  Tally tally = {0, 0};
  if (covers(&shard, row)) {
    parent = own ? &parents[row - first_own_row] : &outbox[first + i].parent;
    Label least = *parent;
    const uint2 edges = bounds_of(&shard, slot_of(search.rows, row));
    for (uint edge = edges.x + lane; edge < edges.y; edge += lanes) {
      ++tally.examined;
      if (test_bit(settled, entries[edge])) least = min(least, label_of(&search, entries[edge]));
    }
    smallest[get_local_id(0)] = least;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (parent != 0 && lane == 0) {
    Label least = smallest[get_local_id(0)];
    for (uint other = 1; other < lanes; ++other) {
      least = min(least, smallest[get_local_id(0) + other]);
    }
    *parent = least;
  }
  close_counts(counters, &stage, tally);
}
