// The bottom-up step. A work-group takes a tile of rows and works through three lists, each far
// shorter than the one before, so that its work-items stay busy however few rows are left:
// the unvisited rows try their first entry, those that fail try their next few, and the rest are
// scanned by several work-items each.

#define TILE_ROWS (32 * TILE_WORDS)
#define LONE_PROBES 16

typedef struct {
  ushort lists[2][TILE_ROWS];  // Rows, counted from the tile's first.
  uint lengths[3];
  uint stored[TILE_WORDS];
  uint first_slots[TILE_WORDS];
  uint found[TILE_WORDS];  // Starts full, since most rows succeed.
} Tile;

uint slot_in(local const Tile* tile, uint row) {
  return tile->first_slots[row >> 5] + popcount(tile->stored[row >> 5] & (bit_of(row) - 1));
}

// The bits of a word that stand for rows before `end`.
uint rows_before_in(uint word, uint end) {
  return end >> 5 > word ? ~0u : end >> 5 == word ? bit_of(end) - 1 : 0;
}

void list_unvisited(const Search* search, local Tile* tile, uint word, uint begin, uint end) {
  const uint i = get_local_id(0);
  const uint in_range = rows_before_in(word, end) & ~rows_before_in(word, begin);
  uint unvisited = 0;
  if (in_range != 0) {
    const uint stored = ((global const uint*)search->rows.members)[word];
    tile->stored[i] = stored;
    tile->first_slots[i] = slot_of(search->rows, word << 5);
    unvisited = stored & in_range & ~search->visited[word];
  }
  tile->found[i] = unvisited;
  if (unvisited == 0) return;
  uint next = atomic_add(&tile->lengths[0], popcount(unvisited));
  for (; unvisited != 0; unvisited &= unvisited - 1) {
    tile->lists[0][next++] = (ushort)(i << 5 | lowest_bit(unvisited));
  }
}

// Four rows at a time, to keep several loads in flight.
uint try_heads(const Search* search, local Tile* tile, uint tile_start, global const uint* settled,
               global const uint* head_columns, global const Label* head_labels) {
  const uint count = tile->lengths[0];
  uint examined = 0;
  for (uint i = get_local_id(0); i < count; i += 4 * GROUP) {
    uint rows[4];
    uint columns[4];
    Label parents[4];
    bool hits[4];
#pragma unroll
    for (uint k = 0; k < 4; ++k) {
      rows[k] = tile->lists[0][min(i + k * GROUP, count - 1)];
      const uint slot = slot_in(tile, rows[k]);
      columns[k] = head_columns[slot];
      parents[k] = head_labels[slot];
    }
#pragma unroll
    for (uint k = 0; k < 4; ++k) hits[k] = test_bit(settled, columns[k]);
#pragma unroll
    for (uint k = 0; k < 4; ++k) {
      if (i + k * GROUP >= count) continue;
      ++examined;
      if (hits[k]) {
        adopt(search, tile_start + rows[k], parents[k]);
      } else {
        tile->lists[1][atomic_inc(&tile->lengths[1])] = (ushort)rows[k];
      }
    }
  }
  return examined;
}

// The first of four entries, `stride` apart and before `end`, that is settled, or else ELSEWHERE.
uint probe_four(global const uint* entries, uint edge, uint stride, uint end,
                global const uint* settled, uint* examined) {
  uint columns[4];
#pragma unroll
  for (uint k = 0; k < 4; ++k) columns[k] = entries[min(edge + k * stride, end - 1)];
  uint hit = ELSEWHERE;
#pragma unroll
  for (uint k = 0; k < 4; ++k) {
    const bool counts = hit == ELSEWHERE && edge + k * stride < end;
    *examined += counts;
    if (test_bit(settled, columns[k]) & counts) hit = columns[k];
  }
  return hit;
}

uint try_next_few(const Search* search, const Shard* shard, local Tile* tile, uint tile_start,
                  global const uint* settled) {
  uint examined = 0;
  for (uint i = get_local_id(0); i < tile->lengths[1]; i += GROUP) {
    const uint row = tile->lists[1][i];
    const uint2 edges = bounds_of(shard, slot_in(tile, row));
    const uint end = min(edges.y, edges.x + 1 + LONE_PROBES);
    uint hit = ELSEWHERE;
    for (uint edge = edges.x + 1; edge < end && hit == ELSEWHERE; edge += 4) {
      hit = probe_four(shard->entries, edge, 1, end, settled, &examined);
    }
    if (hit != ELSEWHERE) {
      adopt(search, tile_start + row, label_of(search, hit));
      continue;
    }
    atomic_and(&tile->found[row >> 5], ~bit_of(row));
    if (end < edges.y) tile->lists[0][atomic_inc(&tile->lengths[2])] = (ushort)row;
  }
  return examined;
}

uint scan_long_rows(const Search* search, const Shard* shard, local Tile* tile, uint tile_start,
                    global const uint* settled) {
  const uint count = tile->lengths[2];
  const uint lanes = floor_power_of_two(max(GROUP / max(count, 1u), (uint)min(GROUP, 4)));
  uint examined = 0;
  for (uint i = get_local_id(0) / lanes; i < count; i += GROUP / lanes) {
    const uint row = tile->lists[0][i];
    volatile local uint* found = &tile->found[row >> 5];
    const uint2 edges = bounds_of(shard, slot_in(tile, row));
    for (uint edge = edges.x + 1 + LONE_PROBES + get_local_id(0) % lanes;
         edge < edges.y && (*found & bit_of(row)) == 0; edge += 4 * lanes) {
      const uint hit = probe_four(shard->entries, edge, lanes, edges.y, settled, &examined);
      if (hit != ELSEWHERE && (atomic_or(found, bit_of(row)) & bit_of(row)) == 0) {
        adopt(search, tile_start + row, label_of(search, hit));
      }
    }
  }
  return examined;
}

// Rows [begin, end) of a shard, in tiles of `words` 32-bit words.
GROUP_KERNEL pull(SEARCH_PARAMETERS, SHARD_PARAMETERS, global const uint* settled,
                  global const uint* head_columns, global const Label* head_labels, uint begin,
                  uint end, uint words) {
  const Search search = SEARCH;
  const Shard shard = SHARD;
  local Tile tile;
  local Sum group_examined;
  const uint i = get_local_id(0);
  const uint first_word = (begin >> 5) + get_group_id(0) * words;
  if (i == 0) {
    tile.lengths[0] = tile.lengths[1] = tile.lengths[2] = 0;
    group_examined.low = group_examined.high = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < words) list_unvisited(&search, &tile, first_word + i, begin, end);
  barrier(CLK_LOCAL_MEM_FENCE);
  ulong examined = try_heads(&search, &tile, first_word << 5, settled, head_columns, head_labels);
  barrier(CLK_LOCAL_MEM_FENCE);
  examined += try_next_few(&search, &shard, &tile, first_word << 5, settled);
  barrier(CLK_LOCAL_MEM_FENCE);
  examined += scan_long_rows(&search, &shard, &tile, first_word << 5, settled);
  add_to_local(&group_examined, examined);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < words && tile.found[i] != 0) visited[first_word + i] |= tile.found[i];
  if (i == 0) add_to_global(&counters->examined, value_of(group_examined));
}
