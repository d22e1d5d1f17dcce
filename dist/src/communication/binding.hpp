#pragma once

#include <optional>
#include <string>

#include "communication/launcher.hpp"
#include "skerry/communicator.hpp"

namespace skerry::detail {

/// How a node's ranks share its processors.
struct Binding {
  int ranks = 1;    ///< On the node.
  int usable = 1;   ///< Processors that the job may use there.
  int covered = 1;  ///< Processors that at least one rank is allowed on.
  int allowed = 1;  ///< Processors that this rank is allowed on.
  int share = 1;    ///< Those, divided among the ranks that are allowed on them too.
};

/// Collective over the ranks of one node.
Binding survey_binding(const Communicator& node);

/// That, and whether OpenMP pins its threads.
std::string describe(const Binding& binding);

/// What to launch differently, if `threads` per rank crowd the processors, or if the binding
/// leaves some idle and the user did not choose the number.
std::optional<std::string> binding_advice(const Binding& binding, int threads, bool chosen,
                                          LauncherKind launcher = launcher_kind());

}  // namespace skerry::detail
