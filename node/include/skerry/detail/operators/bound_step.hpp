#pragma once

#include <array>
#include <numeric>
#include <tuple>

#include "skerry/detail/operators/step_code.hpp"
#include "skerry/detail/prefetch.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/value_type.hpp"

// A step as the CPU's loops see it.
namespace skerry::detail {

/// Stands for a `value` or a `weight` that an operator does not have, so that no use compiles.
struct NotGiven {};

// What a body finds under the name of each kind of capture.

template <class T>
struct NumberSlot {
  template <bool MayWrite>
  using Held = const T;
  static T open(const Capture& capture) { return from_raw<T>(capture.number); }
  Capture capture;
};

template <class T>
struct ArraySlot {
  template <bool MayWrite>
  using Held = std::conditional_t<MayWrite, T, const T>* const;
  static T* open(const Capture& capture) {
    return as<std::remove_const_t<T>>(capture.array->values.data());
  }
  Capture capture;
};

/// A step finds a total at 0, and what it has added is then taken from there.
template <class T>
struct TotalSlot {
  using Part = std::conditional_t<std::floating_point<T>, T, Widened<T>>;
  template <bool MayWrite>
  using Held = Part;
  static Part open(const Capture& /*capture*/) {
    return -Part{0};
  }  // Adding to that costs nothing.
  Capture capture;
};

/// Lets a step capture some data as an array of T.
template <class T>
struct ArrayRef {
  VertexData* data;

  ArraySlot<T> slot() const {
    return {{.type = step_type_of<T>(), .array = data, .is_const = std::is_const_v<T>}};
  }
};

template <class Captured>
auto slot_of(Captured& captured) {
  using T = std::remove_const_t<Captured>;
  if constexpr (std::is_arithmetic_v<T>) {
    static_assert(StepValue<T>, "a step takes numbers of 32 or 64 bits, and bool");
    return NumberSlot<T>{{.type = step_type_of<T>(), .number = to_raw(captured)}};
  } else {
    return captured.slot();
  }
}

inline constexpr LocalIndex step_block = 64;

/// What each step of a block has added to a total.
template <class T>
class Terms {
 public:
  Terms() {}  // A default one would clear them.

  void note(std::size_t i, T term) { terms_[i] = term; }

  [[gnu::always_inline]] void add_to(RawValue& sum, std::size_t count) {
    std::array<T, 8> lanes{};
    for (; count < step_block; ++count) terms_[count] = 0;
    for (std::size_t i = 0; i < step_block; i += lanes.size()) {
      for (std::size_t k = 0; k < lanes.size(); ++k) lanes[k] += terms_[i + k];
    }
    sum = to_raw(from_raw<Widened<T>>(sum) + std::reduce(lanes.begin(), lanes.end()));
  }

 private:
  std::array<T, step_block> terms_;
};

/// The other captures are constant.
template <class T>
struct Terms<const T> {
  void note(std::size_t /*i*/, T /*held*/) {}
  void add_to(RawValue& /*sum*/, std::size_t /*count*/) {}
};

/// A body with its own copy of the captures, which can therefore stay in registers.
template <class Body, class... Held>
class BoundStep {
 public:
  BoundStep(const Capture* captures, Held... held)
      : captures_(captures), held_(NotGiven{}, held...) {}

  template <class... Arguments>
  [[gnu::always_inline]] auto operator()(Arguments... arguments) {
    return Body{}(held_, arguments...);
  }

  /// Asks for a vertex's place in each array.
  [[gnu::always_inline]] void prefetch_at(LocalIndex vertex) const {
    std::apply([vertex](const auto&... held) { (prefetch_in(held, vertex), ...); }, held_);
  }

  /// Calls `visit(step, i)` for each i in [first, end), which is at most a `step_block`, and sums
  /// up what the steps add to the totals. No step waits for the one before, so they can be
  /// vectorised.
  template <class Visit>
  [[gnu::always_inline]] void tally(LocalIndex first, LocalIndex end, Visit visit) {
    tally(first, end, visit, std::index_sequence_for<Held...>());
  }

  /// Leaves those sums as one part of each total.
  void report(std::size_t part) const {
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      if (captures_[k].total != nullptr) captures_[k].total->parts[part] = sums_[k];
    }
  }

 private:
  template <class T>
  [[gnu::always_inline]] static void prefetch_in(const T& held, LocalIndex vertex) {
    if constexpr (std::is_pointer_v<T>) prefetch(held + vertex);
  }

  template <class Visit, std::size_t... K>
  [[gnu::always_inline]] void tally(LocalIndex first, LocalIndex end, Visit visit,
                                    std::index_sequence<K...> /*captures*/) {
    [[maybe_unused]] std::tuple<Terms<Held>...> terms;
    for (LocalIndex i = first; i < end; ++i) {
      auto held = held_;
      const auto step = [&](auto... arguments) __attribute__((always_inline)) {
        return Body{}(held, arguments...);
      };
      visit(step, i);
      (std::get<K>(terms).note(std::size_t{i} - first, std::get<K + 1>(held)), ...);
    }
    (std::get<K>(terms).add_to(sums_[K], end - first), ...);
  }

  const Capture* captures_;
  std::tuple<NotGiven, Held...> held_;
  std::array<RawValue, sizeof...(Held)> sums_{};
};

enum class StepKind { vertex, edge, row, key };

template <StepKind Kind, class Body, class... Slots>
class TypedStep {
 public:
  static constexpr StepKind kind = Kind;
  static constexpr bool has_totals = (!std::is_const_v<typename Slots::template Held<true>> || ...);

  template <bool MayWrite>
  using Bound = BoundStep<Body, typename Slots::template Held<MayWrite>...>;

  TypedStep(std::string_view names, std::string_view body, Slots... slots)
      : names_(names), body_(body), captures_{slots.capture...} {}

  /// It refers to this step, and to the arrays that its variables have now. A device converts the
  /// body's result to `Result`.
  template <class Result>
  StepCode code(bool may_write) const {
    for (Capture& capture : captures_) {
      if (capture.variable == nullptr) continue;
      capture.array = capture.variable->get();
      require(capture.array != nullptr, "a step uses an array that has been moved from");
    }
    return {names_, body_, captures_, step_type_of<Result>(), may_write};
  }

  template <bool MayWrite>
  Bound<MayWrite> bind() const {
    return std::apply(
        [&](const auto&... capture) {
          return Bound<MayWrite>(captures_.data(), Slots::open(capture)...);
        },
        captures_);
  }

 private:
  std::string_view names_;
  std::string_view body_;
  mutable std::array<Capture, sizeof...(Slots)> captures_;
};

template <StepKind Kind, class Body, class... Captured>
auto make_step(std::string_view names, std::string_view text, Body /*body*/,
               Captured&... captured) {
  using Step = TypedStep<Kind, Body, decltype(slot_of(captured))...>;
  static_assert(Kind == StepKind::vertex || !Step::has_totals, "only a vertex's step has totals");
  return Step(names, text, slot_of(captured)...);
}

/// What a step returns for these arguments.
template <class Step, class... Arguments>
using ResultOf = std::invoke_result_t<typename Step::template Bound<true>, Arguments...>;

/// Calls `work(weight_at)` with what gives the weight of an entry: 1 if there are no `weights`.
template <class Weight, class Work>
[[gnu::always_inline]] inline void with_weights(const std::byte* weights, Work&& work) {
  if constexpr (std::is_void_v<Weight>) {
    work([](std::size_t) { return NotGiven{}; });
  } else if (weights == nullptr) {
    work([](std::size_t) { return Weight{1}; });
  } else {
    work([typed = as<Weight>(weights)](std::size_t at) { return typed[at]; });
  }
}

template <class Weight>
using WeightOrNone = std::conditional_t<std::is_void_v<Weight>, NotGiven, Weight>;

}  // namespace skerry::detail
