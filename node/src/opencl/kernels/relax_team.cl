// The thin rounds of a Relaxation on a single rank, one after another in one launch. Its rounds
// alternate between two sets of counters among the team's notes, and between the two lists.

#if WAITS

#define COUNTERS_APART 32

GROUP_KERNEL relax_thin_rounds(TEAM_PARAMETERS, PANEL_PARAMETERS, global uint4* pieces,
                               uint most_rounds, uint thin_edges, uint edges, float width,
                               float per_edge, global uint* waited, global uchar* has_been_relaxed,
                               global uint2* requests, global Value* lengths,
                               STATE_PARAMETERS TERM_PARAMETERS) {
  local uint sums[5];
  local uint ends[GROUP];
  local uint shifts[GROUP];
  const Value cutoff = INFINITY;
  const uint pulling = 0;
  global uint* const kept = counters;
  Team team = join_team(team_words, next_team_words, sums);
  if (team.rank >= team.size) return;
  if (leads(&team)) clear_round(notes_of(&team));
  Window window = window_in(kept);
  uint count = kept[WAITING];
  uint nearest = kept[NEAREST];
  uint nearest_parked = kept[NEAREST_PARKED];
  uint frontier = kept[FRONTIER];
  uint repeats = kept[REPEATS];
  meet(&team, true);

  uint rounds = 0;
  for (; rounds < most_rounds && nearest < nearest_parked && max(count, edges) <= thin_edges;
       ++rounds) {
    counters = notes_of(&team) + rounds % 2 * COUNTERS_APART;
    global uint* const emptied = waiting;
    waiting = waited;
    waited = emptied;
    ++round;

    window = window_after(window, edges, frontier, repeats, per_edge);
    const uint last_key = last_key_from(nearest, width, BUCKETS_OF(window));
    for (uint first = team.rank * GROUP; first < count; first += team.size * GROUP) {
      select_among(first, last_key, is_long(count), sums, &kept[NEAREST_PARKED], waited, count,
                   has_been_relaxed, requests, lengths, STATE);
    }
    meet(&team, true);
    if (leads(&team)) clear_round(notes_of(&team) + (rounds + 1) % 2 * COUNTERS_APART);
    frontier = counters[FRONTIER];
    repeats = counters[REPEATS];
    nearest_parked = kept[NEAREST_PARKED];

    const uint share = clamp((frontier + team.size - 1) / team.size, 1u, (uint)GROUP);
    for (names_parents = 0; names_parents < 2; ++names_parents) {
      visit_rows(team.rank, team.size, share, !names_parents, ends, shifts, PANEL, pieces,
                 counters + TALLIES, ADVANCE_ARGUMENTS);
      meet(&team, !names_parents);
      const uint piece_count = counters[TALLIES + PIECES];
      visit_pieces(team.rank, team.size, piece_count, PANEL, pieces, ADVANCE_ARGUMENTS);
      if (names_parents) {
        edges = counters[TALLIES + EDGES];
        count = counters[WAITING];
        nearest = counters[NEAREST];
      }
      meet(&team, names_parents || piece_count > 0);
    }
  }
  if (!leads(&team)) return;
  kept[WAITING] = count;
  kept[FRONTIER] = frontier;
  kept[REPEATS] = repeats;
  kept[NEAREST] = nearest;
  keep_window(window, kept);
  kept[ROUNDS] = rounds;
  kept[TALLIES + EDGES] = edges;
}

#endif
