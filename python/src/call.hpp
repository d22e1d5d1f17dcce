#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "skerry/context.hpp"
#include "skerry/error.hpp"

// What every call from Python into the library goes through.
namespace skerry::python {

namespace nb = nanobind;

/// Keeps the interpreter from ending. That kills each daemon thread when it next takes the GIL,
/// which aborts the process if the thread is in C++. Making and destroying one needs the GIL.
class Presence {
 public:
  /// Raises SystemExit if another thread has begun to end the interpreter.
  Presence();
  Presence(const Presence&) = delete;
  Presence& operator=(const Presence&) = delete;
  ~Presence();
};

/// Has the interpreter's exit interrupt the calls of other threads, and wait for each Presence.
void end_calls_at_exit();

/// While it lives, Python's other threads run, and wait for their turn if they call the library.
/// It ends by throwing what a callback has raised, such as a KeyboardInterrupt.
class Turn {
 public:
  Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() noexcept(false);

 private:
  Presence presence_;
  PyThreadState* thread_;
};

using Released = nb::call_guard<Turn>;

/// Options whose callbacks pass warnings and progress on to Python, and heed Ctrl-C on one rank.
ContextOptions reporting_options(bool is_alone);

/// Makes each Error the exception of Python that suits it.
void translate_errors();

/// Runs `destroy` now, or else after the turn of another thread, which may be using the same
/// device.
void between_turns(std::function<void()> destroy);

/// For what Python owns, and so may drop on any thread.
template <class T>
std::shared_ptr<T> shared(T value) {
  return {new T(std::move(value)), [](T* owned) { between_turns([owned] { delete owned; }); }};
}

/// Needs the GIL. Paths come as bytes, since they need not be UTF-8.
inline std::string text_of(const nb::bytes& path) {
  std::string text(path.c_str(), path.size());
  if (text.find('\0') != std::string::npos) throw nb::value_error("a path has a null byte");
  return text;
}

inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Error(Fault::bad_input, otherwise);
}

inline void require_sound(const std::optional<std::string>& fault) {
  if (fault) throw Error(Fault::check_failed, "the check failed: " + *fault);
}

void bind_graphs(nb::module_& module);
void bind_matrices(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_networkx(nb::module_& module);
void bind_numbering(nb::module_& module);

}  // namespace skerry::python
