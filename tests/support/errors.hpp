#pragma once

#include <gmock/gmock.h>

#include <string>

#include "skerry/error.hpp"

namespace skerry::test {

/// Matches a callable that throws an Error of this fault, with these words in its message.
inline auto fails_with(Fault fault, const std::string& words) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::fault, fault),
                     testing::Property(&Error::what, testing::HasSubstr(words))));
}

}  // namespace skerry::test
