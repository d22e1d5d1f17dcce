#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "algebra/verdicts.hpp"
#include "skerry/chain.hpp"

namespace skerry {

// A long double holds every cost that does not overflow, exactly or nearly so.
std::optional<std::string> check_chain(const Context& context, std::span<const Index> dimensions,
                                       const ChainOrder& order) {
  using Cost = long double;
  const auto step = [&](std::size_t first, std::size_t split, std::size_t last) {
    return Cost(dimensions[first]) * Cost(dimensions[split + 1]) * Cost(dimensions[last + 1]);
  };
  const auto verdict = [&]() -> detail::Verdict {
    const std::size_t count = order.steps.size() + 1;
    if (dimensions.size() != count + 1) return "the order has the wrong number of steps";
    std::vector<std::size_t> ends(count);  // Of the run that has been made from each factor on.
    std::iota(ends.begin(), ends.end(), 0);
    Cost sum = 0;
    for (const auto [first, split, last] : order.steps) {
      if (first > split || split >= last || last >= count || ends[first] != split ||
          ends[split + 1] != last)
        return "a step of the order lacks an operand";
      ends[first] = last;
      ends[split + 1] = count;
      sum += step(first, split, last);
    }
    std::vector<std::vector<Cost>> least(count);  // By the last factor, and then the first.
    for (std::size_t last = 0; last < count; ++last) {
      least[last].assign(last, std::numeric_limits<Cost>::infinity());
      least[last].push_back(0);
      for (std::size_t split = last; split-- > 0;) {
        for (std::size_t first = 0; first <= split; ++first) {
          least[last][first] =
              std::min(least[last][first],
                       least[split][first] + least[last][split + 1] + step(first, split, last));
        }
      }
    }
    const auto is_cost = [&](Cost cost) {
      return std::abs(cost - Cost(order.cost)) <=
             cost * Cost(count) * std::numeric_limits<Cost>::epsilon();
    };
    if (is_cost(sum) && is_cost(least.back().front())) return std::nullopt;
    return fmt::format("the order costs {} and the best {}, not {}", sum, least.back().front(),
                       order.cost);
  };
  const Communicator& world = context.world();
  return detail::agree(
      world, world.together([&] { return world.rank() == 0 ? verdict() : std::nullopt; }));
}

}  // namespace skerry
