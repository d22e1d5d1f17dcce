#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "communication/leader_first.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/combination_kernels.hpp"
#include "skerry/linear_solver.hpp"

namespace skerry::detail::krylov {

/// Where an inner product is kept on the device. Register 0 holds 1.
using Register = std::uint32_t;

/// constant · over / under · x.
template <class T>
struct Term {
  const Vector<T>* x;
  T constant = 1;
  Register over = 0;
  Register under = 0;
};

/// A diagonal matrix, any other map, or with neither the identity.
template <class T>
struct Operator {
  std::optional<Vector<T>> diagonal{};
  LinearMap<T> map{};

  bool is_identity() const { return !diagonal && !map; }
};

/// Collects sums of vectors and inner products, and runs them together when a result is needed.
/// All of it is collective, and none of the vectors may be a view.
template <class T>
class VectorSteps {
 public:
  VectorSteps(SharedDistribution distribution, std::size_t registers)
      : distribution_(std::move(distribution)) {
    compile_leader_first(grid(), [&] {
      kernels_ = grid().device().combination_kernels(code_of<PlusTimes<T>>());
      table_ = std::make_unique<Bytes>(grid().device(), registers * sizeof(T));
      std::fill_n(as<T>(table_->write({0, table_->size()}).data()), registers, T(1));
    });
  }

  const Grid& grid() const { return distribution_->grid(); }
  const SharedDistribution& distribution() const { return distribution_; }

  /// y = the sum of the terms, of which the first may be y's own.
  void set(Vector<T>& y, const std::vector<Term<T>>& terms) {
    Combination& sum = waiting_.emplace_back(Combination{.y = &y.data().output().values});
    for (const Term<T>& term : terms)
      sum.terms.push_back({{Scalar(term.constant), term.over, term.under}, bytes(*term.x)});
  }

  /// y = weights ∘ x.
  void weigh(Vector<T>& y, const Vector<T>& weights, const Vector<T>& x) {
    set(y, {{&x}});
    waiting_.back().weights = bytes(weights);
  }

  /// Returns m·x, which is in `room` unless it is x itself.
  Vector<T>& apply(const Operator<T>& m, Vector<T>& x, Vector<T>& room) {
    if (m.is_identity()) return x;
    if (m.diagonal) {
      weigh(room, *m.diagonal, x);
    } else {
      run();
      m.map(x, room);
    }
    return room;
  }

  /// Leaves this rank's part of conj(other) · y in a register for each, from `first` on.
  void inner(Register first, const std::vector<const Vector<T>*>& others, Vector<T>& y) {
    Bytes* const own = &y.data().output().values;
    if (waiting_.empty() || waiting_.back().y != own || !waiting_.back().against.empty())
      waiting_.push_back({.y = own});
    waiting_.back().first_sum = first;
    for (const Vector<T>* other : others) waiting_.back().against.push_back(bytes(*other));
  }

  /// Sums registers over the ranks, in one reduction. Only then may a term use them.
  void add_up(Register first, std::size_t count) {
    run();
    if (grid().world().size() == 1) return;
    using Real = decltype(std::abs(T{}));
    const auto view = table_->update({first * sizeof(T), count * sizeof(T)});
    const std::span parts(as<Real>(view.data()), view.size() / sizeof(Real));
    std::vector<double> sums(parts.begin(), parts.end());
    const Trace::Span span(grid().context().trace(), "sums", Trace::Activity::communication);
    grid().world().sum_each(std::span(sums));
    std::ranges::transform(sums, parts.begin(), [](double sum) { return static_cast<Real>(sum); });
  }

  /// The first registers. This waits for the device.
  std::vector<T> read(std::size_t count) const {
    const auto view = table_->read({0, count * sizeof(T)});
    return {as<T>(view.data()), as<T>(view.data()) + count};
  }

  /// The 2-norm, even if its square is out of range. It uses register 1.
  double norm(Vector<T>& x, Vector<T>& room) {
    using Limits = std::numeric_limits<decltype(std::abs(T{}))>;
    const auto of = [&](Vector<T>& y) {
      inner(1, {&y}, y);
      add_up(1, 1);
      return std::sqrt(std::abs(read(2)[1]));
    };
    const auto plain = of(x);
    if (std::isfinite(plain) && plain > std::sqrt(Limits::min()) / Limits::epsilon()) return plain;
    const int exponent = (std::isfinite(plain) ? 3 : -3) * Limits::max_exponent / 4;
    set(room, {{&x, static_cast<T>(std::ldexp(1.0, exponent))}});
    return std::ldexp(double{of(room)}, -exponent);
  }

  /// Runs what is waiting, so that other operations may use the vectors.
  void run() {
    if (waiting_.empty()) return;
    const Trace::Span span(grid().context().trace(), "vectors", Trace::Activity::compute);
    kernels_->combine(std::exchange(waiting_, {}), *table_);
  }

  /// For after a failure.
  void drop_waiting() { waiting_.clear(); }

 private:
  static const Bytes* bytes(const Vector<T>& x) { return &x.data().input().values; }

  SharedDistribution distribution_;  // First, since it keeps the device.
  std::unique_ptr<CombinationKernels> kernels_;
  std::unique_ptr<Bytes> table_;
  std::vector<Combination> waiting_;
};

}  // namespace skerry::detail::krylov
