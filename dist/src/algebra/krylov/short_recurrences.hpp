#pragma once

#include "algebra/krylov/cycle.hpp"

// The methods that keep a few vectors. Each adds to `x` what solves A·x = r, and uses r up.
namespace skerry::detail::krylov {

/// Hestenes and Stiefel's, with two reductions in an iteration.
template <class T>
void conjugate_gradients(System<T>& system, Cycle& cycle, Vector<T>& r, Vector<T>& x) {
  VectorSteps<T>& steps = system.steps;
  Vector<T>& p = system.spare(0);
  Vector<T>& q = system.spare(1);
  constexpr Register pq = 1;
  // Each is followed by r·r, unless that is the same.
  Register rz = 2;
  Register next_rz = 4;
  const Register to_rr = system.preconditioner.is_identity() ? 0 : 1;

  steps.set(p, {{&steps.apply(system.preconditioner, r, q)}});
  steps.inner(rz, {&r}, p);
  steps.add_up(rz, 1);
  for (;; std::swap(rz, next_rz)) {
    steps.inner(pq, {&p}, steps.apply(system.a, p, q));
    steps.add_up(pq, 1);

    steps.set(r, {{&r}, {&q, T(-1), rz, pq}});
    const Register rr = next_rz + to_rr;
    steps.inner(rr, {&r}, r);
    Vector<T>& z = steps.apply(system.preconditioner, r, q);
    if (rr != next_rz) steps.inner(next_rz, {&r}, z);
    steps.add_up(next_rz, 1 + to_rr);

    steps.set(x, {{&x}, {&p, T(1), rz, pq}});
    steps.set(p, {{&p, T(1), next_rz, rz}, {&z}});
    if (!cycle.step()) continue;
    const std::vector<T> sums = steps.read(6);
    if (cycle.ends(std::sqrt(std::abs(sums[rr])), sums[pq] != T{} && sums[next_rz] != T{})) return;
  }
}

/// Van der Vorst's, preconditioned from the right, with three reductions in an iteration.
template <class T>
void bicgstab(System<T>& system, Cycle& cycle, Vector<T>& r, Vector<T>& x) {
  VectorSteps<T>& steps = system.steps;
  Vector<T>& shadow = system.spare(0);
  Vector<T>& p = system.spare(1);
  Vector<T>& v = system.spare(2);
  Vector<T>& t = system.spare(3);
  Vector<T>& room = system.spare(4);
  enum : Register { rho = 1, rr, shadow_v, ts, tt, registers };

  steps.set(shadow, {{&r}});
  steps.set(p, {{&r}});
  steps.inner(rho, {&shadow}, r);
  steps.add_up(rho, 1);
  for (;;) {
    Vector<T>& first = steps.apply(system.preconditioner, p, room);
    steps.inner(shadow_v, {&shadow}, steps.apply(system.a, first, v));
    steps.add_up(shadow_v, 1);
    steps.set(x, {{&x}, {&first, T(1), rho, shadow_v}});
    steps.set(r, {{&r}, {&v, T(-1), rho, shadow_v}});

    Vector<T>& second = steps.apply(system.preconditioner, r, room);
    steps.inner(tt, {&t}, steps.apply(system.a, second, t));
    steps.inner(ts, {&t}, r);
    steps.add_up(ts, 2);
    steps.set(x, {{&x}, {&second, T(1), ts, tt}});
    steps.set(r, {{&r}, {&t, T(-1), ts, tt}});
    steps.inner(rho, {&shadow, &r}, r);
    steps.add_up(rho, 2);

    // β·(p − ω·v), with one quotient in each factor.
    steps.set(p, {{&p, T(1), tt, ts}, {&v, T(-1)}});
    steps.set(p, {{&p, T(1), rho, shadow_v}, {&r}});
    if (!cycle.step()) continue;
    const std::vector<T> sums = steps.read(registers);
    const bool is_sound = sums[rho] != T{} && sums[shadow_v] != T{} && sums[ts] != T{};
    if (cycle.ends(std::sqrt(std::abs(sums[rr])), is_sound)) return;
  }
}

}  // namespace skerry::detail::krylov
