#pragma once

namespace skerry::app {

/// Has SIGINT, SIGTERM and SIGHUP remove the temporary files before they end the process, and makes
/// a closed pipe or too large a file an error of the write. It must precede all other threads.
void handle_signals();

}  // namespace skerry::app
