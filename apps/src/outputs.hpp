#pragma once

#include <map>
#include <string>

#include "arguments.hpp"
#include "skerry/output.hpp"

namespace skerry::app {

/// By the options that name them.
using Outputs = std::map<std::string, Output>;

/// Collective. The outputs that were asked for. It is an Error if one cannot be written, in its
/// format or at all, or if it is an input or another output.
Outputs checked_outputs(const Context& context, const Command& command, const Arguments& arguments);

}  // namespace skerry::app
