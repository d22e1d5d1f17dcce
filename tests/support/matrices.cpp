#include "support/matrices.hpp"

#include <algorithm>

#include "skerry/entries.hpp"

namespace skerry::test {

PlainMatrix plain_matrix(const std::string& spec) {
  const Entries entries = generate(MPI_COMM_SELF, *Generator::from_spec(spec), false);
  PlainMatrix matrix{
      spec, entries.rows, entries.columns, {}, entries.symmetry != Symmetry::general};
  std::vector<std::pair<Index, Index>> places;
  for (const Tuple tuple : entries.tuples) {
    places.emplace_back(tuple.row(), tuple.column());
    if (matrix.symmetric) places.emplace_back(tuple.column(), tuple.row());
  }
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
  for (const auto& [row, column] : places) {
    const Index mixed = matrix.symmetric ? row * column + row + column : 3 * row + column;
    matrix.cells.push_back({row, column, static_cast<int>(mixed % 7) - 2});
  }
  return matrix;
}

PlainMatrix one_huge_row() {
  PlainMatrix matrix{"one huge row", 300, 70001, {{0, 70000, 2}, {299, 1, 3}}};
  for (Index column = 0; column < matrix.columns; column += 3)
    matrix.cells.push_back({40, column, static_cast<int>(column % 5) - 1});
  return matrix;
}

const std::vector<PlainMatrix>& awkward_matrices() {
  static const std::vector<PlainMatrix> all{
      plain_matrix("random:rows=150,columns=70,density=0.03"),
      plain_matrix("mesh:21x13,points=9,dof=3"),
      plain_matrix("kronecker:scale=9,edgefactor=6"),
      one_huge_row(),
      {"0 x 5", 0, 5, {}},
      {"5 x 0", 5, 0, {}},
      {"2 x 2", 2, 2, {{0, 1, 4}, {1, 0, 4}}, true},
  };
  return all;
}

Entries deal(const Context& context, const PlainMatrix& matrix, bool complex) {
  const auto rank = static_cast<std::size_t>(context.world().rank());
  const auto holders = static_cast<std::size_t>(std::max(context.world().size() - 1, 1));
  std::vector<Tuple> tuples;
  std::vector<double> reals;
  std::vector<Complex> pairs;
  const bool holds = rank > 0 || context.world().size() == 1;
  for (std::size_t i = rank % holders; holds && i < matrix.cells.size(); i += holders) {
    tuples.emplace_back(matrix.cells[i].row, matrix.cells[i].column);
    reals.push_back(matrix.cells[i].value);
    pairs.push_back(value_from<Complex>(matrix.cells[i].value));
  }
  return {context,
          matrix.rows,
          matrix.columns,
          Symmetry::general,
          Buffer<Tuple>(tuples),
          complex ? Values(Buffer<Complex>(pairs)) : Values(Buffer<double>(reals))};
}

}  // namespace skerry::test
