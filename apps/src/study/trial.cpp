#include "study/trial.hpp"

#include <algorithm>
#include <vector>

namespace skerry::app::study {

Entries Subject::pattern(bool undirected) const {
  const Context& context = entries.context;
  const bool mirrored = undirected || entries.symmetry != Symmetry::general;
  return {context, entries.rows, entries.columns,
          mirrored ? Symmetry::symmetric : Symmetry::general,
          context.world().together([&] { return Buffer<Tuple>(std::span(entries.tuples)); })};
}

double Subject::time(const std::function<void()>& work) const {
  // Short runs are noisy but cheap, and one long run is enough.
  constexpr double least_seconds = 0.015;
  constexpr double most_seconds = 0.25;
  std::vector<double> times;
  double spent = 0;
  const auto is_enough = [&] {
    if (options.repeats) return std::ssize(times) == *options.repeats;
    return spent > (times.size() < 3 ? most_seconds : least_seconds) || times.size() > 500;
  };
  entries.context.time("warm-up", work);
  const DeviceUsage before = entries.context.device_usage();
  while (!is_enough()) spent += times.emplace_back(entries.context.time("run", work));
  device_steps += entries.context.device_usage().device_steps - before.device_steps;
  std::ranges::sort(times);
  constexpr double tick = 1e-9;
  return std::max((times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2, tick);
}

}  // namespace skerry::app::study
