// Many steps in one launch. Its groups form a team, and meet where one launch would end and the
// next begin.
//
// No group may wait for one that has not started. So the team is those that have enrolled when the
// first stops waiting for more (Sorensen et al., 2016), and any others end at once. Unless the
// program WAITS, a launch has one group.

#define TEAM_ENROLLED 0
#define TEAM_SIZE 1
#define TEAM_ARRIVALS 32  // On a cache line of its own.
#define TEAM_NOTES 64

typedef struct {
  uint rank;
  uint size;
  uint arrivals;  // At all meetings so far.
  global uint* words;
} Team;

// Launches alternate between two sets of words, so that each can clear the next one's.
#define TEAM_PARAMETERS global uint *team_words, global uint *next_team_words

#if WAITS

// All of a group call this. The rank of one that has come too late is not below the size.
Team join_team(TEAM_PARAMETERS, local uint* scratch) {
  if (get_local_id(0) == 0) {
    uint size = 1;
    const uint rank = increment_on_device(&team_words[TEAM_ENROLLED]);
    if (rank == 0) {
      for (uint tries = 0; tries < 64 && size < get_num_groups(0); ++tries)
        size = load_on_device(&team_words[TEAM_ENROLLED]);
      store_on_device(&team_words[TEAM_SIZE], size);
    }
    do size = load_on_device(&team_words[TEAM_SIZE]);
    while (size == 0);
    scratch[0] = rank;
    scratch[1] = size;
    for (uint i = 0; rank == 0 && i < TEAM_WORDS; ++i) next_team_words[i] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const Team team = {scratch[0], scratch[1], 0, team_words};
  barrier(CLK_LOCAL_MEM_FENCE);
  return team;
}

// Words for the kernel's own use, which are 0 at first.
global uint* notes_of(const Team* team) {
  return team->words + TEAM_NOTES;
}

bool leads(const Team* team) {
  return team->rank == 0 && get_local_id(0) == 0;
}

// All of a team call this. If it is `needed`, each then sees what all have written before.
void meet(Team* team, bool needed) {
  finish_writes();
  team->arrivals += needed ? team->size : 0;
  if (needed && get_local_id(0) == 0) arrive_and_await(&team->words[TEAM_ARRIVALS], team->arrivals);
  finish_writes();
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

#endif
