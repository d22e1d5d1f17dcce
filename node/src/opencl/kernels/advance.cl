// Visits the edges of some vertices, with the work spread evenly however long their rows are. A
// group shares out the short rows of GROUP vertices, and lists the long ones in pieces, which a
// second kernel then takes a group to each.
//
// The file before this one defines ADVANCE_PARAMETERS, and over them these macros:
//   ITEMS, how many there are to look at;
//   VERTEX_OF(item), or NO_VERTEX;
//   VISIT(item, neighbor, entry).

#define PIECES 0
#define EDGES 1

GROUP_KERNEL advance_rows(PANEL_PARAMETERS, global uint4* pieces, global uint* tallies,
                          ADVANCE_PARAMETERS) {
  local uint ends[GROUP];
  local uint shifts[GROUP];
  const uint id = get_local_id(0);
  const uint items = ITEMS;
  for (uint base = get_group_id(0) * GROUP; base < items; base += get_global_size(0)) {
    const uint row = (base + id < items ? VERTEX_OF(base + id) : NO_VERTEX) - first_row;
    const uint first = row < height ? offsets[row] : 0;
    uint length = row < height ? offsets[row + 1] - first : 0;
    if (length >= LONG_ROW) {
      uint slot = atomic_add(&tallies[PIECES], (length + PIECE - 1) / PIECE);
      for (uint done = 0; done < length; done += PIECE)
        pieces[slot++] = (uint4)(base + id, first + done, first + min(length, done + PIECE), 0);
      atomic_add(&tallies[EDGES], length);
      length = 0;
    }
    shifts[id] = first - sum_before(length, ends);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint total = ends[GROUP - 1];
    if (id == 0 && total > 0) atomic_add(&tallies[EDGES], total);
    for (uint edge = id; edge < total; edge += GROUP) {
      uint owner = 0;
      for (uint step = GROUP / 2; step > 0; step /= 2)
        owner += ends[owner + step - 1] <= edge ? step : 0;
      const uint entry = shifts[owner] + edge;
      VISIT(base + owner, neighbors[entry], entry);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

GROUP_KERNEL advance_pieces(PANEL_PARAMETERS, global const uint4* pieces,
                            global const uint* tallies, ADVANCE_PARAMETERS) {
  for (uint i = get_group_id(0); i < tallies[PIECES]; i += get_num_groups(0)) {
    const uint4 piece = pieces[i];
    for (uint entry = piece.y + get_local_id(0); entry < piece.z; entry += GROUP)
      VISIT(piece.x, neighbors[entry], entry);
  }
}
