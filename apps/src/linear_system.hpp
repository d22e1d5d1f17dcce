#pragma once

#include <optional>
#include <vector>

#include "input.hpp"
#include "plan_options.hpp"
#include "skerry/matrix.hpp"
#include "skerry/vector.hpp"

namespace skerry::app {

/// A·x = b, as a command's files give it.
class LinearSystem {
 public:
  /// Refuses `--precision integer`, and sides that do not fit the matrix.
  explicit LinearSystem(Job& job);

  /// Calls `body` with a value of the type that the options and the files call for.
  template <class Body>
  void visit(Body&& body) const {
    if (precision_ == Precision::f32) return body(float{});
    if (is_complex(a) || (b && is_complex(*b))) return body(Complex{});
    body(double{});
  }

  /// Ones, if there is no b. A single row can stand for a column.
  template <class T>
  std::vector<Vector<T>> sides_for(const Matrix<T>& matrix) const {
    if (b && b->rows == matrix.rows()) return columns_of<T>(*b, matrix.row_distribution());
    std::vector<Vector<T>> sides;
    sides.emplace_back(matrix.row_distribution(), b ? T{} : T(1));
    if (b) sides.front().set(*b);
    return sides;
  }

  static Option sides_option();

 private:
  Precision precision_;  // First, so that it is refused before the files are read.

 public:
  Entries a;
  std::optional<Entries> b;
};

}  // namespace skerry::app
