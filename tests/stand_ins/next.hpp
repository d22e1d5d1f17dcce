#pragma once

#include <dlfcn.h>

namespace skerry::test {

/// The function that a stand-in has hidden.
template <class Function>
Function* next(Function* /*stand_in*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace skerry::test
