// Picks out the edges below a weight: it counts them without arrays, and then writes them.

#define ADVANCE_PARAMETERS \
  Value limit, global uint *cursors, global uint *light_neighbors, global Value *light_weights
#define ADVANCE_ARGUMENTS limit, cursors, light_neighbors, light_weights

void keep(uint vertex, global const uint* neighbor, Value weight, ADVANCE_PARAMETERS) {
  if (weight >= limit) return;
  const uint at = atomic_inc(&cursors[vertex + 1]);
  if (!light_neighbors) return;
  light_neighbors[at] = *neighbor;
  light_weights[at] = weight;
}

#define ITEMS (first_row + height)
#define VERTEX_OF(item) item
#define VISIT(item, neighbor, entry) keep(item, &neighbor, weights[entry], ADVANCE_ARGUMENTS)
