#pragma once

#include "skerry/detail/operators/advance_loops.hpp"
#include "skerry/detail/operators/reduce_loops.hpp"
#include "skerry/edges.hpp"
#include "skerry/frontier.hpp"
#include "skerry/step.hpp"
#include "skerry/vertex_array.hpp"

// The operators of which graph algorithms are made; docs/extending.md walks through one. Each is
// collective, runs its steps on the graph's device, and exchanges what other ranks need. Operands
// of different graphs are an Error. What has failed on a device is thrown on all ranks by the next
// call that gives the host an answer.
namespace skerry {
namespace detail {

template <class Sink, class Value = NotGiven, class Step>
auto map_loop_of(const Step& step) {
  static_assert(Step::kind == StepKind::vertex, "this takes a SKERRY_VERTEX");
  return [&step](const MapCall& call, const MapTask& task) {
    map_items<Sink, Value>(step, call, task);
  };
}

template <class Step>
using VertexResult = ResultOf<Step, LocalIndex, NotGiven>;

template <class Result, class Step>
std::optional<StepCode> optional_code(const Step& step, bool may_write) {
  if constexpr (std::is_empty_v<Step>) {
    return std::nullopt;
  } else {
    static_assert(Step::kind == StepKind::vertex && !Step::has_totals,
                  "this takes a SKERRY_VERTEX without totals");
    return step.template code<Result>(may_write);
  }
}

template <class T, class Step>
void gather_into(VectorData& result, GraphEngine& engine, const Step& step) {
  run_gather(engine, {step.template code<T>(true)}, map_loop_of<ToArray<T>>(step), result);
}

}  // namespace detail

/// Runs a step for each vertex.
template <class Step>
void vertex_map(const Frontier& vertices, const Step& step) {
  static_assert(std::is_void_v<detail::VertexResult<Step>>, "this step must return nothing");
  detail::run_map(vertices, {step.template code<void>(true)},
                  detail::map_loop_of<detail::ToNothing>(step));
}

/// The same, and returns those for which it is true.
template <class Step>
Frontier filter(const Frontier& vertices, const Step& step) {
  return detail::run_filter(vertices, {step.template code<bool>(true)},
                            detail::map_loop_of<detail::ToList>(step));
}

/// The same, and reduces what it returns, in 64 bits. Without any vertex, a minimum is infinity or
/// the largest integer, and a maximum the reverse.
template <Reduction How, class Step>
auto reduce(const Frontier& vertices, const Step& step) {
  static_assert(is_common(How));
  using T = detail::VertexResult<Step>;
  detail::Partials total{detail::step_type_of<T>(), How};
  detail::run_map(vertices, {.step = step.template code<T>(true), .total = &total},
                  detail::map_loop_of<detail::ToTotal<How, T>>(step));
  return detail::from_raw<detail::Widened<T>>(total.result);
}

/// What a step returns for each vertex, as a result. Integers become `Index`.
template <class Step>
auto by_vertex(const Graph& graph, const Step& step) {
  using Returned = detail::VertexResult<Step>;
  using T = std::conditional_t<std::floating_point<Returned>, Returned, Index>;
  detail::VectorData result = detail::make_result(*graph.engine(), detail::type_of<T>);
  detail::gather_into<T>(result, *graph.engine(), step);
  return VertexValues<T>(std::move(result), graph.ids());
}

/// Where the offers of an `advance` go, and how they are reduced with the value that is there.
template <Reduction How, class T>
struct Into {
  static_assert(sizeof(T) > 1, "offers are numbers");
  VertexArray<T>& array;
  T blank = detail::identity_of<T>(How);  ///< The offer that is none.
};

template <class T>
Into<Reduction::sum, T> sum_into(VertexArray<T>& array) {
  return {array};
}

template <class T>
Into<Reduction::min, T> min_into(VertexArray<T>& array) {
  return {array};
}

template <class T>
Into<Reduction::max, T> max_into(VertexArray<T>& array) {
  return {array};
}

template <std::integral T>
Into<Reduction::bits, T> bits_into(VertexArray<T>& array) {
  return {array};
}

template <std::floating_point T>
Into<Reduction::log_sum, T> log_sum_into(VertexArray<T>& array) {
  return {array};
}

/// A vertex whose value is `blank` takes any one offer, and the others take none.
template <class T>
Into<Reduction::first, T> first_into(VertexArray<T>& array, std::type_identity_t<T> blank) {
  return {array, blank};
}

/// Each edge from the frontier offers what its `term` returns to the vertex that it leads `to`, if
/// that meets the `condition`. Returns the vertices that have taken an offer.
///
/// It pushes from the frontier or pulls into the others, whichever is less work. So a step may run
/// any number of times, and neither can write. The term may read the array of the offers only at
/// `from`, and should not where that vertex takes offers itself. The condition may see it before or
/// after other offers of this call.
template <class Weight, Reduction How, class T, class Term, class Condition = detail::Always>
Frontier advance(const Edges<Weight>& edges, const Frontier& frontier, Into<How, T> into,
                 const Term& term, const Condition& condition = {}) {
  static_assert(Term::kind == detail::StepKind::edge, "a term is a SKERRY_EDGE");
  const auto loop = [&](const detail::AdvanceCall& call, const detail::AdvanceTask& task) {
    detail::AdvanceLoops<How, T, Weight, Term, Condition>(term, condition, call, task).run();
  };
  return detail::run_advance(edges.view(), frontier,
                             {.term = term.template code<T>(false),
                              .condition = detail::optional_code<bool>(condition, false),
                              .into = &into.array.data(),
                              .how = How,
                              .blank = detail::to_raw(into.blank)},
                             loop);
}

/// Lets stretches of vertices skip an iteration in place, once they have all but settled.
struct Resting {
  Resting() = default;

  /// A stretch rests if, when it last ran, it added less than `limit` for each vertex to `change`.
  /// It then adds the same to all totals as it did then.
  template <std::floating_point T>
  Resting(const Total<T>& change, double limit) : change(&change.partials()), limit(limit) {}

  const detail::Partials* change = nullptr;
  double limit = 0;
};

/// Reduces the `term` over the edges to each vertex, and runs `finish` with that as the `value`.
/// All terms come before any `finish`.
///
/// With an `early` step the CPU works in place instead, as Gauss-Seidel does. It runs that step as
/// soon as it has a vertex's `value`, so that later terms may see what it writes, and `finish` a
/// few vertices later. A device leaves it out, so `finish` must write the same. Returns how many
/// vertices have rested.
template <Reduction How, class Weight, class Term, class Finish, class Early = detail::NoStep>
Index neighbor_reduce(const Edges<Weight>& edges, const Term& term, const Finish& finish,
                      const Early& early = {}, const Resting& resting = {}) {
  static_assert(Term::kind == detail::StepKind::edge, "a term is a SKERRY_EDGE");
  using Returned = detail::ResultOf<Term, LocalIndex, LocalIndex, detail::WeightOrNone<Weight>,
                                    detail::NotGiven>;
  using T = decltype(+Returned{});  // Truths are counted.
  static_assert(is_common(How) && detail::StepValue<T>);
  const auto loop = [&](const detail::ReduceCall& call, const detail::ReduceTask& task) {
    detail::reduce_rows<How, T, Weight>(term, early, finish, call, task);
  };
  return detail::run_reduce(edges.view(),
                            {.term = term.template code<T>(false),
                             .how = How,
                             .early = detail::optional_code<void>(early, true),
                             .change = resting.change,
                             .resting_change = resting.limit},
                            loop, {finish.template code<void>(true)},
                            detail::map_loop_of<detail::ToNothing, T>(finish));
}

// These two are for what no reduction can say. They see a rank's own block of edges as a graph of
// its own, ghosts included, and exchange nothing. Their steps may write anywhere.

/// Runs a SKERRY_ROW for each vertex and ghost.
template <class Weight, class Step>
void visit_rows(const Edges<Weight>& edges, const Step& step) {
  static_assert(Step::kind == detail::StepKind::row, "this takes a SKERRY_ROW");
  const auto loop = [&](const detail::MapCall& call, const detail::MapTask& task) {
    detail::map_rows(step, call, task);
  };
  detail::run_rows(edges.view(), {step.template code<void>(true)}, loop);
}

/// Runs a step once for each edge to a vertex or ghost that meets the condition. Unlike a row's
/// step, it spreads a hub's edges over a device's lanes.
template <class Weight, class Step, class Condition = detail::Always>
void visit_edges(const Edges<Weight>& edges, const Step& step, const Condition& condition = {}) {
  static_assert(Step::kind == detail::StepKind::edge, "this takes a SKERRY_EDGE");
  const auto loop = [&](const detail::AdvanceCall& call, const detail::AdvanceTask& task) {
    detail::visit_incoming<Weight>(step, condition, call, task);
  };
  detail::run_visits(edges.view(),
                     {step.template code<void>(true), detail::optional_code<bool>(condition, true)},
                     loop);
}

}  // namespace skerry
