#pragma once

#include <algorithm>
#include <deque>

#include "algebra/krylov/vector_steps.hpp"
#include "skerry/function_ref.hpp"

namespace skerry::detail::krylov {

template <class T>
struct System {
  VectorSteps<T> steps;
  Operator<T> a;
  Operator<T> preconditioner{};
  std::deque<Vector<T>> spares{};

  /// A method's vectors are made when it first needs them.
  Vector<T>& spare(std::size_t number) {
    while (spares.size() <= number) spares.emplace_back(steps.distribution());
    return spares[number];
  }
};

/// One run of a method, from a residual of norm 1 to a correction. It goes by the method's own
/// recurrence, which drifts from the true residual.
struct Cycle {
  double goal;
  Index most_iterations;
  bool is_waiting_dear;  ///< If so, the host looks at the residual only now and then.
  FunctionRef<void(double residual)> report;

  Index iterations = 0;
  bool broke_down = false;
  Index next_look = 1;

  /// Counts an iteration, and says whether `ends` is due.
  bool step() { return ++iterations >= std::min(next_look, most_iterations); }

  /// Takes the residual's norm, and whether the method can go on.
  bool ends(double residual, bool is_sound) {
    if (residual <= goal) return true;
    broke_down = !is_sound || !(residual < 1e10);  // Rounding would leave nothing of such a detour.
    if (broke_down || iterations >= most_iterations) return true;
    report(residual);
    // Half of the way that is left at the rate so far, so it seldom goes too far.
    const double share = residual < 1 ? std::log(goal / residual) / std::log(residual) / 2 : 1;
    const double stride =
        std::clamp(static_cast<double>(iterations) * std::min(share, 1.0), 1.0, 16.0);
    next_look = iterations + (is_waiting_dear ? static_cast<Index>(stride) : 1);
    return false;
  }
};

}  // namespace skerry::detail::krylov
