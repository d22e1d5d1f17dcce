#pragma once

#include <type_traits>

namespace skerry {

template <class Signature>
class FunctionRef;

/// A parameter that takes any lambda without owning it, so that the function which calls it is
/// compiled once, and not for each caller. Not promised.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Function>
  requires std::is_invocable_v<const Function&, Arguments...> FunctionRef(const Function& function)
      : function_(&function), call_([](const void* erased, Arguments... arguments) {
          return static_cast<Result>((*static_cast<const Function*>(erased))(arguments...));
        }) {}

  Result operator()(Arguments... arguments) const { return call_(function_, arguments...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace skerry
