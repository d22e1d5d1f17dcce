#include "signals.hpp"

#include <csignal>
#include <mutex>
#include <thread>

#include "skerry/io.hpp"

namespace skerry::app {
namespace {

// A handler would have to wait while its thread syncs a file, and mpirun soon sends SIGKILL.
void end_on_any_of(sigset_t signals) {
  int number = 0;
  sigwait(&signals, &number);
  remove_temporary_files();
  std::signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(number);
}

}  // namespace

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    // What nohup has turned off stays off, even if UCX has since taken SIGHUP for its debugging.
    if (inherited.sa_handler == SIG_DFL) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  static std::once_flag started;  // Simulated ranks share a process.
  std::call_once(started, [&] { std::thread(end_on_any_of, signals).detach(); });
}

}  // namespace skerry::app
