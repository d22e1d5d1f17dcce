// A step for the edges into the vertices that meet a condition. advance.cl follows.

#define ADVANCE_PARAMETERS uint count STEP_PARAMETERS TERM_PARAMETERS
#define ADVANCE_ARGUMENTS count STEP_ARGUMENTS TERM_ARGUMENTS
#define ITEMS count
#define VERTEX_OF(item) (CONDITION(item) ? item : NO_VERTEX)
#define VISIT(item, neighbor, entry) term(neighbor, item, WEIGHT_AT(entry), 0 TERM_ARGUMENTS)
