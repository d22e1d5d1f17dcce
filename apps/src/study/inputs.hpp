#pragma once

#include <string>
#include <vector>

#include "skerry/communicator.hpp"

namespace skerry::app::study {

/// Generators of each family, small and large, whose study takes a few minutes.
std::vector<std::string> built_in_inputs();

/// Collective. The operands, each once, with each folder replaced by the files under it. The
/// study's own `output` folder is left out.
std::vector<std::string> list_inputs(const Communicator& world,
                                     const std::vector<std::string>& operands,
                                     const std::string& output);

}  // namespace skerry::app::study
