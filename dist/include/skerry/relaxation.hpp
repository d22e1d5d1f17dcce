#pragma once

#include "skerry/detail/operators/relax_loops.hpp"
#include "skerry/operators.hpp"

namespace skerry {

struct RelaxOptions {
  /// Lower values go first, by buckets of this width (Meyer and Sanders, 2003). The term must then
  /// never be below its `value`. Without a width, each round takes all vertices that have fallen.
  std::optional<double> bucket_width{};

  /// Most vertices lie within this distance of the hubs. The term must then never be below `value +
  /// weight`. Not promised.
  std::optional<double> reach{};
};

namespace detail {

/// A Relaxation of any type.
class Relaxer {
 public:
  using Loops = decltype(RelaxSetup::loops);

  Relaxer(EdgeView edges, StepCode term, Loops loops, GhostedArray& values,
          const RelaxOptions& options);
  ~Relaxer();

  void start(const Vertex& source, double value);
  void start(const GhostedArray& values);
  void restart();
  bool advance();
  int rounds() const;
  Index waiting() const;
  void finish();

  /// By local vertex, a number in `labels`.
  GhostedArray& parents() const;
  GhostedArray& labels() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace detail

/// Lowers each vertex's value to the least `term` of the edges to it, until none falls. That is an
/// `advance` into a minimum in a loop, but it keeps its frontier from round to round, so a thread
/// can run ahead, and small rounds are cheap. Every call but the accessors is collective.
///
///     const auto through = SKERRY_EDGE((), { return value + weight; });
///     Relaxation<double> search(Edges<double>(graph), through);
///     for (search.start(source); search.advance();) continue;
///     auto distances = by_vertex(graph, search.value());
template <std::floating_point T>
class Relaxation {
 public:
  /// The term must not rise when its `value` falls. What it captures must not change in a search.
  template <class Weight, class Term>
  Relaxation(const Edges<Weight>& edges, const Term& term, const RelaxOptions& options = {})
      : values_(detail::make_array(edges.view().engine, detail::step_type_of<T>())) {
    static_assert(Term::kind == detail::StepKind::edge, "a term is a SKERRY_EDGE");
    static_assert(std::is_void_v<Weight> || std::same_as<Weight, T>,
                  "weights are of the same type");
    auto loops = std::make_unique<detail::RelaxLoopsOf<T, Weight, Term>>(term);
    relaxer_ = std::make_unique<detail::Relaxer>(edges.view(), loops->code(), loops.get(),
                                                 values_.data(), options);
    follow_variables_ = [typed = loops.get()] { typed->code(); };
    loops_ = std::move(loops);
    values_.fill(highest<T>);
  }

  /// Starts anew: from one vertex, or from each that has a finite value. The others are infinite.
  void start(const Vertex& source, T value = 0) {
    follow_variables_();
    relaxer_->start(source, value);
  }
  void start(const VertexArray<T>& values) {
    follow_variables_();
    relaxer_->start(values.data());
  }

  /// Starts again from the same values.
  void restart() {
    follow_variables_();
    relaxer_->restart();
  }

  /// Runs a round, or on OpenCL several thin ones. False if no vertex was left to relax.
  bool advance() { return relaxer_->advance(); }

  /// Since the start.
  int rounds() const { return relaxer_->rounds(); }

  /// About how many vertices the next round has. Collective.
  Index waiting() const { return relaxer_->waiting(); }

  /// Brings values and parents up to date before the last round, for the steps of vertices. More
  /// rounds may follow.
  void pause() { relaxer_->finish(); }

  const VertexArray<T>& values() const { return values_; }

  /// A step that returns a vertex's value.
  auto value() const {
    return SKERRY_VERTEX((values_), { return values_[v]; });
  }

  /// A step that returns the index of the vertex that last lowered its value: its own if it was a
  /// start, and `unreached` if it is infinite.
  auto parent() const {
    const detail::ArrayRef<const LocalIndex> parents{&relaxer_->parents()};
    const detail::ArrayRef<const Index> labels{&relaxer_->labels()};
    constexpr T infinity = highest<T>;
    return SKERRY_VERTEX((values_, parents, labels, infinity),
                         { return values_[v] == infinity ? -1 : labels[parents[v]]; });
  }

 private:
  VertexArray<T> values_;
  std::unique_ptr<detail::RelaxLoops<T>> loops_;
  std::function<void()> follow_variables_;  // Of the term.
  std::unique_ptr<detail::Relaxer> relaxer_;
};

}  // namespace skerry
