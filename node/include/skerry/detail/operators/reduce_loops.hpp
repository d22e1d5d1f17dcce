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
        top_(task.first),
        sources_(task.rows.columns),
        weights_(task.weights),
        end_(task.rows.offsets.back()),
        looks_ahead_(end_ - offsets_[0] >= 8 * std::size_t{task.rows.height()}) {}

  /// Rows that are taken out of order leave the processor's own prefetcher behind.
  void prefetch_window(const ReduceTask& task, LocalIndex first) const {
    constexpr LocalIndex per_line = 8;
    if (task.order == nullptr || first >= top_ + task.rows.height()) return;
    const LocalIndex end = std::min(first + ReduceTask::window, task.first + task.rows.height());
    for (std::size_t at = offsets_[first - top_]; at < offsets_[end - top_]; at += per_line) {
      prefetch(sources_ + at);
      if constexpr (!std::is_empty_v<WeightAt>) prefetch(weights_ + at * sizeof weight_at_(at));
    }
    for (LocalIndex row = first; row < end; row += per_line)
      prefetch(offsets_ + (row - top_) + ReduceTask::window);
  }

  [[gnu::always_inline]] T operator()(std::size_t row, LocalIndex to, T start) {
    const std::size_t first = offsets_[row - top_];
    const std::size_t end = offsets_[row - top_ + 1];
    if (How == Reduction::sum && end - first > hub_part) [[unlikely]]
      return start + hub_sum(*this, to, first, end);
    return reduce(to, first, end, start);
  }

 private:
  // One running sum over a hub's row would lose digits.
  static constexpr std::size_t hub_part = 512;

  [[gnu::noinline]] static T hub_sum(RowReducer rows, LocalIndex to, std::size_t first,
                                     std::size_t end) {
    Widened<T> sum = 0;
    for (; first < end; first += hub_part)
      sum += rows.reduce(to, first, std::min(first + hub_part, end), 0);
    return static_cast<T>(sum);
  }

  [[gnu::always_inline]] T reduce(LocalIndex to, std::size_t at, std::size_t end, T all) {
    for (; at + 4 <= end; at += 4) {
      keep_scalar();
      if constexpr (!std::is_empty_v<WeightAt>) {
        if (looks_ahead_) look_ahead(at);
      }
      const T front = reduced(How, term(to, at), term(to, at + 1));
      all =
          reduced(How, all, reduced(How, front, reduced(How, term(to, at + 2), term(to, at + 3))));
    }
#pragma GCC unroll 1
    for (; at < end; ++at) {
      keep_scalar();
      all = reduced(How, all, term(to, at));
    }
    return all;
  }

  // A compiler would gather into vectors, whose set-up takes longer than most rows.
  [[gnu::always_inline]] static void keep_scalar() {
    asm("");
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
  std::size_t top_;
  const LocalIndex* sources_;
  const std::byte* weights_;
  std::size_t end_;
  bool looks_ahead_;  // Short rows do not repay it.
};

template <Reduction How, class T, class Reducer>
[[gnu::noinline]] void store_rows(const Reducer& reducer, const ReduceCall& call,
                                  const ReduceTask& task) {
  Reducer reduce = reducer;  // A copy can stay in registers.
  T* sums = as<T>(call.sums->values.data());
  const LocalIndex* vertices = call.vertices;
  const LocalIndex last = task.first + task.rows.height();
  for (LocalIndex first = task.first; first < last; first += ReduceTask::window) {
    reduce.prefetch_window(task, first + ReduceTask::window);
    for (const std::uint8_t i :
         std::span(task.order_from(first), std::min(ReduceTask::window, last - first))) {
      const LocalIndex row = first + i;
      sums[row] = reduce(row, vertices != nullptr ? vertices[row] : row, identity_of<T>(How));
    }
  }
}

/// The early step of a reduction that is not in place.
struct NoStep {};

/// Reduces each row of a window into its value, and then runs a step for it at once.
template <class T, class Reducer, class Step>
[[gnu::noinline]] void reduce_window(const Reducer& reducer, const Step& step, LocalIndex first,
                                     std::span<const std::uint8_t> order, T* values) {
  Reducer reduce = reducer;
  auto at_once = step;
  for (const std::uint8_t i : order) {
    const LocalIndex row = first + i;
    at_once(row, values[i] = reduce(row, row, values[i]));
  }
}

template <Reduction How, class T, class Reducer, class Early, class Finish>
void finish_rows(const Reducer& reducer, const Early& early, const Finish& step,
                 const ReduceCall& call, const ReduceTask& task) {
  const auto at_once = early.template bind<true>();
  auto finish = step.template bind<true>();
  const T* sums = call.adds_sums ? as<T>(call.sums->values.data()) : nullptr;
  const LocalIndex last = task.first + task.rows.height();
  std::array<T, ReduceTask::window> values{};
  for (LocalIndex first = task.first; first < last; first += ReduceTask::window) {
    const LocalIndex end = std::min(first + ReduceTask::window, last);
    for (LocalIndex row = first; sums != nullptr && row < end; ++row)
      values[row - first] = sums[row];
    for (T& value : values) value = sums != nullptr ? value : identity_of<T>(How);
    reducer.prefetch_window(task, end);
    for (LocalIndex row = end; task.order != nullptr && row < end + ReduceTask::window; row += 8)
      finish.prefetch_at(row);
    reduce_window(reducer, at_once, first, {task.order_from(first), end - first}, values.data());
    for (LocalIndex block = first; block < end; block += step_block) {
      finish.tally(block, std::min(block + step_block, end),
                   [&](auto& run, LocalIndex row) { run(row, values[std::size_t{row} - first]); });
    }
  }
  finish.report(task.part);
}

template <Reduction How, class T, class Weight, class Term, class Early, class Finish>
void reduce_rows(const Term& term, const Early& early, const Finish& finish, const ReduceCall& call,
                 const ReduceTask& task) {
  with_weights<Weight>(task.weights, [&]<class WeightAt>(WeightAt weight_at) {
    const RowReducer<How, T, Term, WeightAt> reducer(term, weight_at, task);
    if constexpr (!std::same_as<Early, NoStep>) {
      if (call.finish != nullptr) return finish_rows<How, T>(reducer, early, finish, call, task);
    }
    store_rows<How, T>(reducer, call, task);
  });
}

}  // namespace skerry::detail
