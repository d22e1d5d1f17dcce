#include "skerry/grid.hpp"

#include <fmt/core.h>

#include "skerry/error.hpp"

namespace skerry {
namespace {

GridShape fitted(GridShape shape, int ranks) {
  Grid::require_fit(shape, ranks);
  return shape;
}

}  // namespace

Grid::Grid(Context context, GridShape shape)
    : context_(std::move(context)),
      shape_(fitted(shape, world().size())),
      along_row_(world().split(row_of(world().rank()))),
      along_column_(world().split(column_of(world().rank()))) {}

void Grid::require_fit(GridShape shape, int ranks) {
  const Index needed = Index{shape.rows} * shape.columns;
  if (shape.rows > 0 && needed == ranks) return;
  throw Error(Fault::bad_input,
              fmt::format("the grid {} needs {} ranks, but the job has {}; launch with -np {}, or "
                          "choose a grid such as {}x1",
                          to_string(shape), needed, ranks, needed, ranks));
}

}  // namespace skerry
