#include "algebra/plain_sums.hpp"
#include "algebra/verdicts.hpp"
#include "skerry/triangular_solver.hpp"

namespace skerry::detail {
namespace {

template <class T>
bool is_finite(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

// Whether x is what is left of b, over the pivot. Multiplying back cannot tell that where one of
// them has left the range of the type.
template <class T>
bool is_quotient(T x, const RowSum<T>& rest, T pivot, const PlainSemiring<T>& plain) {
  const T quotient = rest.sum().value / pivot;
  if constexpr (std::is_same_v<T, Complex>) {
    // Which part is infinite, and which no number, depends on the formula.
    if (!is_finite(x))
      return rest.wide().can_overflow() || !is_finite(quotient) || !is_finite(pivot);
  } else {
    for (const T extreme : {highest<T>, lowest<T>, std::numeric_limits<T>::quiet_NaN()}) {
      if (rest.admits(plain, extreme) && is_close(extreme / pivot, x, 0)) return true;
    }
  }
  return is_close(quotient, x, 2 * size_of(x));
}

template <class T>
Verdict check_as(const MatrixData& matrix, Triangle triangle, bool unit_diagonal,
                 const VectorData& b, const VectorData& x) {
  const Communicator& world = matrix.grid().world();
  const Partition& rows = matrix.rows->partition();
  const PlainSemiring<T> plain = plain_semiring<PlusTimes<T>>();
  Entries all = matrix.local_entries();
  const std::vector<Slot<T>> wanted = by_position<T>(b);
  const std::vector<Slot<T>> unknowns = by_position<T>(x);
  if constexpr (std::floating_point<T>) {
    const auto within = [triangle](Index row, Index column, T value) {
      return (triangle == Triangle::lower ? column <= row : column >= row) ? value : 0;
    };
    if (world.size() == 1 && !unit_diagonal &&
        world.together([&] { return has_plain_sums(all, false, unknowns, wanted, within); }))
      return std::nullopt;
  }
  std::vector<Triple<T>> entries = sorted_rows<T>(all, false, rows);
  all.tuples = {};
  all.values = {};
  auto pivots =
      world.together([&] { return std::vector(wanted.size(), T(unit_diagonal ? 1 : 0)); });
  for (Triple<T>& entry : entries) {
    if (entry.row == entry.column && !unit_diagonal)
      pivots[rows.position(entry.row, world.rank())] = entry.value;
    entry.value = -entry.value;
  }
  std::erase_if(entries, [&](const Triple<T>& entry) {
    return triangle == Triangle::lower ? entry.column >= entry.row : entry.column <= entry.row;
  });
  auto rests = world.together(
      [&] { return filled(matrix.grid().threads(), wanted.size(), RowSum<T>(plain, true)); });
  add_terms(matrix.grid().context(), entries, rows, rows, unknowns, plain, rests);

  for (std::size_t i = 0; i < rests.size(); ++i) {
    const T unknown = unknowns[i].value;
    rests[i].add(plain, {0, 0, T(1), 0}, wanted[i].value);
    const T back = times(pivots[i], unknown);
    if ((is_finite(back) && rests[i].admits(plain, back, 2)) ||
        is_quotient(unknown, rests[i], pivots[i], plain))
      continue;
    return agree(world,
                 fmt::format("the solution has {} in row {}, counted from 0, where b gives {}",
                             text_of(unknown), rows.index(world.rank(), i),
                             text_of(rests[i].sum().value / pivots[i])));
  }
  return agree(world, std::nullopt);
}

}  // namespace

Verdict check_solution(const MatrixData& matrix, Triangle triangle, bool unit_diagonal,
                       const VectorData& b, const VectorData& x) {
  if (matrix.rows->size() != matrix.columns->size()) return "the matrix is not square";
  for (const VectorData* vector : {&b, &x})
    require_layout("a vector", *vector, *matrix.rows, [] { return "the matrix's rows"; });
  return with_type(matrix.type, [&]<class T>(T) -> Verdict {
    if constexpr (std::is_integral_v<T>) {
      return "integers have no solve";
    } else {
      return check_as<T>(matrix, triangle, unit_diagonal, b, x);
    }
  });
}

}  // namespace skerry::detail
