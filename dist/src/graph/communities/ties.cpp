#include "graph/communities/ties.hpp"

#include <cmath>

#include "graph/weights.hpp"

namespace skerry::detail {
namespace {

[[noreturn]] void refuse_tie(const std::string& finding) {
  throw Error(Fault::bad_input,
              finding +
                  ", but communities take none that is negative, infinite, NaN or complex; "
                  "--unweighted leaves the weights out");
}

struct Repeat {
  LocalIndex row;
  LocalIndex neighbor;
  double weight;
};

// What the repeats of the block's edges add to the lightest, by row.
std::vector<Repeat> repeats_of(const Graph& graph, const Adjacency& incoming) {
  std::vector<Repeat> repeats;
  for (const std::vector<Surplus>& band : graph.engine()->local().surplus_in(incoming)) {
    for (const auto& [target, at, value] : band) {
      const LocalIndex source = incoming.neighbors(target)[at];
      repeats.push_back({target, source, value});
      if (graph.is_directed()) repeats.push_back({source, target, value});
    }
  }
  std::ranges::sort(repeats, {}, &Repeat::row);
  return repeats;
}

}  // namespace

TieScale::TieScale(const Graph& graph) {
  const LocalGraph& local = graph.engine()->local();
  const Communicator& world = graph.context().world();
  if (graph.has_complex_weights()) refuse_tie("the weights are complex");
  const auto is_bad = [](double weight) { return !(weight >= 0) || std::isinf(weight); };
  if (const auto edge = find_weight(local, graph.ids(), is_bad))
    refuse_tie(graph.is_directed() ? *edge : "ignoring direction, " + *edge);

  long double own = local.matrix().options.values ? 0 : local.matrix().block().pattern.entries();
  bool is_whole = true;
  const auto add = [&](double weight) {
    own += weight;
    is_whole = is_whole && weight == std::trunc(weight);
  };
  for (const Buffer<std::byte>& shard : local.matrix().block().values)
    std::for_each_n(as<double>(shard.data()), shard.size() / sizeof(double), add);
  for (const std::vector<Surplus>& band : local.matrix().block().surplus) {
    for (const Surplus& repeats : band) add(repeats.value);
  }
  long double total = 0;  // A bound: loops and directed edges count twice.
  for (const long double part : world.allgather(own)) total += 2 * part;
  if (!std::isfinite(total)) refuse_tie("a repeated edge has the weight inf");
  is_narrow = !world.any(!is_whole) && total < 0x1p31;
  if (is_narrow) return;
  const int shift = 61 - std::ilogb(total);
  factors = {std::ldexp(1.0, shift / 2), std::ldexp(1.0, shift - shift / 2)};
}

template <class Sum>
Ties<Sum> with_strengths(GraphEngine& engine, Courier& courier, WholeRows<Sum> graph) {
  auto strengths = local_array<Sum>(engine, graph.all());
  {
    const HostRows rows(graph.rows);
    const auto sums = write_local(strengths);
    parallel_for(engine.grid().threads(), graph.own, [&](std::size_t v) {
      Sum sum = 0;
      rows.for_each(v, [&](LocalIndex, Sum weight) { sum += weight; });
      sums[v] = sum;
    });
  }
  graph.spread(courier, strengths);
  return {std::move(graph), std::move(strengths)};
}

template <class Sum>
Ties<Sum> ties_of(const Graph& graph, Courier& courier, const TieScale* scale) {
  GraphEngine& engine = *graph.engine();
  const LocalGraph& local = engine.local();
  const bool has_weights = scale != nullptr && local.matrix().options.values;
  const auto type = has_weights ? std::optional(Type::f64) : std::nullopt;
  std::vector<Adjacency> lists;
  lists.push_back(local.incoming(type));
  if (graph.is_directed()) lists.push_back(local.outgoing(type));
  std::vector<Repeat> repeats;
  if (has_weights) repeats = courier.world().together([&] { return repeats_of(graph, lists[0]); });

  const bool doubles_loops = !graph.is_directed();
  const auto entries = [&](LocalIndex row, auto&& visit) {
    // Rounding up leaves a tie with any weight at all in the graph.
    const auto visit_tie = [&](LocalIndex other, double weight) {
      if (weight == 0) return;
      const Sum whole =
          std::max<Sum>(static_cast<Sum>(weight * scale->factors[0] * scale->factors[1]), 1);
      visit(other, other == row && doubles_loops ? 2 * whole : whole);
    };
    for (const Adjacency& list : lists) {
      const auto* weight = list.weights<double>(row);
      for (const LocalIndex other : list.neighbors(row)) {
        if (has_weights) {
          visit_tie(other, *weight++);
          continue;
        }
        visit(other, Sum{1});
        if (other == row && doubles_loops) visit(other, Sum{1});
      }
    }
    auto repeat = std::ranges::lower_bound(repeats, row, {}, &Repeat::row);
    for (; repeat != repeats.end() && repeat->row == row; ++repeat)
      visit_tie(repeat->neighbor, repeat->weight);
  };
  return with_strengths(engine, courier,
                        gather_rows<Sum>(engine, courier, addresses_of(local, courier),
                                         local.vertices().own, has_weights, entries));
}

template Ties<std::uint32_t> with_strengths(GraphEngine&, Courier&, WholeRows<std::uint32_t>);
template Ties<std::uint64_t> with_strengths(GraphEngine&, Courier&, WholeRows<std::uint64_t>);
template Ties<std::uint32_t> ties_of(const Graph&, Courier&, const TieScale*);
template Ties<std::uint64_t> ties_of(const Graph&, Courier&, const TieScale*);

}  // namespace skerry::detail
