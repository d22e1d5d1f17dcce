// Products with a dense vector, a kernel for each layout in skerry/detail/formats. Each goes over
// its entries in one way: for A·x it sums a row's terms, and under TRANSPOSED it adds each term to
// its column at once.

typedef struct {
  global const Value* restrict x;
  global Value* restrict y;
  global const Value* restrict values;
  global Value* restrict partials;
  uint first_row;
  uint height;
  uint adds;  // To what an earlier pass has left in y.
} Product;

#define PRODUCT_PARAMETERS                                                                       \
  global const Value *restrict x, global Value *restrict y, global const Value *restrict values, \
      global Value *restrict partials, uint first_row, uint height, uint adds
#define PRODUCT \
  { x, y, values, partials, first_row, height, adds }

uint once_step(global const Step* from) {
  return sizeof(Step) == 4 ? once_uint((global const uint*)from) : *from;
}

Value term(const Product* p, uint row, uint column, Value value) {
#ifdef TRANSPOSED
  add_atomically(&p->y[column], multiply(value, p->x[p->first_row + row]));
  return ZERO;
#else
  return multiply(value, p->x[column]);
#endif
}

// Targets past the rows are later pieces of long rows, which `join` adds to the first.
void deliver(const Product* p, uint target, Value sum) {
#ifndef TRANSPOSED
  if (target < p->height) {
    global Value* y = &p->y[p->first_row + target];
    *y = p->adds ? add(*y, sum) : sum;
  } else if (target != UINT_MAX) {
    p->partials[target - p->height] = sum;
  }
#endif
}

// Each of `joins` is a row, and where its partial sums begin and end.
GROUP_KERNEL join(global Value* y, global const Value* partials, global const uint* joins,
                  uint count) {
  local Value scratch[GROUP];
  const uint number = get_global_id(0) / JOIN_LANES;
  const uint lane = get_global_id(0) % JOIN_LANES;
  const uint3 own = number < count ? vload3(number, joins) : (uint3)0;
  Total total = {ZERO};
  for (uint i = own.y + lane; i < own.z; i += JOIN_LANES) add_to(&total, partials[i]);
  const Value sum = sum_lanes(total.sum, JOIN_LANES, scratch);
  if (number < count && lane == 0) y[own.x] = add(y[own.x], sum);
}

// A group takes the rows between two of `starts`, with some lanes to each.
GROUP_KERNEL csr(PRODUCT_PARAMETERS, uint base, uint slope, uint lanes,
                 global const uint* restrict offsets, global const Step* restrict steps,
                 global const uint* restrict starts) {
  local Value scratch[GROUP];
  const Product p = PRODUCT;
  const uint lane = get_local_id(0) & (lanes - 1);
  const uint end_row = starts[get_group_id(0) + 1];
  for (uint first = starts[get_group_id(0)]; first < end_row; first += GROUP / lanes) {
    const uint row = first + get_local_id(0) / lanes;
    Total total = {ZERO};
    if (row < end_row) {
      const uint end = offsets[row + 1];
#ifndef TRANSPOSED
#pragma unroll 4
#endif
      for (uint at = offsets[row] + lane; at < end; at += lanes) {
        add_to(&total, term(&p, row, base + slope * row + steps[at], values[at]));
      }
    }
    const Value sum = sum_lanes(total.sum, lanes, scratch);
    if (row < end_row && lane == 0) deliver(&p, row, sum);
  }
}

// Up to GROUP rows with up to RUN_DEPTH entries for each work-item, or such a piece of one row.
typedef struct {
  uint first_row;
  uint rows;
  uint begin;
  uint end;
  uint target;
} RowRun;

// CSR-Adaptive (Greathouse and Daga, 2014). The group reads a run's entries in order, and then sums
// each row in local memory, with as many lanes as there are to spare.
GROUP_KERNEL csr_adaptive(PRODUCT_PARAMETERS, uint base, global const uint* restrict offsets,
                          global const Step* restrict steps, global const RowRun* restrict runs) {
  local Value terms[RUN_DEPTH * GROUP];
  local Value scratch[GROUP];
  const Product p = PRODUCT;
  const RowRun run = runs[get_group_id(0)];
#pragma unroll
  for (uint k = 0; k < RUN_DEPTH; ++k) {
    const uint at = run.begin + k * GROUP + get_local_id(0);
    if (at >= run.end) continue;
#ifdef TRANSPOSED
    const uint row = last_at_most(offsets, run.first_row, run.first_row + run.rows, at);
#else
    const uint row = 0;
#endif
    terms[at - run.begin] = term(&p, row, base + steps[at], values[at]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint lanes = floor_power_of_two(GROUP / run.rows);
  const uint lane = get_local_id(0) & (lanes - 1);
  const uint own = get_local_id(0) / lanes;
  Value sum = ZERO;
  if (own < run.rows) {
    const uint begin = max(offsets[run.first_row + own], run.begin);
    const uint end = min(offsets[run.first_row + own + 1], run.end);
    for (uint at = begin + lane; at < end; at += lanes) sum = add(sum, terms[at - run.begin]);
  }
  sum = sum_lanes(sum, lanes, scratch);
  if (own < run.rows && lane == 0) deliver(&p, run.target + own, sum);
}

// A group takes a tile. A lane's head comes before its first flag, and belongs to the row that an
// earlier lane, or tile, has left open.
GROUP_KERNEL csr5(PRODUCT_PARAMETERS, uint entries, global const uint2* restrict lanes,
                  global const uint* restrict rows, global const uint* restrict columns) {
  local Value heads[GROUP];
  local uchar closed[GROUP];
  const Product p = PRODUCT;
  const uint id = get_local_id(0);
  const uint flags = lanes[get_global_id(0)].x;
  uint started = lanes[get_global_id(0)].y;
  Value terms[TILE_DEPTH];
#pragma unroll
  for (uint k = 0; k < TILE_DEPTH; ++k) {
    const uint at = (get_group_id(0) * TILE_DEPTH + k) * GROUP + id;
    terms[k] = get_global_id(0) * TILE_DEPTH + k >= entries
                   ? ZERO
                   : term(&p, rows[started + popcount(flags & ((2u << k) - 1)) - 1], columns[at],
                          values[at]);
  }
  Value head = ZERO;
  Value sum = ZERO;
  bool is_closed = false;
#pragma unroll
  for (uint k = 0; k < TILE_DEPTH; ++k) {
    if (flags >> k & 1) {
      if (is_closed) deliver(&p, rows[started - 1], sum);
      if (!is_closed) head = sum;
      is_closed = true;
      sum = ZERO;
      ++started;
    }
    sum = add(sum, terms[k]);
  }
  if (flags == 0) head = sum;

  // The segmented sum gives each head those that follow it in its row.
  for (uint apart = 1;; apart *= 2) {
    heads[id] = head;
    closed[id] = is_closed;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (apart == GROUP) break;
    if (!is_closed && id + apart < GROUP) {
      head = add(head, heads[id + apart]);
      is_closed = closed[id + apart];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (flags != 0) deliver(&p, rows[started - 1], id + 1 < GROUP ? add(sum, heads[id + 1]) : sum);
  if (id == 0) deliver(&p, height + get_group_id(0), head);
}

// A work-item takes a row, and finds its packed values by counting the mask's bits.
GROUP_KERNEL diagonals(PRODUCT_PARAMETERS, global const uint4* restrict slices,
                       global const uint2* restrict runs) {
  const Product p = PRODUCT;
  const uint row = get_global_id(0);
  if (row >= height) return;
  const uint4 slice = slices[row / 32];
  const uint bit = bit_of(row);
  uint at = slice.z;
  Total total = {ZERO};
  for (uint first = slice.x; first < slice.y; first += BATCH) {
    Value terms[BATCH];
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) {
      const uint2 run = first + k < slice.y ? runs[first + k] : (uint2)0;
      terms[k] =
          run.y & bit ? term(&p, row, row + run.x, values[at + popcount(run.y & (bit - 1))]) : ZERO;
      at += popcount(run.y);
    }
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) add_to(&total, terms[k]);
  }
  deliver(&p, row, total.sum);
}

// A work-item takes a lane, whose target (x) and length (y) it has in `lanes`.
GROUP_KERNEL sliced(PRODUCT_PARAMETERS, uint base, uint count, global const uint* restrict starts,
                    global const uint2* restrict lanes, global const uint* restrict later_rows,
                    global const Step* restrict steps) {
  const Product p = PRODUCT;
  if (get_global_id(0) >= count) return;
  const uint2 lane = lanes[get_global_id(0)];
  const uint row = lane.x < height || lane.y == 0 ? lane.x : later_rows[lane.x - height];
  const uint start = starts[get_global_id(0) / 32] + get_global_id(0) % 32;
  Value sum = ZERO;
  for (uint first = 0; first < lane.y; first += BATCH) {
    Value terms[BATCH];
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) {
      const uint at = start + (first + k) * 32;
      terms[k] = first + k < lane.y ? term(&p, row, base + once_step(steps + at), once(values + at))
                                    : ZERO;
    }
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) sum = add(sum, terms[k]);
  }
  deliver(&p, lane.x, sum);
}
