#include "algebra/verdicts.hpp"
#include "skerry/triangular_solver.hpp"

namespace skerry::detail {
namespace {

template <class T>
Verdict check_as(const MatrixData& matrix, Triangle triangle, bool unit_diagonal,
                 const VectorData& b, const VectorData& x) {
  const Communicator& world = matrix.grid().world();
  const Partition& rows = matrix.rows->partition();
  const PlainSemiring<T> plain{T{}, plus<T>, times<T>};
  std::vector<Triple<T>> entries = sorted_rows<T>(matrix.local_entries(), false, rows);
  std::erase_if(entries, [&](const Triple<T>& entry) {
    if (entry.row == entry.column) return unit_diagonal;
    return (entry.column < entry.row) != (triangle == Triangle::lower);
  });
  const std::vector<Slot<T>> wanted = by_position<T>(b);
  const std::vector<Slot<T>> unknowns = by_position<T>(x);
  auto sums = world.together([&] { return std::vector<RowSum<T>>(wanted.size()); });
  add_terms(matrix.grid().context(), entries, rows, rows, unknowns, plain, sums);

  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (unit_diagonal) sums[i].add(plain, {0, 0, T(1), 0}, unknowns[i].value);
    if (is_close(sums[i].sum.value, wanted[i].value, 2 * sums[i].spread(plain))) continue;
    return agree(world,
                 fmt::format("the solution gives {} in row {}, counted from 0, where b has {}",
                             text_of(sums[i].sum.value), rows.index(world.rank(), i),
                             text_of(wanted[i].value)));
  }
  return agree(world, std::nullopt);
}

}  // namespace

Verdict check_solution(const MatrixData& matrix, Triangle triangle, bool unit_diagonal,
                       const VectorData& b, const VectorData& x) {
  if (matrix.rows->size() != matrix.columns->size()) return "the matrix is not square";
  for (const VectorData* vector : {&b, &x})
    require_layout("a vector", *vector, *matrix.rows, [] { return "the matrix's rows"; });
  return with_type(matrix.type,
                   [&]<class T>(T) { return check_as<T>(matrix, triangle, unit_diagonal, b, x); });
}

}  // namespace skerry::detail
