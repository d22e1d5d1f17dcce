#pragma once

#include <limits>
#include <optional>

#include "skerry/detail/operators/step_code.hpp"
#include "skerry/function_ref.hpp"

// The calls that work on rows which lie in plain arrays, so that steps can read those too, and a
// device can make new ones.
namespace skerry::detail {

/// The rows may lie in any order, with gaps between them.
struct RowData {
  VertexData* starts = nullptr;
  VertexData* lengths = nullptr;
  VertexData* neighbors = nullptr;
  VertexData* weights = nullptr;  ///< Unsigned, and above 0. Without them each is 1.

  std::size_t room() const { return neighbors->values.size() / sizeof(LocalIndex); }
};

inline constexpr LocalIndex no_key = std::numeric_limits<LocalIndex>::max();

/// Adds up the weights of some rows' entries by their `key`, and leaves out those that have none.
/// Sums of integers are exact, so no result depends on the order of the work.
struct KeyCall {
  StepCode key_of{};
  LocalIndex keys = 0;  ///< All are below this.
  StepType sum = StepType::u32;
  RowData rows{};
  std::size_t count = 0;  ///< Of the items.

  /// An item is a listed vertex, whose `best` becomes the least key of the highest score. The key
  /// that is there competes too, if only with a sum of 0.
  std::optional<StepCode> score{};
  const Array<LocalIndex>* list = nullptr;
  VertexData* best = nullptr;

  /// Or else an item is a group of members, whose sums become one `merged` row. Its start must
  /// leave it room before the next, and its length must be that of the members' rows together.
  VertexData* members = nullptr;
  VertexData* member_starts = nullptr;
  RowData merged{};

  std::string key() const;
};

struct KeyTask {
  Extent items;
  std::byte* sums;   ///< A zero for each key, and one more. They must be left so.
  LocalIndex* seen;  ///< Room for two more than that.
};

using KeyLoop = FunctionRef<void(const KeyCall&, const KeyTask&)>;

/// Finds each u, v and w where v and w are in u's row, and w is in the `other` row of v. It adds 1
/// to the `triangles` of each corner, and to its `weights` that of the opposite side.
struct TriangleCall {
  RowData rows{};    ///< No neighbour repeats, and weights are of 32 bits but 1 or 2.
  RowData others{};  ///< With weights if those have any.
  LocalIndex count = 0;
  VertexData* triangles = nullptr;  ///< These two are of 64 bits.
  VertexData* weights = nullptr;    ///< Only if the rows have any.

  std::string key() const { return weights != nullptr ? "tw" : "t"; }
};

/// For the calls that have no step.
struct NoLoop {};

}  // namespace skerry::detail
