// Min-plus on tiles of TILE × TILE distances. A group is a square of EDGE × EDGE work-items.

#define TILE_SIZE (TILE * TILE)
#define FALLEN 0
#define PRODUCTS 1

// Step k changes neither row k nor column k, since the diagonal is 0.
GROUP_KERNEL close_tile(global Value* tiles, uint tile) {
  global Value* distances = tiles + (size_t)tile * TILE_SIZE;
  local Value to_pivot[TILE];
  local Value from_pivot[TILE];
  const uint x = get_local_id(0) % EDGE;
  const uint y = get_local_id(0) / EDGE;
  Value own[TILE / EDGE][TILE / EDGE];
#define EACH(i) _Pragma("unroll 8") for (uint i = 0; i < TILE / EDGE; ++i)
  EACH(i) EACH(j) own[i][j] = distances[(i * EDGE + y) * TILE + j * EDGE + x];
  EACH(outer) for (uint inner = 0; inner < EDGE; ++inner) {
    if (x == inner) EACH(i) to_pivot[i * EDGE + y] = own[i][outer];
    if (y == inner) EACH(j) from_pivot[j * EDGE + x] = own[outer][j];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(i) EACH(j) own[i][j] = fmin(own[i][j], to_pivot[i * EDGE + y] + from_pivot[j * EDGE + x]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  EACH(i) EACH(j) distances[(i * EDGE + y) * TILE + j * EDGE + x] = own[i][j];
}

// A group copies one tile of a factor, by line and then by term. The left one's are transposed.
GROUP_KERNEL copy_factor(global const Value* tiles, uint first, uint along, uint deep, uint terms,
                         uint transposes, global Value* copies, global uint* is_finite) {
  local uint has_finite;
  const uint number = get_group_id(0);
  global const Value* tile =
      tiles + (size_t)(first + number / terms * along + number % terms * deep) * TILE_SIZE;
  global Value* copy = copies + (size_t)number * TILE_SIZE;
  if (get_local_id(0) == 0) has_finite = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  Value4 least = INFINITY;
  for (uint at = get_local_id(0); at < TILE_SIZE / 4; at += GROUP) {
    const uint row = transposes ? at % TILE : at / (TILE / 4);
    const uint column = 4 * (transposes ? at / TILE : at % (TILE / 4));
    const Value4 values = *(global const Value4*)&tile[row * TILE + column];
    least = fmin(least, values);
    if (transposes) {
      copy[column * TILE + row] = values.x;
      copy[(column + 1) * TILE + row] = values.y;
      copy[(column + 2) * TILE + row] = values.z;
      copy[(column + 3) * TILE + row] = values.w;
    } else {
      *(global Value4*)&copy[row * TILE + column] = values;
    }
  }
  if (any(least < (Value)INFINITY)) atomic_or(&has_finite, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) is_finite[number] = has_finite;
}

// A group takes a patch of a tile, and each work-item keeps four squares of 4 × 4 in registers. The
// factors pass through local memory, STEP terms at a time.
#define PATCH (8 * EDGE)
#define PATCHES (TILE / PATCH)

GROUP_KERNEL multiply_tiles(global Value* tiles, uint first, uint pitch, uint columns, uint terms,
                            global const Value4* restrict lefts, global const uint* finite_lefts,
                            global const Value4* restrict rights, global const uint* finite_rights,
                            global uint* tallies) {
  local Value4 left[STEP][2 * EDGE];
  local Value4 right[STEP][2 * EDGE];
  const uint id = get_local_id(0);
  const uint x = id % EDGE;
  const uint y = id / EDGE;
  const uint patch = get_group_id(0) % (PATCHES * PATCHES);
  const uint row = get_group_id(0) / (PATCHES * PATCHES) / columns;
  const uint column = get_group_id(0) / (PATCHES * PATCHES) % columns;
  const uint top = patch / PATCHES * PATCH;
  const uint side = patch % PATCHES * PATCH;
  Value4 least[8][2];
#define UNROLLED(i, count) _Pragma("unroll") for (uint i = 0; i < count; ++i)
  UNROLLED(i, 8) least[i][0] = least[i][1] = INFINITY;

  uint products = 0;
  for (uint term = 0; term < terms; ++term) {
    if (!finite_lefts[row * terms + term] || !finite_rights[column * terms + term]) continue;
    ++products;
    global const Value4* from_left = lefts + ((size_t)(row * terms + term) * TILE_SIZE + top) / 4;
    global const Value4* from_right =
        rights + ((size_t)(column * terms + term) * TILE_SIZE + side) / 4;
    for (uint done = 0; done < TILE; done += STEP) {
      for (uint at = id; at < STEP * 2 * EDGE; at += GROUP) {
        const uint k = at / (2 * EDGE);
        left[k][at % (2 * EDGE)] = from_left[(done + k) * (TILE / 4) + at % (2 * EDGE)];
        right[k][at % (2 * EDGE)] = from_right[(done + k) * (TILE / 4) + at % (2 * EDGE)];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
      for (uint k = 0; k < STEP; ++k) {
        const Value4 upper = left[k][y];
        const Value4 lower = left[k][EDGE + y];
        const Value to_pivot[8] = {upper.x, upper.y, upper.z, upper.w,
                                   lower.x, lower.y, lower.z, lower.w};
        UNROLLED(j, 2) {
          const Value4 from_pivot = right[k][j * EDGE + x];
          UNROLLED(i, 8) least[i][j] = fmin(least[i][j], to_pivot[i] + from_pivot);
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  if (products == 0) return;

  global Value* corner =
      tiles + (size_t)(first + row * pitch + column) * TILE_SIZE + top * TILE + side;
  bool has_fallen = false;
  UNROLLED(i, 8) UNROLLED(j, 2) {
    global Value4* known =
        (global Value4*)&corner[(4 * (i / 4 * EDGE + y) + i % 4) * TILE + 4 * (j * EDGE + x)];
    has_fallen |= any(least[i][j] < *known);
    *known = fmin(least[i][j], *known);
  }
  if (has_fallen && peek(&tallies[FALLEN]) == 0) atomic_or(&tallies[FALLEN], 1);
  if (id == 0 && patch == 0) add_to_global((global Sum*)&tallies[PRODUCTS], products);
}
