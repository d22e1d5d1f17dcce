#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/entries.hpp"

namespace skerry {

/// Whole rows of the matrix of distances, which one rank holds.
struct DistanceRows {
  Index vertices = 0;
  bool single_precision = false;
  std::vector<Index> sources{};   ///< Of the rows, ascending.
  Buffer<std::byte> distances{};  ///< Floats or doubles, row after row.
  /// In the same order, the index before each vertex on its route; or empty. A source is its own,
  /// and a vertex without a route has -1.
  Buffer<std::int32_t> predecessors{};

  /// Infinite if there is no route. `row` counts through `sources`; neither is checked.
  double distance(std::size_t row, Index target) const {
    const std::size_t at =
        row * static_cast<std::size_t>(vertices) + static_cast<std::size_t>(target);
    return single_precision ? reinterpret_cast<const float*>(distances.data())[at]
                            : reinterpret_cast<const double*>(distances.data())[at];
  }
};

/// A NumPy `.npy` file of n × n values, of which each rank writes its own rows. It appears whole
/// or not at all. Every call but `bytes` is collective, and a failure to write is an Error.
class DistanceFile {
 public:
  enum class Content { doubles, floats, predecessors };

  /// Throws an Error with the size, unless the disk has room for it and for `other_bytes`.
  DistanceFile(const Context& context, const std::string& path, Index vertices, Content content,
               double other_bytes = 0);
  DistanceFile(DistanceFile&&) noexcept;
  DistanceFile& operator=(DistanceFile&&) noexcept;
  ~DistanceFile();

  /// Of all the values.
  double bytes() const;
  /// Rows of another length or kind than the file's are an Error. `-`, a pipe or a device must be
  /// given all rows in one call.
  void write(const DistanceRows& rows);
  /// Puts the file in place. Throws an Error unless all rows are written.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Collective. Checks each rank's rows against all the tuples, with no code of the kernels. Returns
/// what is wrong, if anything. Rows of another length are an Error.
std::optional<std::string> check_distances(const Entries& edges, const DistanceRows& rows);

}  // namespace skerry
