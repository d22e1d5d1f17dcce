#pragma once

#include <optional>
#include <string>

#include "skerry/entries.hpp"
#include "skerry/graph500.hpp"
#include "skerry/plan.hpp"

namespace skerry {

enum class Kernel { bfs };

namespace autotune {

/// The settings that the caller has chosen. They are kept, and the rest are chosen to suit.
struct Wishes {
  std::optional<GridShape> grid{};
  std::optional<int> threads{};
  std::optional<DeviceChoice> device{};
  std::optional<std::string> variant{};
  std::optional<Order> order{};
  DeviceLimits limits{};
};

/// What a plan depends on.
struct Features {
  double vertices = 0;
  double entries = 0;           ///< After mirroring, with repeats.
  double degree_variation = 0;  ///< The standard deviation of the degrees over their mean.
  double locality = 0;          ///< The share of the entries that lie near the diagonal.
};

/// Collective.
Features features_of(const Entries& entries);
/// Known without making the graph.
Features features_of(const graph500::Problem& problem);

/// Collective. Throws an Error if a wish cannot be met, which is worth knowing before a long read.
void require_feasible(const Context& context, Kernel kernel, const Wishes& wishes);

/// Collective. A plan with every setting filled in.
Plan plan(const Context& context, const Features& features, Kernel kernel,
          const Wishes& wishes = {});
Plan plan(const Entries& entries, Kernel kernel, const Wishes& wishes = {});

}  // namespace autotune
}  // namespace skerry
