// Visits the edges of some vertices, with the work spread evenly however long their rows are. A
// group shares out the short rows of up to GROUP vertices, and lists the long ones in pieces, which
// a second step then takes a group to each.
//
// The file before this one defines ADVANCE_PARAMETERS, their names as ADVANCE_ARGUMENTS, and over
// them these macros:
//   ITEMS, how many there are to look at;
//   VERTEX_OF(item), or NO_VERTEX;
//   VISIT(item, neighbor, entry).

#define PIECES 0
#define EDGES 1

// All of a group call this. It takes a `share` of the items at a time, and `lists` the pieces
// unless a pass over the same items has.
void visit_rows(uint group, uint groups, uint share, bool lists, local uint* ends,
                local uint* shifts, PANEL_PARAMETERS, global uint4* pieces, global uint* tallies,
                ADVANCE_PARAMETERS) {
  const uint id = get_local_id(0);
  const uint items = ITEMS;
  for (uint base = group * share; base < items; base += groups * share) {
    const uint row =
        (id < share && base + id < items ? VERTEX_OF(base + id) : NO_VERTEX) - first_row;
    const uint first = row < height ? offsets[row] : 0;
    uint length = row < height ? offsets[row + 1] - first : 0;
    if (length >= LONG_ROW && lists) {
      uint slot = atomic_add(&tallies[PIECES], (length + PIECE - 1) / PIECE);
      for (uint done = 0; done < length; done += PIECE)
        pieces[slot++] = (uint4)(base + id, first + done, first + min(length, done + PIECE), 0);
      atomic_add(&tallies[EDGES], length);
    }
    if (length >= LONG_ROW) length = 0;
    shifts[id] = first - sum_before(length, ends);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint total = ends[GROUP - 1];
    if (id == 0 && total > 0 && lists) atomic_add(&tallies[EDGES], total);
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

void visit_pieces(uint group, uint groups, uint piece_count, PANEL_PARAMETERS,
                  global const uint4* pieces, ADVANCE_PARAMETERS) {
  for (uint i = group; i < piece_count; i += groups) {
    const uint4 piece = pieces[i];
    for (uint entry = piece.y + get_local_id(0); entry < piece.z; entry += GROUP)
      VISIT(piece.x, neighbors[entry], entry);
  }
}

GROUP_KERNEL advance_rows(PANEL_PARAMETERS, global uint4* pieces, global uint* tallies,
                          ADVANCE_PARAMETERS) {
  local uint ends[GROUP];
  local uint shifts[GROUP];
  visit_rows(get_group_id(0), get_num_groups(0), GROUP, true, ends, shifts, PANEL, pieces, tallies,
             ADVANCE_ARGUMENTS);
}

GROUP_KERNEL advance_pieces(PANEL_PARAMETERS, global const uint4* pieces,
                            global const uint* tallies, ADVANCE_PARAMETERS) {
  visit_pieces(get_group_id(0), get_num_groups(0), tallies[PIECES], PANEL, pieces,
               ADVANCE_ARGUMENTS);
}
