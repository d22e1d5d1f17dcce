#pragma once

#include <string>
#include <string_view>

#include "skerry/error.hpp"

namespace skerry::detail {

/// Throws an Error of bad input unless something holds.
inline void require(bool holds, std::string_view otherwise) {
  if (!holds) throw Error(Fault::bad_input, std::string(otherwise));
}

}  // namespace skerry::detail
