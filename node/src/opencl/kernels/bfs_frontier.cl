// The start and the end of a search, and the passes over its bitmaps between levels.

// A search on a stencil marks visits by parents, so the first `cleared` of those are reset too.
GROUP_KERNEL start(SEARCH_PARAMETERS, global uint* settled, uint row_words, uint column_words,
                   uint pieces, uint cleared, uint root_place, long root_label) {
  const bool here = root_place != ELSEWHERE;
  const uint root_row = first_own_row + root_place;
  const uint first = get_global_id(0);
  const uint stride = get_global_size(0);
  for (uint i = first; i < row_words; i += stride) {
    visited[i] = here && i == root_row >> 5 ? bit_of(root_row) : 0;
  }
  for (uint i = first; i < column_words; i += stride) settled[i] = 0;
  for (uint i = first; i < pieces; i += stride) posted[i] = 0;
  for (uint i = first; i < cleared; i += stride) {
    if (i != root_place) parents[i] = UNREACHED;
  }
  if (first != 0) return;
  const Counters fresh = {
      {here ? degrees[root_place] : 0, 0}, {0, 0}, {0, 0}, 0, here, here, 0, 0, 0};
  *counters = fresh;
  if (!here) return;
  queue[0] = root_place;
  parents[root_place] = (Label)root_label;
  levels[root_place] = 0;
}

GROUP_KERNEL mark(global uint* bitmap, global const uint* list, uint first, uint count,
                  uint offset) {
  if (get_global_id(0) >= count) return;
  const uint i = offset + list[first + get_global_id(0)];
  atomic_or(&bitmap[i >> 5], bit_of(i));
}

// The own piece of both bitmaps, in 64-bit words.
#define OWN_PARAMETERS \
  global const ulong *visited, global ulong *settled, uint row_word, uint column_word, uint words
#define FRESH(i) (visited[row_word + (i)] & ~settled[column_word + (i)])

GROUP_KERNEL settle_own(OWN_PARAMETERS, global Counters* counters) {
  const uint i = get_global_id(0);
  if (i < words) settled[column_word + i] = visited[row_word + i];
  if (i != 0) return;
  counters->settled = counters->found;
  counters->settled_edges = counters->found_edges;
}

GROUP_KERNEL tally(OWN_PARAMETERS, global const uint* word_degrees, global Counters* counters) {
  local Stage stage;
  open_stage(&stage);
  const uint i = get_global_id(0);
  const uint count = i < words ? (uint)popcount(FRESH(i)) : 0;
  Tally tally = {0, 0};
  if (count > 0) {
    atomic_add(&stage.found, count);
    tally.found_edges = (ulong)count * word_degrees[i];
  }
  close_counts(counters, &stage, tally);
}

GROUP_KERNEL list_frontier(OWN_PARAMETERS, global uint* queue, global Counters* counters) {
  local uint count;
  local uint first;
  if (get_local_id(0) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint i = get_global_id(0);
  ulong fresh = i < words ? FRESH(i) : 0;
  uint next = fresh != 0 ? atomic_add(&count, (uint)popcount(fresh)) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && count > 0) first = atomic_add(&counters->queued, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (; fresh != 0; fresh &= fresh - 1) {
    queue[first + next++] = i * 64 + 63 - (uint)clz(fresh & -fresh);
  }
}

// Each work-item takes FINISH_BATCH positions, to keep several loads in flight.
GROUP_KERNEL finish(SEARCH_PARAMETERS, global const uint* place_by_position, uint count,
                    uint marked_by_parents, global long* tree_parents, global long* tree_levels,
                    uint root_position, long root_label) {
  const uint first = get_group_id(0) * GROUP * FINISH_BATCH + get_local_id(0);
  uint at[FINISH_BATCH];
  Label found[FINISH_BATCH];
#pragma unroll
  for (uint k = 0; k < FINISH_BATCH; ++k) {
    at[k] = first + k * GROUP < count ? place_by_position[first + k * GROUP] : places;
  }
#pragma unroll
  for (uint k = 0; k < FINISH_BATCH; ++k) {
    // Neither load waits for the other.
    const uint place = min(at[k], places - 1);
    const Label parent = parents[place];
    const bool reached = marked_by_parents | test_bit(visited, first_own_row + place);
    found[k] = (reached & (at[k] < places)) ? parent : UNREACHED;
  }
#pragma unroll
  for (uint k = 0; k < FINISH_BATCH; ++k) {
    const uint position = first + k * GROUP;
    if (position >= count) continue;
    const bool is_root = position == root_position;
    tree_parents[position] = is_root ? root_label : found[k];
    if (!with_levels) continue;
    tree_levels[position] = is_root ? 0 : found[k] == UNREACHED ? UNREACHED : levels[at[k]];
  }
}
