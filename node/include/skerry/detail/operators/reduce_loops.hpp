#pragma once

#include "skerry/detail/operators/bound_step.hpp"
#include "skerry/detail/operators/kernels.hpp"

// The CPU's loops of a ReduceCall.
namespace skerry::detail {

/// Reduces the terms of one of a task's rows.
template <Reduction How, class T, class Term, class WeightAt>
class RowReducer {
 public:
  RowReducer(const Term& term, WeightAt weight_at, const ReduceTask& task)
      : term_(term.template bind<false>()),
        weight_at_(weight_at),
        offsets_(task.rows.offsets.data()),
        sources_(task.rows.columns),
        weights_(task.weights),
        end_(offsets_[task.rows.height()]),
        looks_ahead_(end_ - offsets_[0] >= 8 * std::size_t{task.rows.height()}) {}

  [[gnu::always_inline]] T operator()(std::size_t row, LocalIndex to) {
    const std::size_t first = offsets_[row];
    const std::size_t end = offsets_[row + 1];
    if (How == Reduction::sum && end - first > hub_part) [[unlikely]]
      return hub_sum(*this, to, first, end);
    return reduce(to, first, end);
  }

 private:
  // One running sum over a hub's row would lose digits.
  static constexpr std::size_t hub_part = 512;

  [[gnu::noinline]] static T hub_sum(RowReducer rows, LocalIndex to, std::size_t first,
                                     std::size_t end) {
    Widened<T> sum = 0;
    for (; first < end; first += hub_part)
      sum += rows.reduce(to, first, std::min(first + hub_part, end));
    return static_cast<T>(sum);
  }

  [[gnu::always_inline]] T reduce(LocalIndex to, std::size_t at, std::size_t end) {
    T all = identity_of<T>(How);
    for (; at + 4 <= end; at += 4) {
      if constexpr (!std::is_empty_v<WeightAt>) {
        if (looks_ahead_) look_ahead(at);
      }
      const T front = reduced(How, term(to, at), term(to, at + 1));
      all =
          reduced(How, all, reduced(How, front, reduced(How, term(to, at + 2), term(to, at + 3))));
    }
    for (; at < end; ++at) all = reduced(How, all, term(to, at));
    return all;
  }

  // With weights to read as well, the processor has fewer random reads under way on its own.
  [[gnu::always_inline]] void look_ahead(std::size_t at) const {
    constexpr std::size_t stream_lead = 256;
    constexpr std::size_t source_lead = 32;
    prefetch(sources_ + at + stream_lead);
    prefetch(weights_ + (at + stream_lead) * sizeof weight_at_(at));
    const LocalIndex* coming = sources_ + std::min(at + source_lead, end_ - 4);
    for (std::size_t k = 0; k < 4; ++k) term_.prefetch_at(coming[k]);
  }

  [[gnu::always_inline]] T term(LocalIndex to, std::size_t at) {
    return static_cast<T>(term_(sources_[at], to, weight_at_(at), NotGiven{}));
  }

  typename Term::template Bound<false> term_;
  WeightAt weight_at_;
  const LocalIndex* offsets_;
  const LocalIndex* sources_;
  const std::byte* weights_;
  std::size_t end_;
  bool looks_ahead_;  // Short rows do not repay it.
};

template <class T, class Reducer>
[[gnu::noinline]] void store_rows(Reducer reduce, const ReduceCall& call, const ReduceTask& task) {
  T* sums = as<T>(call.sums->values.data());
  const LocalIndex* vertices = call.vertices;
  for (LocalIndex i = 0, height = task.rows.height(), row = task.first; i < height; ++i, ++row)
    sums[row] = reduce(i, vertices != nullptr ? vertices[row] : row);
}

template <Reduction How, class T, class Reducer, class Finish>
[[gnu::noinline]] void finish_rows(Reducer reduce, const Finish& step, const ReduceCall& call,
                                   const ReduceTask& task) {
  constexpr LocalIndex block = 64;
  auto finish = step.template bind<true>();
  const T* sums = call.adds_sums ? as<T>(call.sums->values.data()) : nullptr;
  const LocalIndex height = task.rows.height();
  const LocalIndex top = task.first;
  // Of short rows every other goes first, since in a mesh each would wait for the one before.
  const LocalIndex stride = task.rows.entries() / 12 < height ? 2 : 1;
  for (LocalIndex first = 0; first < height; first += block) {
    const LocalIndex end = std::min(first + block, height);
    for (LocalIndex start = first; start < first + stride; ++start) {
      for (LocalIndex i = start; i < end; i += stride) {
        const T own = reduce(i, top + i);
        finish(top + i, sums != nullptr ? reduced(How, own, sums[top + i]) : own);
      }
    }
  }
  finish.report(task.part);
}

template <Reduction How, class T, class Weight, class Term, class Finish>
void reduce_rows(const Term& term, const Finish& finish, const ReduceCall& call,
                 const ReduceTask& task) {
  with_weights<Weight>(task.weights, [&]<class WeightAt>(WeightAt weight_at) {
    const RowReducer<How, T, Term, WeightAt> reducer(term, weight_at, task);
    if (call.finish == nullptr) return store_rows<T>(reducer, call, task);
    finish_rows<How, T>(reducer, finish, call, task);
  });
}

}  // namespace skerry::detail
