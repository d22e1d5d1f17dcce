#include "call.hpp"

#include <pthread.h>

#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace skerry::python {
namespace {

using Clock = std::chrono::steady_clock;

// Taking the GIL may mean a wait, so short calls never do.
constexpr std::chrono::milliseconds between_reports(50);

std::recursive_mutex turn;
std::mutex leftovers_lock;
std::vector<std::function<void()>> leftovers;

// The GIL guards these.
int presences = 0;
std::optional<std::thread::id> exiting_thread;

struct Call {
  bool is_running = false;
  bool has_shown_progress = false;
  Clock::time_point next_report;
  std::exception_ptr raised;
};

thread_local Call call;

template <class... Arguments>
nb::object tell(const char* function, Arguments... arguments) {
  return nb::module_::import_("skerry._reports").attr(function)(arguments...);
}

// A path in a message need not be UTF-8.
nb::bytes bytes_of(std::string_view text) {
  return nb::bytes(text.data(), text.size());
}

// SystemExit ends a thread silently and frees its locks, so a later exit handler can still join it.
void heed_exit() {
  if (!exiting_thread || exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

void end_calls() {
  exiting_thread = std::this_thread::get_id();
  while (presences > 0) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void call_back(const std::function<void()>& work) {
  if (call.raised) return;
  const nb::gil_scoped_acquire gil;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    work();
  } catch (const nb::python_error&) {
    call.raised = std::current_exception();
  }
}

void show_progress(std::string_view task, double fraction_done) {
  if (!call.is_running || Clock::now() < call.next_report) return;
  call_back([&] {
    heed_exit();
    tell("progress", std::string(task), fraction_done);
  });
  call.has_shown_progress = true;
  call.next_report = Clock::now() + between_reports;
}

void destroy_leftovers() {
  std::vector<std::function<void()>> taken;
  {
    const std::scoped_lock lock(leftovers_lock);
    taken.swap(leftovers);
  }
  for (const auto& destroy : taken) destroy();
}

}  // namespace

Presence::Presence() {
  heed_exit();
  ++presences;
}

Presence::~Presence() {
  --presences;
}

void end_calls_at_exit() {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(end_calls));
  // A forked child has none of the other threads to wait for.
  pthread_atfork(nullptr, nullptr, [] { presences = 0; });
}

Turn::Turn() {
  if (call.is_running) throw std::runtime_error("Skerry cannot be called from its own callback");
  call = {true, false, Clock::now() + between_reports, nullptr};
  thread_ = PyEval_SaveThread();
  turn.lock();
}

Turn::~Turn() noexcept(false) {
  destroy_leftovers();
  turn.unlock();
  PyEval_RestoreThread(thread_);
  call.is_running = false;
  if (call.has_shown_progress) {
    const std::exception_ptr earlier = std::exchange(call.raised, nullptr);
    call_back([] { tell("end_progress"); });
    if (earlier) call.raised = earlier;
  }
  if (call.raised && std::uncaught_exceptions() == 0)
    std::rethrow_exception(std::exchange(call.raised, nullptr));
}

void between_turns(std::function<void()> destroy) {
  if (const std::unique_lock lock(turn, std::try_to_lock); lock) return destroy();
  const std::scoped_lock lock(leftovers_lock);
  leftovers.push_back(std::move(destroy));
}

ContextOptions reporting_options(bool is_alone) {
  const auto warn = [](std::string_view message) {
    call_back([&] { tell("warn", bytes_of(message)); });
  };
  // One of several ranks must not leave the others waiting. Their launcher ends them on Ctrl-C.
  const auto progress = [is_alone](std::string_view task, double fraction_done) {
    show_progress(task, fraction_done);
    if (is_alone && call.raised) throw Error(Fault::resources, "interrupted");
  };
  return {.on_warning = warn, .on_progress = progress};
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      try {
        std::rethrow_exception(call.raised ? std::exchange(call.raised, nullptr) : thrown);
      } catch (const Error& error) {
        const Presence presence;
        const nb::object exception =
            tell("exception_for", static_cast<int>(error.fault()), bytes_of(error.what()));
        PyErr_SetObject(exception.type().ptr(), exception.ptr());
      }
    } catch (nb::python_error& raised) {
      raised.restore();
    }
  });
}

}  // namespace skerry::python
