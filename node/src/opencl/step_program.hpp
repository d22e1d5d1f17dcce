#pragma once

#include <set>

#include "opencl/opencl_device.hpp"
#include "skerry/detail/operators/step_code.hpp"

namespace skerry::detail::opencl {

const char* name_of(StepType type);
const char* name_of(Reduction how);

/// A total of floats stays in the precision that every device has.
StepType type_of_total(const Partials& total);

/// By its bits, which spell infinities exactly.
std::string identity_text(Reduction how, StepType type);

/// As a kernel's argument.
Value value_of(StepType type, RawValue raw);

/// What a kernel takes as a step's PARAMETERS.
using StepArguments = std::vector<std::variant<const Array<std::byte>*, Value>>;
StepArguments arguments_of(const StepCode& step);

/// Turns steps into functions of OpenCL C, and compiles an operator's kernels around them.
///
/// For a function `term`, the kernels get the macros TERM_PARAMETERS and TERM_ARGUMENTS, each with
/// a comma before every capture. The totals are variables `total_0` and so on of the kernel's.
class StepProgram {
 public:
  /// The kernels know these types as Value and Weight.
  StepProgram(OpenClDevice& device, StepType value, StepType weight);

  void define(std::string_view name, std::string_view text);

  /// These add `vertex_step(v, value)`, `row_step(v, neighbors, degree)` and
  /// `term(from, to, weight, value)`.
  void add_vertex_step(const StepCode& step);
  void add_row_step(const StepCode& step);
  void add_edge_step(const StepCode& step);
  /// Adds `score(v, key, value)`, which returns a Score.
  void add_key_step(const StepCode& step);

  /// Adds `term(from, to, weight, hubs)`, which keeps the first cache for the values of the
  /// vertices below `hubs`.
  void add_streaming_step(const StepCode& step);

  /// Gives the kernels ATOMIC(min) and its like on a Value of this type.
  void use_atomics(StepType type);

  cl::Program build(std::initializer_list<std::string_view> files,
                    const std::string& options = "") const;

 private:
  void add(const StepCode& step, std::string_view function, std::string_view macro,
           std::string_view parameters, bool streams = false);
  std::string translate(const StepCode& step, bool streams);

  OpenClDevice& device_;
  std::string definitions_;
  std::string functions_;
  std::set<StepType> atomics_;
};

}  // namespace skerry::detail::opencl
