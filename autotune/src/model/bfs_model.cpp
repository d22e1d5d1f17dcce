#include "model/bfs_model.hpp"

#include <algorithm>
#include <cmath>

#include "model/build_model.hpp"
#include "skerry/bfs.hpp"

namespace skerry::autotune {

std::vector<std::string> BfsModel::variants(const std::optional<std::string>& asked,
                                            DeviceKind /*device*/) const {
  if (asked) return {to_string(parse_bfs_variant(*asked))};
  return {to_string(BfsVariant::lockstep), to_string(BfsVariant::direction_optimizing),
          to_string(BfsVariant::top_down)};
}

bool BfsModel::is_addressable(const Plan& plan) const {
  const auto [rows, columns] = plan.grid.value();
  const double field = std::exp2(std::ceil(std::log2(graph_.places(plan.order, rows * columns))));
  return field * std::max(rows, columns) < 0x1p32 &&
         graph_.features().vertices / rows / columns <= 0x1p31;
}

Prediction BfsModel::predict(const Plan& plan, const Hardware& hardware) const {
  const bool on_device = hardware.processor.device() != nullptr;
  Prediction prediction = predict_search(graph_, plan, hardware);

  const Features& features = graph_.features();
  const auto [rows, columns] = plan.grid.value();
  const int ranks = rows * columns;
  const double entries = features.entries / ranks;
  const double piece = features.vertices / ranks;
  const double label = features.vertices < 0x1p31 ? 4 : 8;
  const double stored_rows = graph_.stored_rows(plan.order, ranks, columns) / ranks;
  const double stored_columns = graph_.stored_rows(plan.order, ranks, rows) / ranks;
  const bool pulls = parse_bfs_variant(plan.variant) == BfsVariant::direction_optimizing;

  const double edges = 4 * entries * (features.directed || ranks > 1 ? 2 : 1);
  const double by_row = 4 + (pulls ? 8 + 2 * label : 0) + (columns > 1 ? 4 + 4 * label : 0);
  const double bitmaps = 0.6 * graph_.places(plan.order, ranks) * (rows + columns);
  const double searching =
      edges + stored_rows * by_row + stored_columns * (8 + label) + bitmaps + piece * (36 + label);
  const double building = 8 * entries + 32 * piece + bitmaps;
  const double tuples = static_cast<double>(sizeof(Tuple)) * entries / (features.directed ? 1 : 2);
  prediction.memory = tuples + std::max(building, searching);
  prediction.device_memory = on_device ? searching : 0;

  // A single rank that only pushes keeps the edges as they are given.
  const bool transposes =
      ranks > 1 || (features.directed && plan.variant != to_string(BfsVariant::lockstep));
  const Processor& host = hardware.host;
  prediction.preparation =
      seconds_to_build(features, plan, hardware) +
      host.seconds({.operations = (transposes ? 12 * entries : 0) + (pulls ? 10 * stored_rows : 0)},
                   {}, host.threads()) +
      (on_device ? seconds_to_upload(searching, hardware) : 0);
  return prediction;
}

}  // namespace skerry::autotune
