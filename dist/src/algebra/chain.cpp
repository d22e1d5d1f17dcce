#include "skerry/chain.hpp"

#include <fmt/format.h>

#include <cmath>

#include "skerry/detail/chain_table.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/grid.hpp"

namespace skerry {
namespace {

using detail::ChainTable;
using detail::require;

// Of equally good splits it takes the last, so that a tie goes from left to right.
template <class Step>
ChainOrder trace_back(const ChainTable& table, Step&& step) {
  ChainOrder order{table.lefts(0)[table.factors - 1]};
  std::vector<std::pair<std::size_t, std::size_t>> runs{{0, table.factors - 1}};
  while (!runs.empty()) {
    const auto [first, last] = runs.back();
    runs.pop_back();
    if (first == last) continue;
    std::size_t split = last - 1;
    while (split > first && table.cost_of(first, split, last, step) != table.lefts(first)[last])
      --split;
    order.steps.push_back({first, split, last});
    runs.emplace_back(first, split);
    runs.emplace_back(split + 1, last);
  }
  std::ranges::reverse(order.steps);
  return order;
}

// The entries of the product of each run of factors, at [first × count + last].
std::vector<double> expected_entries(std::span<const SparseShape> factors) {
  const std::size_t count = factors.size();
  std::vector<double> entries(count * count);
  for (std::size_t first = 0; first < count; ++first) {
    double* run = &entries[first * count];
    run[first] = static_cast<double>(factors[first].entries);
    for (std::size_t last = first + 1; last < count; ++last) {
      const SparseShape next = factors[last];
      const double cells =
          static_cast<double>(factors[first].rows) * static_cast<double>(next.columns);
      const double terms = run[last - 1] * static_cast<double>(next.entries) /
                           static_cast<double>(std::max<Index>(next.rows, 1));
      run[last] = -cells * std::expm1(-terms / std::max(cells, 1.0));
    }
  }
  return entries;
}

}  // namespace

std::string to_string(const ChainOrder& order) {
  std::vector<std::pair<std::size_t, std::size_t>> brackets(order.steps.size() + 1);
  for (const ChainOrder::Step& step : order.steps) {
    ++brackets.at(step.first).first;
    ++brackets.at(step.last).second;
  }
  std::string text;
  for (std::size_t k = 0; k < brackets.size(); ++k) {
    text += fmt::format("{}{}A{}{}", k == 0 ? "" : " ", std::string(brackets[k].first, '('), k + 1,
                        std::string(brackets[k].second, ')'));
  }
  return text;
}

ChainOrder chain_order(const Context& context, std::span<const Index> dimensions,
                       const Plan& plan) {
  const Communicator& world = context.world();
  const bool works = world.rank() == 0;
  world.together([&] {
    require(!works || dimensions.size() >= 2, "a chain needs at least two dimensions");
    for (const Index dimension : dimensions)
      require(dimension >= 0, "a dimension cannot be negative");
  });
  const auto factors = static_cast<double>(works ? dimensions.size() - 1 : 0);
  context.require_memory(factors * factors * sizeof(std::uint64_t),
                         "the table of the chain's costs");
  const auto device = context.device(Grid::completed(plan, context));
  const ChainOrder order = world.together([&] {
    if (!works) return ChainOrder();
    ChainTable table(dimensions.size() - 1);
    device->fill_chain_table(dimensions, table);
    require(table.lefts(0)[table.factors - 1] < detail::too_costly,
            "the cost overflows: even the best order takes 2^63 multiplications or more");
    return trace_back(table, detail::DenseStep{dimensions});
  });
  return {world.broadcast(order.cost, 0), world.concatenate<ChainOrder::Step>(order.steps)};
}

ChainOrder chain_order(std::span<const SparseShape> factors, int threads) {
  require(!factors.empty(), "a chain needs at least one matrix");
  for (std::size_t k = 1; k < factors.size(); ++k)
    require_product_shapes(factors[k - 1], factors[k]);
  const std::vector<double> entries = expected_entries(factors);
  const auto step = [&, count = factors.size()](std::size_t first, std::size_t split,
                                                std::size_t last) {
    const double terms = entries[first * count + split] * entries[(split + 1) * count + last] /
                         static_cast<double>(std::max<Index>(factors[split].columns, 1));
    return static_cast<std::uint64_t>(std::min(std::ceil(terms), 0x1p63));
  };
  ChainTable table(factors.size());
  table.fill_by_steps(threads, step);
  return trace_back(table, step);
}

void require_product_shapes(SparseShape left, SparseShape right) {
  if (left.columns == right.rows) return;
  throw Error(Fault::bad_input,
              fmt::format("a {} x {} matrix cannot be multiplied by a {} x {} one", left.rows,
                          left.columns, right.rows, right.columns));
}

void require_mask_shape(SparseShape mask, SparseShape product) {
  if (mask.rows == product.rows && mask.columns == product.columns) return;
  throw Error(Fault::bad_input,
              fmt::format("a {} x {} mask does not fit a {} x {} product", mask.rows, mask.columns,
                          product.rows, product.columns));
}

}  // namespace skerry
