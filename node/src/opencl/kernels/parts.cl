// The products of the schedules. A group takes a chunk: up to DEPTH entries for each work-item, of
// one part and in the order of their rows. Each SLICE of work-items sums its runs of one row, and
// adds those to y with atomics, since other chunks of the row may be running.

typedef struct {
  uint begin;
  uint end;
  uint first_row;
  uint part;
} Chunk;

#define NO_ROW UINT_MAX

#if PTX
uint slice_votes(bool vote) {
  uint votes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
               : "=r"(votes)
               : "r"((uint)vote));
  return votes;
}

uint word_from_above(uint word, uint apart) {
  asm volatile("shfl.sync.down.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(apart));
  return word;
}

Value value_from_above(Value own, uint apart) {
  union {
    Value value;
    uint words[(sizeof(Value) + 3) / 4];
  } moved = {own};
#pragma unroll
  for (uint i = 0; i < sizeof moved.words / 4; ++i)
    moved.words[i] = word_from_above(moved.words[i], apart);
  return moved.value;
}
#endif

// All of a group call this. True for the first work-item of each run, which gets the run's sum.
// Without PTX, a barrier must come before the next call.
bool sum_run(uint row, Value* sum, local uint* rows, local Value* terms) {
  const uint id = get_local_id(0);
  const uint lane = id % SLICE;
#if PTX
  const uint lasts = slice_votes(word_from_above(row, 1) != row || lane == SLICE - 1);
  const uint followers = lowest_bit(lasts >> lane);
  for (uint apart = 1; slice_votes(apart <= followers) != 0; apart *= 2) {
    const Value above = value_from_above(*sum, apart);
    if (apart <= followers) *sum = add(*sum, above);
  }
  return ((lasts << 1 | 1) >> lane & 1) != 0;
#else
  rows[id] = row;
  terms[id] = *sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  const bool is_first = lane == 0 || rows[id - 1] != row;
  Total total = {*sum};
  for (uint i = id + 1; is_first && i % SLICE != 0 && rows[i] == row; ++i) add_to(&total, terms[i]);
  *sum = total.sum;
  return is_first;
#endif
}

// Without values, each entry counts as 1.
#ifdef COMPLEX
#define ONE (Value)(1, 0)
#else
#define ONE (Value)1
#endif

#define PART_PARAMETERS                                                         \
  global const Chunk *restrict chunks, global const ushort *restrict rows,      \
      global const uint *restrict columns, global const Value *restrict values, \
      global const Value *restrict x, global Value *y, uint transposed, HUB_PARAMETERS
#define PART chunks, rows, columns, values, x, y, transposed, HUBS

// A column's entries do not lie together, so each term goes to y at once.
void add_transposed_chunk(PART_PARAMETERS, Chunk chunk) {
  for (uint at = chunk.begin + get_local_id(0); at < chunk.end; at += GROUP) {
    const Value factor = x[chunk.first_row + once_ushort(rows + at)];
    add_to_entry(y, once_uint(columns + at), multiply(values ? once(values + at) : ONE, factor),
                 HUBS);
  }
}

void add_chunk(PART_PARAMETERS, uint number, local uint* run_rows, local Value* run_terms) {
  const Chunk chunk = chunks[number];
  if (transposed) {
    add_transposed_chunk(PART, chunk);
    return;
  }
  const uint id = get_local_id(0);
  const uint first = (chunk.begin / SLICE + id / SLICE * DEPTH) * SLICE + id % SLICE;
  uint own_rows[DEPTH];
  Value terms[DEPTH];
  // An idle work-item reads a neighbour's entry, so that no branch holds the reads back.
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    const uint wanted = first + k * SLICE;
    const uint at = clamp(wanted, chunk.begin, chunk.end - 1);
    const uint row = once_ushort(rows + at);
    own_rows[k] = at == wanted ? row : NO_ROW;
    terms[k] = multiply(values ? once(values + at) : ONE, x[once_uint(columns + at)]);
  }
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
#if PTX
    // Along a long row the terms wait, since sums across work-items hold up the reads of x.
    if (k + 1 < DEPTH && slice_votes(own_rows[k] != own_rows[k + 1]) == 0) {
      terms[k + 1] = add(terms[k], terms[k + 1]);
      continue;
    }
#endif
    if (sum_run(own_rows[k], &terms[k], run_rows, run_terms) && own_rows[k] != NO_ROW)
      add_to_entry(y, chunk.first_row + own_rows[k], terms[k], HUBS);
#if !PTX
    // Not earlier: PoCL 3 sends a whole group down the last branch of its first work-item.
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
}

GROUP_KERNEL add_chunks(PART_PARAMETERS, uint first) {
  local uint run_rows[GROUP];
  local Value run_terms[GROUP];
  add_chunk(PART, first + get_group_id(0), run_rows, run_terms);
}

// Whichever group starts next takes the next chunk.
GROUP_KERNEL add_queued_chunks(PART_PARAMETERS, uint first, global uint* next_ticket) {
  local uint run_rows[GROUP];
  local Value run_terms[GROUP];
  local uint ticket;
  if (get_local_id(0) == 0) ticket = atomic_inc(next_ticket);
  barrier(CLK_LOCAL_MEM_FENCE);
  add_chunk(PART, first + ticket, run_rows, run_terms);
}
