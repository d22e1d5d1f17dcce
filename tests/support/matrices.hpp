#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "skerry/product.hpp"

namespace skerry::test {

/// A whole small matrix, which every rank holds. Its values are small whole numbers, so that every
/// type computes exactly and in any order.
struct PlainMatrix {
  struct Cell {
    Index row;
    Index column;
    int value;
  };

  std::string name;
  Index rows;
  Index columns;
  std::vector<Cell> cells;  ///< Each place once.
  bool symmetric = false;
};

/// Where a generator's entries lie.
PlainMatrix plain_matrix(const std::string& spec);
/// Too wide for 16-bit columns, with one row that has most entries and many that have none.
PlainMatrix one_huge_row();
/// Those, a mesh, a skewed graph, and shapes with no entries.
const std::vector<PlainMatrix>& awkward_matrices();

/// Deals the entries over all ranks but the first. Complex ones get an imaginary part.
Entries deal(const Context& context, const PlainMatrix& matrix, bool complex = false);

template <class T>
T value_from(int number) {
  if constexpr (std::is_same_v<T, Complex>) {
    return {static_cast<double>(number), static_cast<double>(number % 3)};
  } else {
    return static_cast<T>(number);
  }
}

template <class T>
using PlainVector = std::map<Index, T>;

/// Has every `step`-th entry.
template <class T>
PlainVector<T> plain_vector(Index size, Index step = 1) {
  PlainVector<T> vector;
  for (Index i = 0; i < size; i += step)
    vector.emplace_hint(vector.end(), i, value_from<T>(static_cast<int>(i * 7 % 11) - 3));
  return vector;
}

/// The serial reference. It has the rows that get a term, or all if it is `dense`.
template <class S, class T = typename S::Value>
PlainVector<T> plain_product(const PlainMatrix& a, const PlainVector<T>& x, bool transposed,
                             bool dense) {
  PlainVector<T> y;
  for (Index i = 0; dense && i < (transposed ? a.columns : a.rows); ++i)
    y.emplace_hint(y.end(), i, S::zero());
  for (const auto& [row, column, value] : a.cells) {
    const auto factor = x.find(transposed ? row : column);
    if (factor == x.end()) continue;
    T& sum = y.try_emplace(transposed ? column : row, S::zero()).first->second;
    sum = S::add(sum, S::multiply(value_from<T>(value), factor->second));
  }
  return y;
}

/// Gives a vector the entries, all from the last rank.
template <class T>
void fill(AnyVector<T>& vector, const PlainVector<T>& entries) {
  const Communicator& world = vector.distribution()->grid().world();
  std::vector<Index> indices;
  Buffer<T> values(world.rank() + 1 == world.size() ? entries.size() : 0);
  for (auto entry = entries.begin(); indices.size() < values.size(); ++entry) {
    values[indices.size()] = entry->second;
    indices.push_back(entry->first);
  }
  vector.set(indices, values);
}

/// Collective. Says how this rank's entries differ from its share of the right ones, if they do.
template <class T>
std::string difference(const AnyVector<T>& vector, const PlainVector<T>& right) {
  const std::vector<Index> indices = vector.indices();
  const Buffer<T> values = vector.values();
  const std::size_t count = vector.distribution()->grid().world().sum(indices.size());
  if (count != right.size())
    return std::to_string(count) + " entries, not " + std::to_string(right.size());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const auto wanted = right.find(indices[i]);
    if (wanted == right.end() || wanted->second != values[i])
      return "wrong at " + std::to_string(indices[i]);
  }
  return "";
}

}  // namespace skerry::test
