#pragma once

#include <string>

// What the user's shell has opened, which a launcher stands in front of.
namespace skerry::app {

/// A path to the shell's descriptor: the launcher's, if there is one, since it gives its ranks
/// pipes. Otherwise it is this process's own.
std::string shells_descriptor(int descriptor);

/// Whether it was open at the start. Open MPI passes on only the first three, and soon uses the
/// other numbers itself.
bool is_inherited(int descriptor);

}  // namespace skerry::app
