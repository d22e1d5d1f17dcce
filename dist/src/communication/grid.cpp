#include "skerry/grid.hpp"

#include <fmt/format.h>

#include "skerry/detail/device.hpp"
#include "skerry/error.hpp"

namespace skerry {
namespace {

void require_fit(GridShape shape, int ranks) {
  const Index needed = Index{shape.rows} * shape.columns;
  if (shape.rows > 0 && needed == ranks) return;
  throw Error(Fault::bad_input,
              fmt::format("the grid {} needs {} ranks, but the job has {}; launch with -np {}, or "
                          "choose a grid such as {}x1",
                          to_string(shape), needed, ranks, needed, ranks));
}

}  // namespace

Grid::Grid(Context context, Plan plan)
    : context_(std::move(context)),
      plan_(completed(std::move(plan), context_)),
      along_row_(world().split(row_of(world().rank()))),
      along_column_(world().split(column_of(world().rank()))),
      device_(context_.device(plan_)) {}

const DeviceInfo& Grid::device_info() const {
  return device_->info();
}

std::string Grid::description() const {
  return fmt::format("a {} grid ({}, {} thread{})", to_string(shape()), to_string(plan_.device),
                     threads(), threads() == 1 ? "" : "s");
}

std::string Grid::description_after(const Grid& first) const {
  return description() + (&world() == &first.world() ? "" : " in another Context");
}

void Grid::wait() const {
  if (plan_.device.kind != DeviceKind::cpu) world().together([&] { device_->wait(); });
}

Plan Grid::completed(Plan plan, const Context& context) {
  plan.grid = plan.grid.value_or(GridShape{context.world().size(), 1});
  plan.threads = plan.threads.value_or(context.threads());
  require_fit(*plan.grid, context.world().size());
  if (*plan.threads < 1) throw Error(Fault::bad_input, "each rank needs at least one thread");
  return plan;
}

}  // namespace skerry
