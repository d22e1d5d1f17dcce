#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "skerry/index.hpp"

namespace skerry {

/// A synthetic graph or matrix, made in numbered units (an edge, a row) that depend on the seed
/// alone, so that any rank or thread can make any of them.
class Generator {
 public:
  struct Shape {
    Index rows = 0;
    Index columns = 0;
    Index units = 0;
    double tuples = 0;        ///< How many to expect in all.
    bool undirected = false;  ///< Each tuple also stands for its mirror image.
  };

  /// Whether `text` begins with the name of a generator and a colon.
  static bool is_spec(std::string_view text);

  /// The generator that a text such as `kronecker:scale=20,seed=1` describes, or an Error.
  static std::unique_ptr<Generator> from_spec(std::string_view spec);

  virtual ~Generator() = default;

  /// Known without making any unit.
  const Shape& shape() const { return shape_; }

  /// The number of tuples in the units [first, last), which must lie within `shape().units`.
  virtual std::size_t count(Index first, Index last) const = 0;

  /// Writes those tuples, and their values unless `values` is null. Each array needs room for
  /// `count(first, last)`. Threads may call both at once.
  virtual void fill(Index first, Index last, Tuple* tuples, double* values) const = 0;

 protected:
  explicit Generator(const Shape& shape) : shape_(shape) {}

 private:
  Shape shape_;
};

}  // namespace skerry
