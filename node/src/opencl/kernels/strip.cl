// What the kernels for whole blocks share.

// The host's Strip, under a name.
#define STRIP_PARAMETERS(name, Type)                                                      \
  global const uint *restrict name##_offsets, global const uint *restrict name##_columns, \
      global const Type *name##_values, uint name##_first_row, uint name##_height,        \
      uint name##_entries

// Counted from the strip's first.
#define ROW_OF(name, at) last_at_most(name##_offsets, 0, name##_height, at)

// The host's SideArray.
#define SIDE_PARAMETERS(name, Type) \
  global Type *name, global const ulong *name##_members, global const uint *name##_before

#define NUMBER_IN(name, index) \
  (name##_members == 0 ? (index) : slot_of((IndexSet){name##_members, name##_before}, index))

#define KEY_IN(name, index) (name == 0 ? (long)(index) : name[NUMBER_IN(name, index)])

// Beside an entry's place in another strip, where that has the entry too.
#define FOUND 0x80000000u
