#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skerry/detail/device.hpp"
#include "skerry/detail/operators/step_value.hpp"

// A step as the devices see it: its text, and what it has captured.
namespace skerry::detail {

/// A value for each local vertex.
struct VertexData {
  Array<std::byte> values;
  StepType type;
};

/// Distinct local vertices, in no order.
struct VertexList {
  Array<LocalIndex> items;
  std::size_t count = 0;
};

/// A reduction over vertices, with a part from each task of a kernel. Parts and result are Widened.
struct Partials {
  StepType type;
  Reduction how = Reduction::sum;
  std::vector<RawValue> parts{};
  RawValue result = 0;

  StepType wide_type() const {
    return type == StepType::f32 || type == StepType::f64 ? StepType::f64
           : type == StepType::u64                        ? StepType::u64
                                                          : StepType::i64;
  }
};

/// An array, a total, or else a number.
struct Capture {
  StepType type;
  RawValue number = 0;
  VertexData* array = nullptr;
  bool is_const = true;
  Partials* total = nullptr;
  /// Where the array comes from, if that may be swapped or assigned to.
  const std::shared_ptr<VertexData>* variable = nullptr;
};

struct StepCode {
  std::string_view names;  ///< Of the captures, with commas between them.
  std::string_view body;
  std::span<const Capture> captures;
  StepType result = StepType::none;
  bool may_write = false;  ///< To the arrays that are not const.

  bool writes(const Capture& capture) const { return may_write && !capture.is_const; }

  /// The same for steps that compile to the same.
  void append_key(std::string& key) const;

  /// Of the captures.
  std::vector<std::string_view> name_list() const;

  /// Whether the step of an edge may read a capture at the end that it calls `from`, or `to`.
  bool may_read_at(std::size_t capture, std::string_view end) const;
};

/// Names and numbers, and each other character but the spaces.
std::vector<std::string_view> tokens_of(std::string_view text);

}  // namespace skerry::detail
